"""The one mean over targets, and its uncertainty."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from figtrack.core.arrays import Array
from figtrack.metrics.rows import Part

RESAMPLES = 10_000


@dataclass(frozen=True)
class Interval:
    """A mean, with the ends of its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Weighted:
    """Targets' parts as arrays of shape (targets, points). A plain score has one point, and a curve has many."""

    totals: Array  # each value times its weight
    weights: Array
    videos: Sequence[str]  # of each target

    @classmethod
    def of(cls, parts: Sequence[Part], videos: Sequence[str]) -> Self:
        sizes = Counter[str | None](part.group for part in parts if part.group is not None and part.weight)
        points = max((np.size(part.value) for part in parts), default=1)
        values, weights = np.zeros((2, len(parts), points))
        for row, part in enumerate(parts):
            values[row], weights[row] = part.value, part.weight / sizes.get(part.group, 1)
        return cls(values * weights, weights, videos)

    def curve(self) -> Array:
        """Return the mean at each point."""
        return _ratio(self.totals.sum(axis=0), self.weights.sum(axis=0))

    def mean(self) -> float:
        """Return the score: the mean over targets, and then over points. It is NaN if it applies to none."""
        return float(self.curve().mean())

    def each(self) -> Array:
        """Return each target's own score."""
        return np.asarray(_ratio(self.totals, self.weights).mean(axis=1))

    @cached_property
    def resampled(self) -> Array:
        """The score on seeded bootstrap samples of the videos. A video's targets stay together."""
        applies = self.weights.any(axis=1)
        names, video = np.unique(np.array(self.videos)[applies], return_inverse=True)
        totals, weights = np.zeros((2, len(names), self.totals.shape[1]))
        np.add.at(totals, video, self.totals[applies])
        np.add.at(weights, video, self.weights[applies])
        draws = _draws(len(names))
        return np.asarray(_ratio(draws @ totals, draws @ weights).mean(axis=1))


def _ratio(totals: Array, weights: Array) -> Array:
    """Divide along the last axis. A point without weight is 0, unless no point has any."""
    ratios = np.divide(totals, weights, out=np.zeros(totals.shape), where=weights > 0)
    return np.where(weights.any(axis=-1, keepdims=True), ratios, np.nan)


@cache
def _draws(videos: int) -> Array:
    """Say how often each sample draws each video."""
    return np.random.default_rng(0).multinomial(videos, np.full(videos, 1 / videos), RESAMPLES).astype(float)


def interval(first: Weighted, minus: Weighted | None = None) -> Interval | None:
    """Bootstrap a score, or its paired difference from another on the same targets. Returns None if there is none."""
    mean = first.mean() - (minus.mean() if minus else 0)
    if np.isnan(mean):
        return None
    # The samples depend only on the number of videos, so two trackers on the same videos get the same ones.
    low, high = np.percentile(first.resampled - (minus.resampled if minus else 0), (2.5, 97.5))
    return Interval(mean, float(low), float(high))
