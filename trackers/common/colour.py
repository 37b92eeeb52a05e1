"""Colour spaces and colour histograms."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.compiled import compiled


def to_lab(rgb: Frame) -> Array:
    """CIE Lab as float32: L from 0 to 100, a and b centred on 0."""
    packed = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)  # several times faster in 8 bits than in floats
    unpack = np.array([[100 / 255, 0, 0, 0], [0, 1, 0, -128], [0, 0, 1, -128]], np.float32)
    return cv2.transform(packed.astype(np.float32), unpack)


@compiled
def colour_bins(rgb: Frame, bins: int) -> Array:
    """Each pixel's cell in an RGB histogram of bins³ cells."""
    cells = np.empty(rgb.shape[:2], np.intp)
    for y in range(rgb.shape[0]):
        for x in range(rgb.shape[1]):
            red, green, blue = rgb[y, x, 0] * bins >> 8, rgb[y, x, 1] * bins >> 8, rgb[y, x, 2] * bins >> 8
            cells[y, x] = (red * bins + green) * bins + blue
    return cells


def histogram(cells: Array, weights: Array, bins: int) -> Array:
    """The weighted histogram of `colour_bins`. It sums to 1, or to 0 without weight."""
    return normalised(np.bincount(cells.ravel(), weights.ravel(), bins**3))


def normalised(counts: Array) -> Array:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-12))


def likeness(histograms: Array, model: Array) -> Array:
    """The Bhattacharyya coefficient: the larger it is, the smaller the distance."""
    return np.asarray(np.sqrt(histograms * model).sum(axis=-1))
