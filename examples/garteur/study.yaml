title: GARTEUR SM-AG19

# README.md says where to get the measurements.
model:
  kind: deck
  file: garteur.inp
  properties:
    - {material: ALUMINIUM, E: modulus}
    - {elements: LAYER, stiffness_factor: layer}
    # These two are bolted on, but meshed as one piece with their neighbours.
    - {elements: WING_JOINT, stiffness_factor: wing_joint}
    - {elements: FIN_ROOT, stiffness_factor: fin_joint}
    - {elements: LEFT_MASS, mass: left_mass}
    - {elements: RIGHT_MASS, mass: right_mass}
    - {elements: TAIL_MASS, mass: tail_mass}
  damping: measured

parameters:
  modulus: {initial: 72.0e+9, bounds: [60.0e+9, 80.0e+9]}
  layer: {initial: 1.0, bounds: [0.2, 2.5]}
  wing_joint: {initial: 1.0, bounds: [0.005, 2], scale: log}
  fin_joint: {initial: 1.0, bounds: [0.05, 2], scale: log}
  left_mass: {initial: 0.2, bounds: [0, 0.6]}  # kg
  right_mass: {initial: 0.2, bounds: [0, 0.6]}
  tail_mass: {initial: 0.1, bounds: [0, 0.6]}

measurements:
  - {file: data/frfs.uff, nodes: {12: 1012}}  # the file's force point 12 is point 1012
test:
  geometry: data/points.csv
  position: 0.005
band: [4, 65]
exclude: [8, 10]  # a weak peak of the suspension or the shaker
weights: {1302Y: 0}  # this sensor reads several times too low
