"""AMCT: superpixel tracking with an absorbing Markov chain (Yeo, Son, Han and Han, CVPR 2017)."""
