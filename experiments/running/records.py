"""What is stored about a run. docs/runs.md documents the format."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError
from figtrack.core.files import write_text
from figtrack.core.rules import Rules
from figtrack.datasets.model import Dataset
from figtrack.metrics.scores import ROW

FORMAT = 1


def write_versioned(path: Path, content: Mapping[str, Any], version: int, indent: int | None = None) -> None:
    write_text(path, json.dumps({"format": version, **content}, indent=indent, allow_nan=False) + "\n")


def read_versioned(path: Path, version: int) -> dict[str, Any] | None:
    """A stored JSON file's content, or None if it is missing or damaged."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        found = int(content.pop("format"))
    except (FileNotFoundError, ValueError, KeyError, AttributeError, TypeError):
        return None
    if found > version:
        raise InputError(f"{path} has format {found}, but this figtrack reads up to {version}. Upgrade figtrack.")
    return content


@dataclass(frozen=True)
class Scope:
    """The part of a dataset that a run was asked to cover."""

    dataset: str
    title: str
    root: str
    split: str
    clips: Sequence[str]
    expected: int  # clips in the whole split
    whole: int  # clips in the whole dataset
    rules: Rules

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        clips = [clip.name for clip in dataset.clips]
        return cls(
            dataset.name,
            dataset.title,
            str(dataset.root),
            dataset.split,
            clips,
            dataset.expected,
            dataset.whole,
            dataset.rules,
        )

    def widened(self) -> Self:
        """The same clips, counted as a part of the whole dataset and not of a split."""
        return replace(self, split="all", expected=self.whole)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        return cls(**{**content, "rules": Rules(**content["rules"])})


@dataclass(frozen=True)
class Record:
    """One tracker on one clip."""

    clip: str
    sequence: str
    targets: Sequence[str]
    attributes: Sequence[str]
    frames: int
    root: str
    tracker: str  # this and the next four are digests
    frames_data: str = ""
    truth_data: str = ""
    scoring_code: str = ""
    outputs: str = ""
    processor: str = ""
    seconds: float | None = None
    failure: str | None = None
    tables: Sequence[Array] = field(default_factory=tuple)  # one for each target

    @property
    def data(self) -> str:
        return f"d{self.frames_data[:8]}{self.truth_data[:8]}"

    def is_on_data_of(self, other: "Record") -> bool:
        """Results that were made elsewhere have no digest of frames."""
        frames = {self.frames_data, other.frames_data} - {""}
        return self.truth_data == other.truth_data and len(frames) < 2

    def write(self, path: Path) -> None:
        tables = [
            {name: [_plain(v) for v in table[name].tolist()] for name in ROW.names or ()} for table in self.tables
        ]
        write_versioned(path, asdict(self) | {"tables": tables}, FORMAT)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        content = read_versioned(path, FORMAT)
        if content is None:
            return None
        try:
            return cls(**{**content, "tables": [_table(columns) for columns in content["tables"]]})
        except (KeyError, TypeError, ValueError):
            return None


def _plain(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    return None if math.isnan(value) else "inf" if math.isinf(value) else value


def _table(columns: Mapping[str, list[Any]]) -> Array:
    table = np.empty(len(columns["frame"]), ROW)
    for name in ROW.names or ():
        table[name] = np.array(columns[name], float)
    return table
