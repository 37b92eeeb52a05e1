"""Regions, images, videos and errors: what every other part shares."""
