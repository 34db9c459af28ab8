title: Welded bracket, with a simulated test
model:
  kind: deck
  file: bracket.inp
  units: mm-tonne-s  # of the deck; this file is in SI
  properties:
    - {material: STEEL, E: modulus}
    - {elements: PLATE, thickness: plate}
    - {elements: BRACKET, thickness: strip}
    - {elements: WELD, stiffness_factor: weld}  # stands in for what shells lack at a joint
  damping: measured
parameters:
  modulus: {initial: 210.0e+9, bounds: [160.0e+9, 250.0e+9]}
  plate: {initial: 0.004, bounds: [0.003, 0.005]}
  strip: {initial: 0.003, bounds: [0.0022, 0.0038]}
  weld: {initial: 1.0, bounds: [0.3, 4], scale: log}
measurements:
  - file: test.uff
band: [40, 950]
test:
  geometry: test.uff
  position: 0.002
  mass: {value: 2.178, std: 0.005}
