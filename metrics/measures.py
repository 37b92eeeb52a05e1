"""The columns of the score table: what is measured in each frame.

A measure is of one of three kinds, by what it needs. Where the results lack a frame, its value is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from figtrack.core.arrays import Array, Mask, Shape
from figtrack.core.boxtrack import are_boxes
from figtrack.core.region import Region
from figtrack.core.rules import Rules


@dataclass(frozen=True, eq=False)
class BoxPairs:
    """One target's boxes through one episode, as rows x, y, w, h from 0, in running order."""

    predicted: Array
    true: Array
    hidden: Array  # the benchmark's own flag that the target cannot be seen
    shape: Shape | None  # of the frames, if they are on disk
    rules: Rules
    scale: float | None  # of the first box, where a protocol has changed it

    @property
    def present(self) -> Array:
        return np.asarray(are_boxes(self.true) & ~self.hidden)


@dataclass(frozen=True, eq=False)
class RegionPair:
    """One target's regions in one frame."""

    predicted: Region
    true: Region
    shape: Shape
    ignored: Mask | None


@dataclass(frozen=True)
class OfMasks:
    """A column that is measured where both the prediction and the truth have a mask."""

    name: str
    function: Callable[[Mask, Mask], float]


@dataclass(frozen=True)
class OfBoxes:
    """A column that is measured on a whole episode's boxes at once."""

    name: str
    function: Callable[[BoxPairs], Array]


@dataclass(frozen=True)
class OfRegions:
    """A column that is measured in every annotated frame, whatever its regions are."""

    name: str
    function: Callable[[RegionPair], float]


Measure = OfMasks | OfBoxes | OfRegions
