# The measured columns of Tables 1 and 2.
trackers: [amct, amct-cnn-paper, amct-nr, amct-na, dsst, amct-cnn, fusion, crf, meanshift, csrt, static]
datasets: [nr, gbs, vs, segtrackv2, davis]
init: box
