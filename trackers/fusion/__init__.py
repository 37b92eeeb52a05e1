"""A correlation filter joined to segmentation, and DSST, which is made of the same parts."""
