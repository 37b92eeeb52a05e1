# The CRF with each cue switched off in turn: figtrack eval --experiment experiments/ablate-crf.yaml
datasets:
  - {name: davis, split: train}
init: [box, mask]
trackers:
  - crf
  - {name: crf, label: no boundary, parameters: {boundary_weight: 0, first_boundary: 0}}
  - {name: crf, label: no appearance, parameters: {appearance_weight: 0, first_appearance: 0}}
  - {name: crf, label: no spatial support, parameters: {support_weight: 0}}
  - {name: crf, label: no distance, parameters: {distance_weight: 0, first_distance: 0}}
  - {name: crf, label: no scale, parameters: {scale_weight: 0, first_scale: 0}}
