"""One tracker over one clip: the loop that eval, tune, track and the timing on datasets share."""

import random
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.errors import InputError, TrackerError
from figtrack.core.region import Region
from figtrack.datasets.model import Clip, Init
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.guard import Guarded
from figtrack.trackers.registry import create_tracker

_warmed: set[str] = set()


@dataclass(frozen=True)
class Step:
    index: int
    frame: Frame
    regions: list[Region]  # one for each target
    labels: Array | None = None  # the map that the targets share, if they do


@dataclass
class Tracking:
    """Iterating gives each frame's step.

    Bad data raises `InputError`; whatever goes wrong in the tracker raises `TrackerError`.
    """

    spec: TrackerSpec
    name: str
    frames: Iterable[Frame]
    prompts: Sequence[Region]
    objects: tuple[int, ...] = ()  # the targets' values in a shared label map, where they cannot overlap
    before_step: Callable[[int], None] = lambda _: None
    passed_on: tuple[type[BaseException], ...] = ()  # errors that are not the tracker's failure
    _trackers: Sequence[Guarded] = field(default=(), init=False)

    @classmethod
    def over(cls, spec: TrackerSpec, clip: Clip, init: Init, before_step: Callable[[int], None]) -> Self:
        return cls(spec, clip.name, clip.frames, clip.prompts(init), clip.objects, before_step)

    @property
    def seconds(self) -> float:
        return sum(tracker.seconds for tracker in self._trackers)

    def warm_up(self) -> None:
        """Load models and compile, once in a process, on instances that are then thrown away."""
        if self.spec.label not in _warmed:
            list(islice(self, 2))
            _warmed.add(self.spec.label)

    def __iter__(self) -> Iterator[Step]:
        spec = self.spec
        random.seed(0)  # for trackers that draw from the global generators
        np.random.seed(0)  # noqa: NPY002
        for index, frame in enumerate(self.frames):
            self.before_step(index)
            try:
                if index == 0:
                    self._trackers = [Guarded(create_tracker(spec.name, **spec.parameters), p) for p in self.prompts]
                regions = [tracker.step(frame) for tracker in self._trackers]
            except self.passed_on:
                raise
            except BaseException as error:  # a tracker may even call sys.exit
                raise TrackerError(f"{failure_heading(spec, self.name, index)}: {cause_of(error)}") from None
            if self.objects and regions[0].mask is not None:
                labels = merged(regions, self.objects)
                yield Step(index, frame, [Region.from_mask(labels == label) for label in self.objects], labels)
            else:
                yield Step(index, frame, regions)


def failure_heading(spec: TrackerSpec, name: str, index: int) -> str:
    return f"{spec.label} failed on {name}, frame {index}"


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
