"""The hybrid's parameters. The defaults were chosen on the DAVIS train split."""

import math
from dataclasses import dataclass

from figtrack.trackers.base import parameter
from figtrack.trackers.sam2.tracker import Sam2Parameters

SIZE_STEP = 64


@dataclass(frozen=True)
class HybridParameters(Sam2Parameters):
    interval: float = parameter(1.8, "typical frames between key frames: more is faster and less exact", ge=1)
    size: int = parameter(320, "the side of the network's input on key frames", ge=128, le=1024)
    first_size: int | None = parameter(None, "the same for the first mask; unset, it follows interval", ge=128, le=1024)
    margin: float = parameter(0.18, "around the target on key frames, as a share of its size", ge=0)
    first_margin: float = parameter(0.07, "the same for the first mask", ge=0)
    least_likeness: float = parameter(0.4, "of its colours, for a lost target to count as found", ge=0, le=1)
    shrinking: float = parameter(0.05, "the most that the searched box shrinks in a frame", ge=0, le=1)
    pixels: int = parameter(20_000, "working pixels between key frames", ge=1000, le=1_000_000)
    colour: float = parameter(2.0, "the weight of a change in colour under the moved mask", ge=0)
    sharpening: int = parameter(2, "the guided filter's radius, in working pixels", ge=0, le=16)
    doubt: float = parameter(0.5, "how far signs of error hasten a key frame; at 0, only a loss does", ge=0, le=1)

    @property
    def first_input(self) -> int:
        """The fewer key frames there are, the less the first mask may cost: 896 at an interval of 1.8, and 640 at 6."""
        return self.first_size or max(SIZE_STEP * round(16 / math.pow(self.interval, 0.27)), self.size)

    def __post_init__(self) -> None:
        if self.size % SIZE_STEP or self.first_input % SIZE_STEP:
            raise ValueError(f"size and first_size must be multiples of {SIZE_STEP}.")
