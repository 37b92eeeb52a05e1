"""Reading an experiment file. docs/plugins.md gives the format."""

import math
from collections.abc import Hashable
from itertools import product
from pathlib import Path
from typing import Annotated, Any, get_args

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.names import between_commas
from figtrack.core.rules import ProtocolName
from figtrack.datasets.model import Init
from figtrack.experiments.spec import DatasetSpec, Experiment, TrackerSpec, Tuning, described, distinct, is_file_name

MAX_SWEEP = 1000


class _Loader(yaml.SafeLoader):
    """Reads YAML without its surprises: `010`, `1.10` and `no` stay as typed, and a repeated key is refused."""

    def construct_as_typed(self, node: yaml.ScalarNode) -> Any:
        value = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        return value if isinstance(value, int | float) and str(value).lower() == node.value.lower() else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1}: `{key.value}` is given twice. Join the two.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _kind in ("int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_as_typed)


def _listed(value: Any) -> list[Any]:
    """Take a list, names between commas, or one value."""
    if isinstance(value, str):
        return between_commas(value)
    return value if isinstance(value, list) else [value]


def _one_of(kind: str, choices: Any) -> BeforeValidator:
    """Make a validator that takes, in any letter case, the values of the `Literal` type `choices`."""

    def check(value: Any) -> str:
        if (name := str(value).lower()) not in get_args(choices):
            raise unknown_name(kind, name, get_args(choices))
        return name

    return BeforeValidator(check)


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise InputError("Write a range as [lowest, highest].")
    return ends


Listed = BeforeValidator(_listed)


class _Entry(BaseModel):
    """A mapping in the file. A key that is not one of its fields is refused, with the nearest one that is."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, entry: Any) -> Any:
        """Refuse unknown keys. A bare name stands for `name: …`, and a key without a value counts as left out."""
        entry = {"name": entry} if isinstance(entry, str) and "name" in cls.model_fields else entry or {}
        if not isinstance(entry, dict):
            raise InputError(f"This must be lines of `name: value`, not {entry!r}.")
        if unknown := [key for key in entry if key not in cls.model_fields]:
            raise unknown_name("key", str(unknown[0]), cls.model_fields)
        return {key: value for key, value in entry.items() if value is not None}


class _Tracker(_Entry):
    name: str
    label: str | None = None
    parameters: dict[str, Any] = {}
    sweep: dict[str, Annotated[list[Any], Listed]] = {}
    search: dict[str, Annotated[tuple[float, float], Listed, AfterValidator(_rising)]] = {}

    @model_validator(mode="after")
    def _within_limit(self) -> _Tracker:
        if not 0 < (count := math.prod(map(len, self.sweep.values()))) <= MAX_SWEEP:
            raise InputError(f"The sweep of {self.name} has {count} combinations. Give it 1 to {MAX_SWEEP}.")
        return self

    def specs(self, folder: Path) -> list[TrackerSpec]:
        """Make a spec for each combination of the sweep. A tracker's file is found from `folder`."""
        name = str(folder / Path(self.name).expanduser()) if is_file_name(self.name) else self.name
        points = [dict(zip(self.sweep, values, strict=True)) for values in product(*self.sweep.values())]
        return [
            TrackerSpec(name, self.parameters | point, self.label and self.label + described(point), self.search)
            for point in points
        ]


class _Dataset(_Entry):
    name: str
    root: str | None = None
    split: str | None = None
    sequences: Annotated[list[str], Listed] | None = None

    def spec(self, folder: Path) -> DatasetSpec:
        root = None if self.root is None else folder / Path(self.root).expanduser()
        return DatasetSpec(self.name, root, self.split, self.sequences)


class _Tuning(_Entry):
    seed: int = Field(default=Tuning.seed, ge=0)
    generations: int = Field(default=Tuning.generations, ge=1)
    population: int = Field(default=Tuning.population, ge=4)
    batch: int = Field(default=Tuning.batch, ge=1)
    score: str = Tuning.score


class _File(_Entry):
    trackers: Annotated[list[_Tracker], Listed, Field(min_length=1)]
    datasets: Annotated[list[_Dataset], Listed] = []
    init: Annotated[list[Annotated[Init, _one_of("init", Init)]], Listed, Field(min_length=1)] = ["box"]
    protocol: Annotated[ProtocolName, _one_of("protocol", ProtocolName)] = "one-pass"
    tuning: _Tuning = _Tuning()


def read_experiment(path: Path, needs_datasets: bool = True) -> Experiment:
    """Read an experiment file, in which paths are relative to the file. Raises `InputError` for any mistake."""
    try:
        with path.open("rb") as stream:
            file = _File.model_validate(yaml.load(stream, _Loader))
        trackers = distinct([spec for tracker in file.trackers for spec in tracker.specs(path.parent)])
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path of the experiment file.") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {_explained(error.errors()[0])}") from error
    if needs_datasets and not file.datasets:
        raise InputError(f"{path}: `datasets` is missing or empty.")
    datasets = [dataset.spec(path.parent) for dataset in file.datasets]
    return Experiment(trackers, datasets, file.init, file.protocol, tuning=Tuning(**vars(file.tuning)))


def _explained(error: Any) -> str:
    """Word one of pydantic's errors for the user, with its place in the file."""
    place = " ".join(f"no. {step + 1}" if isinstance(step, int) else step for step in error["loc"])
    if error["type"] in ("missing", "too_short"):
        return f"`{place}` is missing or empty."
    cause = error["ctx"]["error"] if error["type"] == "value_error" else f"{error['msg']}, not {error['input']!r}."
    return f"in `{place}`: {cause}" if place else str(cause)
