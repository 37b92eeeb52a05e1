# The measured columns of Table 3.
trackers: [amct-cnn, amct, crf, meanshift, static]
datasets: [nr, gbs, vs, segtrackv2, davis]
init: mask
