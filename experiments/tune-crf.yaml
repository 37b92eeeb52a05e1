# Fits the CRF's weights on the DAVIS train split: figtrack tune experiments/tune-crf.yaml
# `parameters` is where the search starts.
datasets:
  - {name: davis, split: train}
init: [box, mask]
tuning: {seed: 0, generations: 24, population: 12, batch: 6, score: mask_overlap}
trackers:
  - name: crf
    parameters:
      {margin: 0.35, pb_brightness: 2.5, pb_colour: 3.5, pb_texture: 0.5,
       match_distance: 5, match_colour: 0.1, unknown_support: 0.3, support_floor: 0.05,
       boundary_weight: 0.45, boundary_offset: 2.0, appearance_weight: 0.2, support_weight: 0.1,
       distance_weight: 0.1, distance_offset: 2.0, scale_weight: 30, least_part: 0.08,
       size_rate: 0.2, spread_rate: 0.15, figure_rate: 0.03, ground_rate: 0.3, anchor: 0.3}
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
