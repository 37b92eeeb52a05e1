"""The committed per-target CSVs, from which the tables regenerate without any data."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figtrack.core.errors import InputError
from figtrack.core.files import files_in, read_text, write_text
from figtrack.experiments.reporting.curves import CURVES
from figtrack.experiments.reporting.summary import as_csv, per_target_csv
from figtrack.experiments.results import Result
from figtrack.experiments.running.store import file_name
from figtrack.metrics.scores import SCORE_NAMES, Scores
from figtrack.metrics.series import mean

CURVES_SUFFIX = ".curves.csv"


@dataclass(frozen=True)
class Measurement:
    """One tracker on one dataset from one start mode."""

    path: Path
    label: str
    status: str
    version: str  # empty for results that were made elsewhere
    data: Mapping[str, str]  # a digest of each target's frames and truth
    means: Mapping[str, float]

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    def scores(self) -> Scores | None:
        """With the mean curves, if they were kept."""
        path = self.path.with_suffix(CURVES_SUFFIX)
        if not path.exists():
            return None
        curves = {name: np.array([float(value or "nan") for value in values]) for name, *values in _rows(path)}
        return Scores(dict(self.means), **{curve.field: curves[curve.name] for curve in CURVES}, lacking=frozenset())


def _rows(path: Path) -> list[list[str]]:
    return [row for row in csv.reader(io.StringIO(read_text(path))) if any(row)]


def _read(path: Path) -> Measurement:
    try:
        header, *rest = _rows(path)
        rows = [dict(zip(header, row, strict=True)) for row in rest]
        means = {name: mean(np.array([float(row[name] or "nan") for row in rows])) for name in SCORE_NAMES}
        data = {row["target"].removeprefix("'"): row["data"] for row in rows}
        label = rows[0]["tracker"].removeprefix("'")
        return Measurement(path, label, rows[0]["status"], rows[0]["version"], data, means)
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"{path} is not a per-target CSV as figtrack writes it. Restore it, or remove it.") from error


@dataclass(frozen=True)
class Measurements:
    folder: Path

    def of(self, dataset: str, init: str) -> dict[str, Measurement]:
        paths: Sequence[Path] = files_in(self.folder / file_name(dataset) / init, [".csv"])
        return {
            found.label: found for found in (_read(path) for path in paths if not path.name.endswith(CURVES_SUFFIX))
        }

    def keep(self, result: Result) -> None:
        """Store a result, unless it failed or would replace a better claim."""
        dataset, init = result.manifest.scope.dataset, result.manifest.init
        old = self.of(dataset, init).get(result.label)
        if result.mean is None or (old and not _may_replace(result, old)):
            return
        path = self.folder / file_name(dataset) / init / f"{file_name(result.label)}.csv"
        curves = [
            [
                curve.name,
                *(
                    None if math.isnan(value) else round(value, 5)
                    for value in getattr(result.mean, curve.field).tolist()
                ),
            ]
            for curve in CURVES
        ]
        write_text(path.with_suffix(CURVES_SUFFIX), as_csv(curves))
        write_text(path, per_target_csv(result))


def _may_replace(result: Result, old: Measurement) -> bool:
    if old.version and result.manifest.predictions:  # results from elsewhere never pass for our own run
        return False
    return result.complete or (not old.complete and len(result.targets) >= len(old.data))
