"""The tracker interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

from figtrack.core.arrays import Frame, Shape
from figtrack.core.errors import InputError
from figtrack.core.region import Box, Region

Value = TypeVar("Value")


def parameter(default: Value, description: str, **limits: float) -> Value:
    """A field of a tracker's `Parameters`. The limits are `gt`, `ge`, `lt` and `le`."""
    return field(default=default, metadata={"description": description, **limits})


@dataclass(frozen=True)
class NoParameters:
    """For a tracker with nothing to set."""


class Tracker(ABC):
    """Follows one target through frames that are RGB uint8 arrays of shape (H, W, 3).

    A tracker with settings names a frozen dataclass as `Parameters`, and finds an instance in `self.parameters`.
    """

    output: ClassVar[Literal["mask", "box"]] = "mask"
    Parameters: ClassVar[type[Any]] = NoParameters

    def __init__(self, parameters: Any = None) -> None:
        self.parameters = self.Parameters() if parameters is None else parameters

    @abstractmethod
    def start(self, frame: Frame, target: Region) -> Region:
        """Forget any earlier target, and return this one's region in the first frame."""

    @abstractmethod
    def update(self, frame: Frame) -> Region:
        """Return the target's region in the next frame."""


def visible_box(target: Region, shape: Shape) -> Box:
    """The part of a first region's box that lies in the frame. Refuses a target that cannot be followed."""
    size = f"{shape[1]}×{shape[0]}"
    if len(shape) != 3 or shape[2] != 3:
        raise InputError(f"A frame has the shape (height, width, 3), not {shape}. Convert it to RGB.")
    if target.mask is not None and target.mask.shape != shape[:2]:
        height, width = target.mask.shape
        raise InputError(f"The mask is {width}×{height} but the frame is {size}. Give them one size.")
    if target.box is None:
        raise InputError("The first region is empty. Mark the target with a box or a mask.")
    box = target.box.clipped(shape)
    if box is None:
        numbers = ",".join(f"{value:g}" for value in target.box)
        raise InputError(f"The box {numbers} covers no part of the {size} frame. Give it as X,Y,W,H in pixels.")
    return box
