"""Everything about a tracker that can change its results."""

import dataclasses
import json
import os
import re
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from figtrack.core.errors import InputError, TrackerError
from figtrack.experiments.running.fingerprint import digest, stamp
from figtrack.experiments.running.libraries import libraries_of, library_version
from figtrack.experiments.running.sources import code_of, is_local, source_digest
from figtrack.experiments.running.workers import Crash, Workers, watchdog
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.registry import built_in_modules, is_built_in, resolve, with_preset


@dataclass(frozen=True)
class Identity:
    label: str
    name: str  # empty for results that were made elsewhere
    output: str = "mask"
    parameters: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    sources: Mapping[str, str | None] = dataclasses.field(default_factory=dict)  # digest by module or path
    libraries: Mapping[str, str | None] = dataclasses.field(default_factory=dict)
    files: Mapping[str, str] = dataclasses.field(default_factory=dict)  # digest by parameter that names a path
    version: str = ""  # of the code and the parameters that were set: the same on any machine

    @property
    def code(self) -> str:
        """The code's fingerprint, which is the same in any checkout."""
        return digest(sorted(map(str, self.sources.values())))

    @property
    def key(self) -> str:
        name = self.name.rpartition(":")[2]
        return digest(name, self.output, self.parameters, self.code, self.libraries, self.files)

    def is_current(self) -> bool:
        """Whether the recorded code, libraries and named files are still as they were."""
        return (
            all(source_digest(source) == then for source, then in self.sources.items())
            and all(library_version(name) == then for name, then in self.libraries.items())
            and _stamps(self.parameters) == self.files
        )


def identify(spec: TrackerSpec, time_limit: float) -> Identity | str:
    """A tracker's identity, or why it cannot be loaded. A plugin is imported in a process of its own."""
    if is_built_in(spec.name):
        return _identify(spec, set(sys.modules))
    with Workers(1) as workers:
        [(_, outcome)] = workers.run(_identify_plugin, [(spec, max(time_limit, 10))])
    if isinstance(outcome, InputError):
        raise outcome
    return f"{spec.name} {outcome} while it was being imported." if isinstance(outcome, Crash) else outcome


def _identify_plugin(job: tuple[TrackerSpec, float]) -> Identity | InputError | str:
    spec, time_limit = job
    try:
        with watchdog(None, time_limit):
            return _identify(spec, set(sys.modules))
    except InputError as error:
        return error
    except TrackerError as error:
        return str(error)
    except BaseException:
        return f"{spec.name} could not be imported.\n{traceback.format_exc().rstrip()}"


def _identify(spec: TrackerSpec, loaded_before: set[str]) -> Identity:
    kind, settings = resolve(spec.name, spec.parameters)
    if is_built_in(spec.name):
        modules = set(built_in_modules(spec.name))
    else:  # its classes' modules, and whatever importing them brought in by any means
        classes = [base for one in (kind, getattr(kind, "wraps", kind)) for base in one.__mro__]
        modules = {base.__module__ for base in classes} - sys.stdlib_module_names
        files = {name: vars(sys.modules[name]).get("__file__") for name in sys.modules.keys() - loaded_before}
        modules |= {name for name, file in files.items() if file and Path(file).is_absolute() and is_local(Path(file))}
    sources, packages = code_of(modules)
    parameters = json.loads(json.dumps(dataclasses.asdict(settings), default=str), parse_constant=str)
    return Identity(
        spec.label,
        spec.name,
        kind.output,
        parameters,
        sources,
        libraries_of(packages),
        _stamps(parameters),
        _version(spec, sources),
    )


def _version(spec: TrackerSpec, sources: Mapping[str, str | None]) -> str:
    return f"v{digest(sorted(map(str, sources.values())), with_preset(spec.name, spec.parameters))}"


def current_version(spec: TrackerSpec, time_limit: float) -> str:
    """The version that a run would have now. A built-in tracker's is known without its extra."""
    if is_built_in(spec.name):
        return _version(spec, code_of(built_in_modules(spec.name))[0])
    identity = identify(spec, time_limit)
    return "" if isinstance(identity, str) else identity.version


def _stamps(parameters: Mapping[str, Any]) -> dict[str, str]:
    return {name: found for name, value in parameters.items() if (found := _stamp(value))}


def _stamp(value: object) -> str | None:
    """For a parameter that names a file or a folder, such as weights or another tracker: what is there."""
    text = re.sub(r"(?<=\.py):\w+$", "", value) if isinstance(value, str) else ""
    if not (text.strip("./") and os.path.exists(path := os.path.expanduser(text))):  # noqa: PTH110, PTH111
        return None
    return stamp(Path(path))
