title: A footbridge under ambient vibration
model:
  kind: structure
  nodes: {1: [0, 0], 2: [4, 0], 3: [8, 0], 4: [12, 0], 5: [16, 0], 6: [20, 0], 7: [24, 0], 8: [28, 0],
          9: [32, 0], 10: [36, 0], 11: [40, 0], 12: [44, 0], 13: [48, 0], 14: [52, 0], 15: [56, 0]}
  materials:
    steel: {E: 210.0e+9, poisson: 0.3, density: 12000}  # with the deck, 1,200 kg/m
  sections:
    girder: {area: 0.1, Iz: 0.011, shear_area_y: 0.03}
  groups:
    girder:
      element: timoshenko
      members: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
      divisions: 4
      stiffness_factor: [k1, k1, k2, k2, k3, k3, k4, k4, k5, k5, k6, k6, k7, k7]
  supports:
    - {nodes: [1, 7, 15], hold: Y}
    - {nodes: all, hold: X}
  damping: measured
parameters:  # one factor for each 8 m
  k1: &factor {initial: 1.0, bounds: [0.6, 1.4]}
  k2: *factor
  k3: *factor
  k4: *factor
  k5: *factor
  k6: *factor
  k7: *factor
band: [1, 26]
test:
  sensor_mass: 0
configurations:  # simulate.py writes the records
  baseline:
    measurements:
      - &first {ambient: data/baseline_1.npy, rate: 64, columns: [3Y, 12Y, 2Y, 4Y, 5Y, 6Y, 8Y]}
      - &second {ambient: data/baseline_2.npy, rate: 64, columns: [3Y, 12Y, 9Y, 10Y, 11Y, 13Y, 14Y]}
  cold:
    measurements:
      - {<<: *first, ambient: data/cold_1.npy}
      - {<<: *second, ambient: data/cold_2.npy}
    own: &all [k1, k2, k3, k4, k5, k6, k7]
  damaged:
    measurements:
      - {<<: *first, ambient: data/damaged_1.npy}
      - {<<: *second, ambient: data/damaged_2.npy}
    own: *all
