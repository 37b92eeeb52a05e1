# Fits the CRF's weights on the DAVIS train split: figtrack tune experiments/tune-crf.yaml
# `parameters` is where the search starts; its result is the tracker's defaults.
datasets:
  - {name: davis, split: train}
init: box
tuning: {seed: 0, generations: 9, population: 12, batch: 6, score: mask_overlap}
trackers:
  - name: crf
    parameters:
      {margin: 0.413, pb_brightness: 2.46, pb_colour: 2.12, pb_texture: 0.379, match_distance: 3.44,
       match_colour: 0.06, unknown_support: 0.408, support_floor: 0.111, boundary_weight: 0.33,
       boundary_offset: 2.03, appearance_weight: 0.208, support_weight: 0.149, distance_weight: 0.0844,
       distance_offset: 2.49, scale_weight: 10, least_part: 0.0318, size_rate: 0.13, spread_rate: 0.06,
       figure_rate: 0.0124, ground_rate: 0.227, anchor: 0.493, first_fill: 1.2, first_offset: 1.5,
       first_boundary: 0.3, first_appearance: 0.125}
    search:
      margin: [0.15, 0.8]
      pb_brightness: [0.8, 8]
      pb_colour: [1, 12]
      pb_texture: [0.15, 2]
      match_distance: [1, 25]
      match_colour: [0.02, 0.4]
      unknown_support: [0.1, 0.7]
      support_floor: [0.005, 0.3]
      boundary_weight: [0.1, 2]
      boundary_offset: [0, 4]
      appearance_weight: [0.04, 1]
      support_weight: [0.02, 0.5]
      distance_weight: [0.02, 0.5]
      distance_offset: [1, 4]
      scale_weight: [2, 500]
      least_part: [0.01, 0.5]
      size_rate: [0.03, 1]
      spread_rate: [0.02, 1]
      figure_rate: [0.004, 0.3]
      ground_rate: [0.05, 1]
      anchor: [0.1, 0.9]
      first_fill: [0.8, 1.8]
      first_offset: [0.8, 3]
      first_boundary: [0.1, 0.9]
      first_appearance: [0.04, 0.4]
