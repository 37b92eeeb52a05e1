"""Comparing per-clip scores with a committed baseline."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from figtrack.core.errors import InputError, TrackerError
from figtrack.datasets.model import Init
from figtrack.experiments.evaluate import Options, evaluate
from figtrack.experiments.reporting.names import TITLES, shown
from figtrack.experiments.reporting.summary import failure_report
from figtrack.experiments.results import Result
from figtrack.experiments.running.records import read_versioned, write_versioned
from figtrack.experiments.spec import Experiment, TrackerSpec

FORMAT = 1
GUARDED = ("mask_overlap", "box_overlap")
DEFAULT_TOLERANCE = 0.03


@dataclass(frozen=True)
class Baseline:
    dataset: str
    split: str
    clips: Sequence[str]
    init: Init
    tolerance: float  # how far a score in 0–1 may fall
    trackers: Mapping[str, Mapping[str, Any]]  # by label: its name and the parameters that were set
    scores: Mapping[str, Mapping[str, Mapping[str, float]]]  # by label, target and score

    @classmethod
    def of(cls, specs: Sequence[TrackerSpec], results: Sequence[Result], tolerance: float) -> Self:
        manifest = results[0].manifest
        trackers = {spec.label: {"name": spec.name, "parameters": spec.parameters} for spec in specs}
        scores = {
            result.label: {
                name: {key: round(target.values[key], 6) for key in GUARDED if not math.isnan(target.values[key])}
                for name, target in result.targets.items()
            }
            for result in results
        }
        scope = manifest.scope
        return cls(scope.dataset, scope.split, scope.clips, manifest.init, tolerance, trackers, scores)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.exists():
            raise InputError(f"{path} does not exist. Record a baseline with --update, and commit it.")
        try:
            baseline = cls(**read_versioned(path, FORMAT) or {})
            numbers = [
                value for targets in baseline.scores.values() for row in targets.values() for value in row.values()
            ]
            valid = baseline.specs and all(0 <= value <= 1 for value in [baseline.tolerance, *numbers])
        except (TypeError, AttributeError, KeyError):
            valid = False
        if not valid:
            raise InputError(f"{path} is not a baseline as figtrack writes it. Restore or remove it.")
        return baseline

    def over(self, old: "Baseline") -> Self:
        """With the trackers and clips of an older baseline that this one does not have."""
        trackers = {**old.trackers, **self.trackers}
        scores = {label: {**old.scores.get(label, {}), **self.scores.get(label, {})} for label in trackers}
        return replace(self, clips=list(dict.fromkeys([*old.clips, *self.clips])), trackers=trackers, scores=scores)

    def write(self, path: Path) -> None:
        write_versioned(path, asdict(self), FORMAT, indent=1)

    @property
    def specs(self) -> list[TrackerSpec]:
        return [TrackerSpec(entry["name"], entry["parameters"], label) for label, entry in self.trackers.items()]


def run_afresh(experiment: Experiment, jobs: int, time_limit: float) -> list[Result]:
    """Outside the run store, so that nothing stored can hide a change. A tracker's failure is raised."""
    with tempfile.TemporaryDirectory() as scratch:
        [results] = evaluate(experiment, Options(Path(scratch), jobs, True, time_limit, scheduler=None))
    if failures := failure_report(results):
        raise TrackerError(failures)
    return results


@dataclass(frozen=True)
class Change:
    tracker: str
    target: str
    score: str
    before: float
    now: float

    def __str__(self) -> str:
        change = "" if math.isnan(self.now) else f" ({100 * (self.now - self.before):+.1f})"
        return (
            f"{self.tracker} on {self.target}: {TITLES[self.score]} {shown(self.before)} -> {shown(self.now)}{change}"
        )


def changes(baseline: Baseline, results: Sequence[Result]) -> list[Change]:
    """Every guarded score of these results, beside the baseline's."""
    found = []
    for result in results:
        recorded = baseline.scores.get(result.label, {})
        for name in (name for record in result.records for name in record.targets):
            if name not in recorded:
                raise InputError(f"The baseline has no score of {result.label} on {name}. Add it with --update.")
            now = result.targets[name].values if name in result.targets else {}
            found += [
                Change(result.label, name, key, old, now.get(key, math.nan)) for key, old in recorded[name].items()
            ]
    if not found:
        raise InputError("These clips have no scores to compare. Annotate more than their first frame.")
    return found


def is_worse(change: Change, tolerance: float) -> bool:
    """A score that is gone is worse too."""
    return not round(change.now, 6) >= change.before - tolerance
