"""The score table of one run, and all that is computed from it."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from figtrack.core.arrays import Array
from figtrack.experiments.store.queries import Run
from figtrack.metrics.curves import Curve
from figtrack.metrics.means import Interval, Weighted, interval
from figtrack.metrics.rows import DOES_NOT_APPLY, Part, Rows
from figtrack.metrics.scores import SCORES, score_named

FACTS = {"frame": int, "step": int, "inner": bool, "present": bool, "hidden": bool, "true_area": int}
NO_RESULT = Part(math.nan)


def score_names() -> list[str]:
    """Name every column of a summary."""
    return [*SCORES, "fps"]


class Scoreboard:
    """A run with its scores. Each is computed when it is first asked for."""

    def __init__(self, run: Run) -> None:
        self.run, self.label, self.rules = run, run.label, run.scope.rules
        self.targets = list(run.targets)
        self._parts: dict[Any, dict[str, Part]] = {}
        self._means: dict[Any, Weighted] = {}

    @cached_property
    def frames(self) -> pd.DataFrame:
        """A row for each target, episode and annotated frame. An episode's rows are in running order."""
        records = [r for r in self.run.records if not any(name in self.run.failures for name in r.targets)]
        if not records:
            return pd.DataFrame(columns=["target", "episode", *FACTS])
        places = {name: place for place, name in enumerate(self.targets)}
        episodes = {name: place for place, name in enumerate(dict.fromkeys(record.episode for record in records))}
        tables = [record.table for record in records]
        target = np.concatenate([np.array([places[name] for name in r.targets])[r.table["target"]] for r in records])
        episode = np.repeat([episodes[record.episode] for record in records], list(map(len, tables)))
        order = np.argsort(target, kind="stable")
        columns: dict[str, Any] = {
            "target": pd.Categorical.from_codes(target[order], pd.Index(self.targets)),
            "episode": pd.Categorical.from_codes(episode[order], pd.Index(episodes)),
        }
        for name in dict.fromkeys(name for table in tables for name in table.dtype.names[1:]):
            parts = [table[name] if name in table.dtype.names else np.full(len(table), np.nan) for table in tables]
            columns[name] = np.concatenate(parts)[order]
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def rows(self) -> dict[str, Rows]:
        """The table's rows by target, for those targets that have results."""
        if self.frames.empty:
            return {}
        columns = {name: self.frames[name].to_numpy() for name in self.frames.columns[2:]}
        columns["episode"] = self.frames["episode"].cat.codes.to_numpy()
        edges = np.searchsorted(self.frames["target"].cat.codes, np.arange(len(self.targets) + 1))
        found = {}
        for (name, record), (start, stop) in zip(self.run.targets.items(), pairwise(edges), strict=True):
            if name not in self.run.failures:
                own = {column: values[start:stop] for column, values in columns.items()}
                found[name] = Rows(own, self.rules, record.sequence, record.frames, record.attributes[name])
        return found

    @cached_property
    def unscored(self) -> set[str]:
        """The targets that are annotated only where the tracker was given them."""
        return {name for name, rows in self.rows.items() if not np.any((rows.step > 0) & ~rows.hidden)}

    def _part(self, of: Callable[[Rows], Part] | None, name: str) -> Part:
        return DOES_NOT_APPLY if of is None or name in self.unscored else of(self.rows[name])

    def _weighted(self, of: Callable[[Rows], Part] | None, targets: Iterable[str] | None) -> Weighted:
        key = of, tuple(targets or self.targets)
        if of not in self._parts:
            self._parts[of] = {name: self._part(of, name) for name in self.rows}
        if key not in self._means:
            self._means[key] = Weighted.of(
                [self._parts[of].get(name, NO_RESULT) for name in key[1]], self._videos(key[1])
            )
        return self._means[key]

    def weighted(self, score: str, targets: Iterable[str] | None = None) -> Weighted:
        """Return each target's part in a score. A target that failed, or was not run, spoils any mean."""
        if score == "fps":
            names = list(targets or self.targets)
            return Weighted.of([self._speeds.get(name, NO_RESULT) for name in names], self._videos(names))
        entry = score_named(score)
        return self._weighted(entry.of if entry.applies(self.rules) else None, targets)

    def _videos(self, targets: Iterable[str]) -> list[str]:
        return [self.run.targets[name].sequence if name in self.run.targets else name for name in targets]

    @cached_property
    def _speeds(self) -> dict[str, Part]:
        """Each target's frames per second, weighted by its time, so that the mean is all frames over all the time."""
        totals = {name: np.zeros(2) for name in self.rows}
        for record in self.run.records:
            for name in totals.keys() & record.targets:
                totals[name] += np.array([record.steps, record.seconds or math.nan]) / len(record.targets)
        return {name: Part(steps / time, time) for name, (steps, time) in totals.items() if time > 0}

    def mean(self, score: str, targets: Iterable[str] | None = None) -> float:
        """Return a score over all targets, or over some. It is NaN if there is none."""
        return self.weighted(score, targets).mean()

    def has(self, score: str) -> bool:
        return not math.isnan(self.mean(score))

    def each(self, score: str) -> dict[str, float]:
        """Return each target's own score."""
        return dict(zip(self.targets, self.weighted(score).each().tolist(), strict=True))

    def curve(self, curve: Curve) -> Array:
        """Return a curve's mean over targets. It means something only if the curve's score is there."""
        return self._weighted(curve.of, None).curve()

    def interval(self, score: str, targets: Iterable[str] | None = None) -> Interval | None:
        """Return a score with its 95% interval over videos."""
        return interval(self.weighted(score, targets))

    @cached_property
    def summary(self) -> dict[str, float]:
        return {score: self.mean(score) for score in score_names()}

    @cached_property
    def per_target(self) -> pd.DataFrame:
        columns = {score: self.weighted(score).each() for score in score_names()}
        return pd.DataFrame(columns, pd.Index(self.targets, name="target"))

    @cached_property
    def attributes(self) -> dict[str, list[str]]:
        """The targets that have each attribute."""
        groups: dict[str, list[str]] = {}
        for name, record in self.run.targets.items():
            for attribute in record.attributes[name]:
                groups.setdefault(attribute, []).append(name)
        return dict(sorted(groups.items()))
