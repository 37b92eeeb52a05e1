"""Which tracker is better, by how much, and where."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from figtrack.experiments.reporting.names import TITLES
from figtrack.experiments.results import Result
from figtrack.metrics.intervals import Interval, bootstrap

PREFERRED = ("mask_overlap", "j_mean", "box_overlap")
LEAST_VIDEOS = 5  # a bootstrap over fewer says little


def has(result: Result, score: str) -> bool:
    return not math.isnan(result.summary[score])


def main_score(results: Sequence[Result]) -> str:
    """The score to rank by: that of masks if any result has it."""
    return next((s for s in PREFERRED if any(has(result, s) for result in results)), PREFERRED[0])


def interval_of(result: Result, values: Mapping[str, float]) -> Interval | None:
    """For the mean of some values by target."""
    videos = [result.targets[name].record.sequence for name in values]
    return bootstrap(np.array(list(values.values()), float), videos)


def score_interval(result: Result, score: str) -> Interval | None:
    values = {name: target.scores.values[score] for name, target in result.targets.items()}
    return None if result.failures else interval_of(result, values)


def targets_by_attribute(result: Result) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, target in result.targets.items():
        for attribute in target.record.attributes:
            groups.setdefault(attribute, []).append(name)
    return dict(sorted(groups.items()))


@dataclass(frozen=True)
class Duel:
    """Two trackers on the targets that both have. `ahead` has the higher mean."""

    ahead: Result
    behind: Result
    score: str
    differences: Mapping[str, float]  # by target, largest first
    interval: Interval

    @property
    def videos(self) -> int:
        return len({self.ahead.targets[name].record.sequence for name in self.differences})

    @property
    def decided(self) -> bool:
        return self.interval.low > 0 and self.videos >= LEAST_VIDEOS

    @property
    def verdict(self) -> str:
        ahead, behind = self.ahead.label, self.behind.label
        if self.decided:
            return f"{ahead} is better than {behind}."
        if self.videos < LEAST_VIDEOS:
            return f"Too few sequences to tell {ahead} from {behind}."
        return f"Neither {ahead} nor {behind} is clearly better."

    @property
    def evidence(self) -> str:
        mean, low, high = (100 * value for value in (self.interval.mean, self.interval.low, self.interval.high))
        wins = sum(difference > 0 for difference in self.differences.values())
        return (
            f"{self.ahead.label} leads by {mean:.1f} points of {TITLES[self.score]} "
            f"(95% interval {low:+.1f} to {high:+.1f}), and is ahead on {wins} of {len(self.differences)} targets."
        )

    def clear_attributes(self) -> dict[str, Interval]:
        """The attributes on which the difference's interval excludes zero, largest difference first."""
        found = {}
        for attribute, names in targets_by_attribute(self.ahead).items():
            values = {name: self.differences[name] for name in names if name in self.differences}
            interval = interval_of(self.ahead, values) if len(values) >= LEAST_VIDEOS else None
            if interval and (interval.low > 0 or interval.high < 0):
                found[attribute] = interval
        return dict(sorted(found.items(), key=lambda item: -item[1].mean))


def duel(first: Result, second: Result) -> Duel | None:
    """By the best score that both have; None if they share no score or no target."""
    for score in PREFERRED:
        pairs = ((name, first.targets[name], second.targets[name]) for name in first.targets if name in second.targets)
        gaps = {name: one.scores.values[score] - other.scores.values[score] for name, one, other in pairs}
        gaps = {name: gap for name, gap in gaps.items() if not math.isnan(gap)}
        if gaps and has(first, score) and has(second, score):
            if sum(gaps.values()) < 0:
                return duel(second, first)
            interval = interval_of(first, gaps)
            assert interval is not None
            return Duel(first, second, score, dict(sorted(gaps.items(), key=lambda item: -item[1])), interval)
    return None
