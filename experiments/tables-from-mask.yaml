# The measured columns of Table 3.
trackers: [amct-cnn-paper, amct-cnn, fusion, amct, crf, meanshift, static]
datasets: [nr, gbs, vs, segtrackv2, davis]
init: mask
