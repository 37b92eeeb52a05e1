# The choices of the AMCT paper's Figures 2-4: figtrack eval --experiment experiments/ablate-amct.yaml
datasets:
  - {name: davis, split: train}
trackers:
  - amct
  - {name: amct, label: equal coefficients, parameters: {absorbing: 1}}
  - {name: amct, label: plain absorption time, parameters: {modified_time: false}}
  - {name: amct, label: 1-hop merging, parameters: {merge_hops: 1}}
