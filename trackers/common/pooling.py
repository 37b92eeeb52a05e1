"""Sums over the pixels of each superpixel."""

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.compiled import compiled


@compiled
def region_means(labels: Array, count: int, image: Array) -> tuple[Array, Array, Array]:
    """Each label's area, its centre as (x, y) and its mean of an (H, W, C) image. An unused label gets zeros."""
    channels = image.shape[2]
    area, centre, mean = np.zeros(count), np.zeros((count, 2)), np.zeros((count, channels))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            area[label] += 1
            centre[label, 0] += x + 0.5
            centre[label, 1] += y + 0.5
            for channel in range(channels):
                mean[label, channel] += image[y, x, channel]
    for label in range(count):
        size = max(area[label], 1.0)
        centre[label, 0] /= size
        centre[label, 1] /= size
        for channel in range(channels):
            mean[label, channel] /= size
    return area, centre, mean


def pooled(labels: Array, area: Array, values: Array) -> Array:
    """Each label's mean of an (H, W) map."""
    return np.asarray(np.bincount(labels.ravel(), values.ravel(), len(area)) / np.maximum(area, 1))
