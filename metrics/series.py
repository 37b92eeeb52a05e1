"""From one value per frame to one per target. Each gives NaN for no frames."""

import math

import numpy as np

from figtrack.core.arrays import Array

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51)  # pixels
PRECISION_AT = 20  # pixels


def mean(values: Array) -> float:
    return float(values.mean()) if len(values) else math.nan


def success_curve(overlaps: Array) -> Array:
    """The share of frames strictly above each threshold."""
    return np.array([mean(overlaps > threshold) for threshold in OVERLAP_THRESHOLDS])


def precision_curve(errors: Array) -> Array:
    """The share of frames whose centre error is at most each threshold."""
    return np.array([mean(errors <= threshold) for threshold in ERROR_THRESHOLDS])


def auc(overlaps: Array) -> float:
    """OTB: the plain mean of the success curve."""
    return mean(success_curve(overlaps))


def precision(errors: Array) -> float:
    return mean(errors <= PRECISION_AT)


def recall(values: Array) -> float:
    """DAVIS: the share of frames strictly above a half."""
    return mean(values > 0.5)


def decay(values: Array) -> float:
    """DAVIS: the mean of the first quarter minus that of the last. A quarter includes both of its edges."""
    edges = [(k * (len(values) - 1) + 2) // 4 for k in range(5)]  # rounds half up
    return mean(values[: edges[1] + 1]) - mean(values[edges[3] :])
