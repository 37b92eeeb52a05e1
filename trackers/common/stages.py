"""Named stages of a frame, which the benchmark times."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

_seconds: ContextVar[defaultdict[str, float] | None] = ContextVar("stage seconds", default=None)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Count the time in a block or a decorated function towards a stage. Stages must not nest."""
    began = perf_counter()
    yield
    if (seconds := _seconds.get()) is not None:
        seconds[name] += perf_counter() - began


@contextmanager
def timed_stages() -> Iterator[dict[str, float]]:
    """Collect the seconds spent in each stage inside the block."""
    seconds: defaultdict[str, float] = defaultdict(float)
    token = _seconds.set(seconds)
    try:
        yield seconds
    finally:
        _seconds.reset(token)
