# The measured columns of Tables 1 and 2.
trackers: [amct, amct-cnn, amct-nr, amct-na, crf, meanshift, csrt, static]
datasets: [nr, gbs, vs, segtrackv2, davis]
init: box
