"""Calling a tracker that may be wrong."""

import math
from numbers import Real
from time import perf_counter

import numpy as np

from figtrack.core.arrays import Frame, Shape
from figtrack.core.errors import TrackerError
from figtrack.core.region import Box, Region
from figtrack.trackers.base import Tracker


class Guarded:
    """Hands a tracker copies of its input, checks what it returns, and adds up its time."""

    def __init__(self, tracker: Tracker, target: Region) -> None:
        self._tracker = tracker
        self._target: Region | None = Region(target.box, None if target.mask is None else target.mask.copy())
        self.seconds = 0.0

    def step(self, frame: Frame) -> Region:
        """Start on the first frame and update on the rest. A mask tracker's result always has a mask."""
        frame, target, self._target = frame.copy(), self._target, None
        began = perf_counter()
        result = self._tracker.update(frame) if target is None else self._tracker.start(frame, target)
        self.seconds += perf_counter() - began
        region = checked(result, frame.shape[:2])
        if self._tracker.output == "box":
            return Region(region.box)
        return Region(region.box, region.to_mask(frame.shape), region.soft)


def checked(result: object, shape: Shape) -> Region:
    if not isinstance(result, Region):
        raise TrackerError(
            f"it returned {type(result).__name__}, not a Region. "
            "Return Region.from_mask(mask), Region.from_box(box) or Region.empty()."
        )
    for name, array in (("mask", result.mask), ("soft mask", result.soft)):
        if array is not None and np.shape(array) != shape:
            raise TrackerError(f"its {name} has the shape {np.shape(array)}, but the frame's is {shape}.")
    soft = None if result.soft is None else np.asarray(result.soft)
    if soft is not None and not (soft.min() >= 0 and soft.max() <= 1):
        raise TrackerError("its soft mask has NaN, or values outside 0–1.")
    if result.mask is not None:
        return Region.from_mask(result.mask, soft)
    if result.box is None:
        return Region.empty()
    if not isinstance(result.box, Box) or not all(isinstance(value, Real) for value in result.box):
        raise TrackerError(f"its box is {result.box!r}, not a Box of four numbers.")
    box = Box(*map(float, result.box))
    if not all(map(math.isfinite, box)) or min(box.width, box.height) < 0:
        raise TrackerError(f"its box has NaN, infinity or a negative size: {box}. Return Region.empty() if it is lost.")
    return Region(box if box.area else None)
