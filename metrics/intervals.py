"""Uncertainty of a mean over targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from figtrack.core.arrays import Array

RESAMPLES = 10_000


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def bootstrap(values: Array, videos: Sequence[str]) -> Interval | None:
    """The mean of per-target values with its 95% interval, seeded. Targets of one video are resampled together.

    For a paired comparison, pass the differences. NaN values are left out; with none left there is no interval.
    """
    known = ~np.isnan(values)
    if not known.any():
        return None
    video = np.unique(np.array(videos)[known], return_inverse=True)[1]
    sums, counts = np.bincount(video, values[known]), np.bincount(video)
    draws = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), (2.5, 97.5))
    return Interval(float(values[known].mean()), float(low), float(high))
