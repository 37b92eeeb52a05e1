# figtrack eval --experiment examples/sweep.yaml
datasets:
  - {name: demo, sequences: [walk, occlusion]}
init: [box, mask]
trackers:
  - my_tracker.py:TemplateTracker
  - name: amct
    sweep: {superpixels: [150, 600]}
