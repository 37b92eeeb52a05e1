"""Reading an experiment file. docs/plugins.md gives the format."""

import math
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.names import between_commas
from figtrack.experiments.spec import DatasetSpec, Experiment, TrackerSpec, Tuning, described, distinct

MAX_SWEEP = 1000


def read_experiment(path: Path) -> Experiment:
    try:
        with path.open("rb") as file:
            top = _mapping(yaml.safe_load(file), "experiment", ["trackers", "datasets", "init", "tuning"])
        trackers = [spec for entry in _required(top, "trackers") for spec in _trackers(entry, path.parent)]
        datasets = [_dataset(entry, path.parent) for entry in _required(top, "datasets")]
        inits: list[Any] = [str(init).lower() for init in _listed(top.get("init", "box"))]
        for init in inits:
            if init not in ("box", "mask"):
                raise unknown_name("init", init, ["box", "mask"])
        return Experiment(distinct(trackers), datasets, inits, _tuning(top.get("tuning")))
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path of the experiment file.") from error
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def _mapping(value: Any, what: str, keys: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise InputError(f"The {what} must be lines of `name: value`, not {value!r}.")
    entries = {str(key): item for key, item in (value or {}).items()}
    for key in entries:
        if keys is not None and key not in keys:
            raise unknown_name(f"key in the {what}", key, keys)
    return entries


def _listed(value: Any) -> list[Any]:
    """A list, names between commas, or one value."""
    if isinstance(value, str):
        return between_commas(value)
    return value if isinstance(value, list) else [value]


def _required(entries: dict[str, Any], key: str) -> list[Any]:
    if not entries.get(key):
        raise InputError(f"`{key}` is missing or empty. List at least one.")
    return _listed(entries[key])


def _named(entry: Any, what: str, keys: list[str]) -> dict[str, Any]:
    entries = _mapping({"name": entry} if isinstance(entry, str) else entry, what, ["name", *keys])
    if not isinstance(entries.get("name"), str):
        raise InputError(f"The {what} {entry!r} has no `name`.")
    return entries


def _trackers(entry: Any, folder: Path) -> list[TrackerSpec]:
    entries = _named(entry, "tracker", ["label", "parameters", "sweep", "search"])
    name, label = entries["name"], entries.get("label")
    if ".py:" in name:
        name = str(folder / Path(name).expanduser())
    fixed = _mapping(entries.get("parameters"), "parameters")
    search = {key: _range(key, value) for key, value in _mapping(entries.get("search"), "search").items()}
    sweep = {key: _listed(values) for key, values in _mapping(entries.get("sweep"), "sweep").items()}
    count = math.prod(map(len, sweep.values()))
    if not 0 < count <= MAX_SWEEP:
        raise InputError(f"The sweep of {name} has {count} combinations. Give it 1 to {MAX_SWEEP}.")
    points = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    return [
        TrackerSpec(name, fixed | point, None if label is None else f"{label}{described(point)}", search)
        for point in points
    ]


def _range(name: str, value: Any) -> tuple[float, float]:
    try:
        low, high = map(float, _listed(value))
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(f"The search range of {name} is {value!r}. Write it as [lowest, highest].")
    return low, high


def _dataset(entry: Any, folder: Path) -> DatasetSpec:
    entries = _named(entry, "dataset", ["root", "split", "sequences"])
    root, split, sequences = entries.get("root"), entries.get("split"), entries.get("sequences")
    return DatasetSpec(
        entries["name"],
        None if root is None else folder / Path(str(root)).expanduser(),
        None if split is None else str(split),
        None if sequences is None else [str(name) for name in _listed(sequences)],
    )


def _tuning(entry: Any) -> Tuning:
    entries = _mapping(entry, "tuning", [field.name for field in fields(Tuning)])
    for key, least in (("seed", 0), ("generations", 1), ("population", 4), ("batch", 1)):
        if key in entries and not (isinstance(entries[key], int) and entries[key] >= least):
            raise InputError(f"`{key}` is {entries[key]!r}. Make it a whole number, at least {least}.")
    return Tuning(**entries)
