title: A two-storey frame, before and after
model:
  kind: structure
  nodes: nodes.csv
  materials:
    steel: {E: 210.0e+9, density: density}
  sections:
    strip: {shape: rectangle, width: 0.04, height: 0.006}
  groups:
    lower: {element: euler_bernoulli, members: [[1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14]], stiffness_factor: lower}
    floor: {element: euler_bernoulli, members: [7, 15, 16, 17, 18, 19, 20, 21, 14], stiffness_factor: floor}
    upper: {element: euler_bernoulli, members: [[7, 22, 23, 24, 25, 26], [14, 27, 28, 29, 30, 31]], stiffness_factor: upper}
    roof: {element: euler_bernoulli, members: [26, 32, 33, 34, 35, 36, 37, 38, 31], stiffness_factor: roof}
  masses:
    - {nodes: 35, mass: bracket}  # where `suggest` pointed
  supports:
    - {nodes: [1, 8], hold: all}
  damping: measured
parameters:
  lower: {initial: 1.0, bounds: [0.6, 1.4]}
  floor: {initial: 1.0, bounds: [0.6, 1.4]}
  upper: {initial: 1.0, bounds: [0.6, 1.4]}
  roof: {initial: 1.0, bounds: [0.6, 1.4]}
  density: {initial: 7850, bounds: [6000, 10000]}
  bracket: {initial: 0.05, bounds: [0, 0.2]}  # kg
configurations:  # both tests are simulated
  before:
    measurements: [{file: before.parquet}]
  after:
    measurements: [{file: after.parquet}]
    own: [lower, floor, upper, roof]
held_out: [13X]
predict: [19Y/35Y]
