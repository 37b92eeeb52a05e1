"""A benchmark harness for tracking-by-segmentation. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, so that `figtrack --help` loads neither numpy nor OpenCV.
_HOMES = {
    "Box": "core.region",
    "InputError": "core.errors",
    "MultiTracker": "trackers.base",
    "Region": "core.region",
    "Results": "experiments.results",
    "Tracker": "trackers.base",
    "TrackerError": "core.errors",
    "attach": "trackers.pictures",
    "check_tracker": "trackers.conformance",
    "create_tracker": "trackers.registry",
    "evaluate": "experiments.api",
    "load_dataset": "datasets.registry",
    "load_results": "experiments.api",
    "parameter": "trackers.base",
    "score": "experiments.api",
}

if TYPE_CHECKING:
    from figtrack import metrics as metrics
    from figtrack.core.errors import InputError as InputError
    from figtrack.core.errors import TrackerError as TrackerError
    from figtrack.core.region import Box as Box
    from figtrack.core.region import Region as Region
    from figtrack.datasets.registry import load_dataset as load_dataset
    from figtrack.experiments.api import evaluate as evaluate
    from figtrack.experiments.api import load_results as load_results
    from figtrack.experiments.api import score as score
    from figtrack.experiments.results import Results as Results
    from figtrack.trackers.base import MultiTracker as MultiTracker
    from figtrack.trackers.base import Tracker as Tracker
    from figtrack.trackers.base import parameter as parameter
    from figtrack.trackers.conformance import check_tracker as check_tracker
    from figtrack.trackers.pictures import attach as attach
    from figtrack.trackers.registry import create_tracker as create_tracker
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("figtrack.metrics")
        if name not in _HOMES:
            raise AttributeError(f"module 'figtrack' has no attribute {name!r}")
        return getattr(import_module(f"figtrack.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "metrics"]
