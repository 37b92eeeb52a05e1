"""What to run: trackers with their parameters, datasets and start modes."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from figtrack.core.errors import InputError, unknown_name
from figtrack.datasets.model import Dataset, Init
from figtrack.datasets.registry import scan_dataset


@dataclass(frozen=True)
class TrackerSpec:
    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    given_label: str | None = None
    search: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # ranges for `figtrack tune`

    @property
    def short_name(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def label(self) -> str:
        """What its results are called. Other parameters make another label, and so another folder."""
        return self.given_label or self.short_name + described(self.parameters)

    def anchored(self) -> "TrackerSpec":
        """The same tracker for a process in another folder."""
        name = str(Path(self.name).expanduser().absolute()) if ".py:" in self.name else self.name
        return replace(self, name=name, given_label=self.label)


def described(parameters: Mapping[str, Any]) -> str:
    settings = ",".join(f"{name}={value}" for name, value in sorted(parameters.items()))
    return f"({settings})" if settings else ""


@dataclass(frozen=True)
class DatasetSpec:
    name: str
    root: Path | None = None
    split: str | None = None
    sequences: Sequence[str] | None = None

    def scan(self) -> Dataset:
        return scan_dataset(self.name, self.root, self.split, self.sequences)


@dataclass(frozen=True)
class Tuning:
    seed: int = 0
    generations: int = 20
    population: int = 12
    batch: int = 8  # clips that each generation is compared on
    score: str = "mask_overlap"


@dataclass(frozen=True)
class Experiment:
    trackers: Sequence[TrackerSpec]
    datasets: Sequence[DatasetSpec]
    inits: Sequence[Init] = ("box",)
    tuning: Tuning = field(default_factory=Tuning)


def with_settings(trackers: Sequence[TrackerSpec], settings: Sequence[str]) -> list[TrackerSpec]:
    """Apply `tracker.parameter=value` settings. With one tracker, its name can be left out."""
    trackers = list(trackers)
    for setting in settings:
        key, equals, text = setting.partition("=")
        owner, _, name = key.strip().rpartition(".")
        if not (equals and name and (owner or len(trackers) == 1)):
            raise InputError(f"--set {setting}: write it as TRACKER.PARAMETER=VALUE, as in amct.superpixels=300.")
        chosen = [i for i, spec in enumerate(trackers) if owner in ("", spec.name, spec.short_name, spec.label)]
        if not chosen:
            raise unknown_name("tracker in --set", owner, [spec.short_name for spec in trackers])
        for index in chosen:
            if re.search(rf"[(,]{re.escape(name)}=", trackers[index].given_label or ""):
                raise InputError(
                    f"--set {setting} contradicts the label {trackers[index].label}. Change it in the file."
                )
            trackers[index] = replace(trackers[index], parameters={**trackers[index].parameters, name: _typed(text)})
    return trackers


def _typed(text: str) -> Any:
    """A number, true, false, null, or a list in brackets or parentheses; anything else stays text."""
    try:
        return json.loads(re.sub(r"^\((.*)\)$", r"[\1]", text), parse_constant=str)
    except ValueError:
        return text


def distinct(trackers: Sequence[TrackerSpec]) -> list[TrackerSpec]:
    """Without repeats, and with the file named where two classes share a name."""
    unique = [spec for index, spec in enumerate(trackers) if spec not in trackers[:index]]
    uses = Counter(spec.label.casefold() for spec in unique)  # some file systems ignore case
    unique = [
        replace(spec, given_label=spec.name + described(spec.parameters))
        if uses[spec.label.casefold()] > 1 and spec.given_label is None
        else spec
        for spec in unique
    ]
    for label, count in Counter(spec.label.casefold() for spec in unique).items():
        if count > 1:
            raise InputError(f"{count} trackers have the label {label!r}. Give each its own.")
    return unique
