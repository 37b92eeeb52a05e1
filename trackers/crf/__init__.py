"""Tracking as repeated figure/ground segmentation (Ren and Malik, CVPR 2007)."""
