"""Statistics of one target's values, which have an entry for each frame and are never empty."""

import numpy as np

from figtrack.core.arrays import Array

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51)  # pixels
NORMALISED_THRESHOLDS = ERROR_THRESHOLDS / 100  # shares of the target's size


def precision_curve(errors: Array, thresholds: Array = ERROR_THRESHOLDS) -> Array:
    """Compute the share of frames whose error is at most each threshold."""
    return np.searchsorted(np.sort(errors), thresholds, side="right") / len(errors)


def success_curve(overlaps: Array) -> Array:
    """Compute the share of frames whose overlap is strictly above each threshold."""
    return 1 - precision_curve(overlaps, OVERLAP_THRESHOLDS)


def decay(values: Array) -> float:
    """Compute DAVIS's decay: the mean of the first quarter minus that of the last. A quarter includes both edges."""
    edges = [(k * (len(values) - 1) + 2) // 4 for k in range(5)]  # rounds half up
    return float(values[: edges[1] + 1].mean() - values[edges[3] :].mean())
