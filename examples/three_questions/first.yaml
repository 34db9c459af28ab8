title: A two-storey frame, as first modelled
model:
  kind: structure
  nodes: nodes.csv
  materials:
    steel: {E: modulus, density: density}
  sections:
    strip: {shape: rectangle, width: 0.04, height: 0.006}
  groups:
    lower: {element: euler_bernoulli, members: [[1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14]]}
    floor: {element: euler_bernoulli, members: [7, 15, 16, 17, 18, 19, 20, 21, 14]}
    upper: {element: euler_bernoulli, members: [[7, 22, 23, 24, 25, 26], [14, 27, 28, 29, 30, 31]]}
    roof: {element: euler_bernoulli, members: [26, 32, 33, 34, 35, 36, 37, 38, 31]}
  supports:
    - {nodes: [1, 8], hold: all}
  damping: measured
parameters:
  modulus: {initial: 210.0e+9, bounds: [150.0e+9, 270.0e+9]}
  density: {initial: 7850, bounds: [6000, 10000]}
measurements:
  - file: before.parquet  # simulated
