"""Datasets: one small layout each, over shared reading, checking and downloading."""
