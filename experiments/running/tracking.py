"""One tracker over one clip, inside a worker."""

import random
import traceback
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError, TrackerError
from figtrack.core.region import Region
from figtrack.datasets.model import Clip, Init
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.guard import Guarded
from figtrack.trackers.registry import create_tracker

_warmed: set[str] = set()


class Tracking:
    """Iterating gives each frame's regions, one for each of the clip's targets.

    Bad data raises `InputError`; whatever goes wrong in the tracker raises `TrackerError`.
    """

    def __init__(self, spec: TrackerSpec, clip: Clip, init: Init, before_step: Callable[[int], None]) -> None:
        self._spec, self._clip, self._init, self._before_step = spec, clip, init, before_step
        self._trackers: list[Guarded] = []

    @property
    def seconds(self) -> float:
        return sum(tracker.seconds for tracker in self._trackers)

    def warm_up(self) -> None:
        """Load models and compile, once in a process, on instances that are then thrown away."""
        if self._spec.label not in _warmed:
            list(islice(self, 2))
            _warmed.add(self._spec.label)

    def __iter__(self) -> Iterator[list[Region]]:
        spec, prompts = self._spec, self._clip.prompts(self._init)
        random.seed(0)  # for trackers that draw from the global generators
        np.random.seed(0)  # noqa: NPY002
        for index, frame in enumerate(self._clip.frames):
            self._before_step(index)
            try:
                if index == 0:
                    self._trackers = [Guarded(create_tracker(spec.name, **spec.parameters), p) for p in prompts]
                regions = [tracker.step(frame) for tracker in self._trackers]
            except BaseException as error:  # a tracker may even call sys.exit
                raise TrackerError(f"{failure_heading(spec, self._clip, index)}: {cause_of(error)}") from None
            yield regions


def failure_heading(spec: TrackerSpec, clip: Clip, index: int) -> str:
    return f"{spec.label} failed on {clip.name}, frame {index}"


def cause_of(error: BaseException) -> str:
    """Our own message, or the traceback from the tracker's code down."""
    if isinstance(error, TrackerError | InputError):
        return str(error)
    trace = traceback.TracebackException.from_exception(error)
    del trace.stack[: min(2, len(trace.stack) - 1)]
    return "it raised an exception.\n" + "".join(trace.format()).rstrip()


def merged(regions: list[Region], labels: tuple[int, ...]) -> Array:
    """One label map of separately tracked objects. The higher confidence wins a pixel, else the smaller object."""
    masks = [region.to_mask(()) for region in regions]
    result, best = np.zeros(masks[0].shape, np.uint8), np.full(masks[0].shape, -1, np.float32)
    for index in sorted(range(len(masks)), key=lambda index: np.count_nonzero(masks[index])):
        region = regions[index]
        if region.box is not None:
            near = region.box.slices(result.shape)
            confidence = np.float32(1) if region.soft is None else region.soft[near]
            wins = masks[index][near] & (confidence > best[near])
            result[near][wins] = labels[index]
            np.copyto(best[near], confidence, where=wins, casting="unsafe")
    return result
