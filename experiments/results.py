"""A run's scores: what every table, plot and report is computed from."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from natsort import natsorted

from figtrack.core.arrays import Array
from figtrack.core.files import folders_in
from figtrack.datasets.model import heading
from figtrack.experiments.running.records import Record, Scope
from figtrack.experiments.running.store import Manifest, RunFolder
from figtrack.metrics.scores import SCORE_NAMES, Scores, average, score_target

COLUMNS = (*SCORE_NAMES, "fps")


@dataclass(frozen=True)
class TargetResult:
    name: str
    record: Record
    table: Array
    scores: Scores

    @property
    def values(self) -> dict[str, float]:
        return self.scores.values | {"fps": _fps([self.record])}


@dataclass(frozen=True)
class Result:
    folder: RunFolder
    manifest: Manifest
    records: Sequence[Record]

    @property
    def label(self) -> str:
        return self.manifest.tracker.label

    @cached_property
    def targets(self) -> dict[str, TargetResult]:
        """Those that were tracked to the end."""
        rules = self.manifest.scope.rules
        return {
            name: TargetResult(name, record, table, score_target(table, record.frames, rules))
            for record in self.records
            for name, table in zip(record.targets, record.tables, strict=False)
        }

    @property
    def failures(self) -> dict[str, str]:
        return {name: record.failure for record in self.records if record.failure for name in record.targets}

    @property
    def complete(self) -> bool:
        return not self.failures and len(self.records) >= self.manifest.scope.expected

    @property
    def status(self) -> str:
        """What keeps it from being complete, if anything does."""
        count, expected = len(self.records), self.manifest.scope.expected
        failed = sum(record.failure is not None for record in self.records)
        marks = {f"failed on {failed} of {count}": failed, f"partial, {count} of {expected}": count < expected}
        return "; ".join(mark for mark, applies in marks.items() if applies)

    @property
    def heading(self) -> str:
        scope = self.manifest.scope
        return f"{heading(scope.title, scope.split, len(self.records), scope.expected)}, from a {self.manifest.init}"

    @cached_property
    def mean(self) -> Scores | None:
        """None after a failure: a mean over the rest would hide it."""
        return None if self.failures else average(target.scores for target in self.targets.values())

    @property
    def summary(self) -> dict[str, float]:
        return self.mean.values | {"fps": _fps(self.records)} if self.mean else dict.fromkeys(COLUMNS, math.nan)


def _fps(records: Sequence[Record]) -> float:
    seconds = sum(record.seconds or 0 for record in records)
    return sum(record.frames * len(record.targets) for record in records) / seconds if seconds else math.nan


def widest(results: Sequence[Result]) -> Result:
    """The first of those with the most clips."""
    return max(results, key=lambda result: len(result.records))


def comparable_means(results: Sequence[Result]) -> dict[str, Scores]:
    """By label, of the results that have a mean over as many clips as any."""
    most = len(widest(results).records)
    return {result.label: result.mean for result in results if result.mean and len(result.records) == most}


def stored_results(comparison: Path, skip: Collection[Path] = ()) -> list[Result]:
    """Each run in a folder, with all clips that its latest tracker has finished on that data. Newest first."""
    results = []
    for folder in map(RunFolder, folders_in(comparison)):
        if folder.path in skip or (manifest := folder.manifest()) is None:
            continue
        scope, key = manifest.scope, manifest.tracker.key
        asked = set(scope.clips)
        records = [r for r in folder.records() if r.tracker == key and (r.clip in asked or r.root == scope.root)]
        if any(record.clip not in asked for record in records):
            manifest = replace(manifest, scope=scope.widened())
        if records:
            results.append(Result(folder, manifest, natsorted(records, key=lambda record: record.clip)))
    return sorted(results, key=lambda result: -result.folder.begun())


def within(result: Result, scope: Scope) -> Result:
    """A result on these clips only."""
    wanted = set(scope.clips)
    records = [record for record in result.records if record.clip in wanted]
    return Result(result.folder, replace(result.manifest, scope=scope), records)


def on_same_data(results: Sequence[Result], data: Sequence[Record] = ()) -> list[Result]:
    """Without the clips that a result has from other frames or truth than `data`, or the first result to have them."""
    first = {record.clip: record for record in data}
    return [
        replace(result, records=[r for r in result.records if r.is_on_data_of(first.setdefault(r.clip, r))])
        for result in results
    ]


def with_companions(results: Sequence[Result]) -> list[Result]:
    """These results, and the others in their folder that have finished the same data and are still current."""
    first, known = results[0], {result.folder.path for result in results}
    others = [within(other, first.manifest.scope) for other in stored_results(first.folder.path.parent, known)]
    whole = [other for other in on_same_data([first, *others])[1:] if len(other.records) == len(first.records)]
    return [*results, *(other for other in whole if not other.failures and other.manifest.tracker.is_current())]
