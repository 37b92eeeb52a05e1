"""A benchmark harness for tracking-by-segmentation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from figtrack.core.errors import InputError, TrackerError
    from figtrack.core.region import Box, Region
    from figtrack.datasets.registry import load_dataset
    from figtrack.trackers.base import Tracker, parameter
    from figtrack.trackers.conformance import check_tracker
    from figtrack.trackers.registry import create_tracker

__all__ = [
    "Box",
    "InputError",
    "Region",
    "Tracker",
    "TrackerError",
    "check_tracker",
    "create_tracker",
    "load_dataset",
    "parameter",
]

# Imported on first use, so that `figtrack --help` loads neither numpy nor OpenCV.
_HOMES = {
    "Box": "core.region",
    "InputError": "core.errors",
    "Region": "core.region",
    "Tracker": "trackers.base",
    "TrackerError": "core.errors",
    "check_tracker": "trackers.conformance",
    "create_tracker": "trackers.registry",
    "load_dataset": "datasets.registry",
    "parameter": "trackers.base",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'figtrack' has no attribute {name!r}")
    return getattr(import_module(f"figtrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
