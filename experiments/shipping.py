"""Sending classes and functions to worker processes, also those that were defined in a notebook or a script."""

import functools
import io
import pickle
import sys
from typing import Any

import cloudpickle

from figtrack.core.errors import InputError

_CachedFunction = type(functools.cache(print))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Send a cached function by value too, since that is how a notebook loads its model once."""
        if isinstance(value, _CachedFunction) and (value.__module__ == "__main__" or "<" in value.__qualname__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def packed(value: object) -> bytes:
    """Pickle a value, with the code of whatever a worker could not import."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


_unpacked = functools.cache(pickle.loads)  # once in each worker, so that what the class has cached stays


class GivenClass:
    """A tracker's class that was given as an object. A worker unpacks it only when it is ready to watch it."""

    def __init__(self, kind: type) -> None:
        self._kind: type | None = kind
        self.module = kind.__module__

    @functools.cached_property
    def pickled(self) -> bytes:
        home = sys.modules.get(self.module)
        if home and home.__spec__ is None:  # such as a script under runpy, which no worker could import
            cloudpickle.register_pickle_by_value(home)
        try:
            return packed(self._kind)
        except (TypeError, pickle.PicklingError, RuntimeError) as error:
            raise InputError(
                f"{self.load().__name__} uses an object that cannot be sent to a worker ({error}). "
                "Make that object in a function under functools.cache, or pass jobs=0."
            ) from error

    def load(self) -> Any:
        return self._kind or _unpacked(self.pickled)

    def __getstate__(self) -> dict[str, Any]:
        return {"_kind": None, "module": self.module, "pickled": self.pickled}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GivenClass) and self.load() is other.load()

    def __hash__(self) -> int:
        return id(self.load())
