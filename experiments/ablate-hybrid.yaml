# Each part of the hybrid left out in turn: figtrack eval --experiment experiments/ablate-hybrid.yaml
datasets:
  - {name: davis, split: train}
trackers:
  - hybrid-fast
  - {name: hybrid-fast, label: small first input, parameters: {first_size: 320}}
  - {name: hybrid-fast, label: no template, parameters: {sure: 99}}
  - {name: hybrid-fast, label: network's own mask, parameters: {continuity: 0, fence: 0, strays: false, inertia: 0}}
  - {name: hybrid-fast, label: fixed interval, parameters: {doubt: 0, slip: 255, interval: 7, first_size: 640}}
  - {name: hybrid-fast, label: fixed interval and flow alone, parameters: {colour: 0, sharpening: 0, doubt: 0, slip: 255, interval: 7, first_size: 640}}
