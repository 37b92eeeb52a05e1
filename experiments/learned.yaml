# SAM 2 and the hybrid beside the papers' trackers: figtrack eval --experiment experiments/learned.yaml
trackers: [sam2, hybrid, hybrid-fast, amct-cnn, amct, crf, csrt]
datasets:
  - {name: davis, split: val}
