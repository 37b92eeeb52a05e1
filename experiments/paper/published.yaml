# Published figures, in percent. None of them was measured by this project.
source: >-
  Yeo, Son, Han and Han, "Superpixel-based Tracking-by-Segmentation using Markov Chains", CVPR 2017, Tables 1-3
tables:
  1:
    AMCT:      {nr: 58.6, gbs: 74.8, vs: 84.1, segtrackv2: 58.8, davis: 59.2}
    AMCT+CNN:  {nr: 66.3, gbs: 77.1, vs: 82.3, segtrackv2: 71.3, davis: 65.1}
    AMCT-NR:   {nr: 23.1, gbs: 53.0, vs: 71.4, segtrackv2: 47.2, davis: 41.2}
    AMCT-NA:   {nr: 49.3, gbs: 70.4, vs: 83.8, segtrackv2: 60.7, davis: 56.9}
    OGBDT:     {nr: 53.3, gbs: 59.7, vs: 79.8, segtrackv2: 47.6, davis: 44.9}
    HT:        {nr: 41.1, gbs: 40.4, vs: 51.2, segtrackv2: 43.0, davis: 33.1}
    SPT:       {nr: 29.7, gbs: 45.9, vs: 61.0, segtrackv2: 26.3, davis: 27.1}
    PT:        {nr: 28.3, gbs: 35.3, vs: 73.9, segtrackv2: 21.2, davis: 26.1}
  2:
    AMCT:      {nr: 66.9, gbs: 80.0, vs: 88.2, segtrackv2: 64.8, davis: 60.9}
    AMCT+CNN:  {nr: 73.3, gbs: 81.9, vs: 88.7, segtrackv2: 76.3, davis: 67.8}
    AMCT-NR:   {nr: 25.7, gbs: 53.7, vs: 75.4, segtrackv2: 50.3, davis: 44.5}
    AMCT-NA:   {nr: 50.8, gbs: 71.4, vs: 88.1, segtrackv2: 64.3, davis: 60.1}
    OGBDT:     {nr: 60.8, gbs: 61.2, vs: 78.8, segtrackv2: 50.2, davis: 50.0}
    HT:        {nr: 40.9, gbs: 43.0, vs: 57.6, segtrackv2: 44.9, davis: 35.8}
    SPT:       {nr: 35.7, gbs: 55.2, vs: 61.5, segtrackv2: 53.5, davis: 43.2}
    PT:        {nr: 16.1, gbs: 44.7, vs: 51.9, segtrackv2: 32.2, davis: 41.6}
    DSST:      {nr: 35.4, gbs: 62.9, vs: 66.9, segtrackv2: 62.0, davis: 58.4}
    MUSTer:    {nr: 36.2, gbs: 59.4, vs: 64.1, segtrackv2: 58.8, davis: 25.9}
    MEEM:      {nr: 33.1, gbs: 52.6, vs: 60.3, segtrackv2: 59.5, davis: 52.7}
  3:
    AMCT+CNN*: {nr: 66.4, gbs: 79.0, vs: 89.7, segtrackv2: 74.5, davis: 73.2}
    JOTS:      {nr: 22.3, gbs: 47.2, vs: 79.2, segtrackv2: 51.5, davis: 47.6}
    OF:        {nr: 41.6, gbs: 76.5, vs: 88.8, segtrackv2: 69.5, davis: 70.7}
