"""The hybrid's parameters. The defaults were chosen on the DAVIS train split and the tuning clips."""

import math
from dataclasses import dataclass
from typing import Literal

from figtrack.trackers.base import parameter
from figtrack.trackers.common.network import Precision
from figtrack.trackers.sam2.stream import CHECKPOINT

HybridPrecision = Literal[Precision, "int8"]

SIZE_STEP = 64


@dataclass(frozen=True)
class HybridParameters:
    checkpoint: str = parameter(CHECKPOINT, "a Hugging Face name or a local folder")
    precision: HybridPrecision = parameter("auto", "the network's arithmetic; auto picks the fastest on this hardware")

    interval: float = parameter(1.8, "typical frames between key frames: more is faster and less exact", ge=1)
    size: int = parameter(320, "the side of the network's input on key frames", ge=128, le=1024)
    first_size: int | None = parameter(None, "the same for the first mask; unset, it follows interval", ge=128, le=1024)
    first_margin: float = parameter(0.07, "around the first box, as a share of its size", ge=0)
    margin: float = parameter(0.18, "around the target on key frames, as a share of its size", ge=0)
    context: float = parameter(0.4, "a key frame's crop spans this share of the frame's shorter side", ge=0, le=1)
    reach: float = parameter(5, "or this many target sizes, if that is less", ge=0)
    shrinking: float = parameter(0.05, "the most that the searched box shrinks in a frame", ge=0, le=1)
    memory: int = parameter(1, "key frames that the network remembers beside the first frame", ge=1, le=6)

    pixels: int = parameter(20_000, "working pixels between key frames", ge=1000, le=1_000_000)
    colour: float = parameter(2.0, "the weight of a change in colour under the moved mask", ge=0)
    sharpening: int = parameter(2, "the guided filter's radius, in working pixels", ge=0, le=16)
    doubt: float = parameter(0.5, "how far signs of error hasten a key frame; at 0, only a failure does", ge=0, le=1)
    slip: float = parameter(25, "colour levels of mismatch under the moved mask at which the flow has failed", gt=0)
    haste: float = parameter(1.0, "extra frames that each frame counts for after a key frame without confidence", ge=0)

    sure: float = parameter(0.6, "the template leads when its match is above this share of its usual value", ge=0)
    pull: float = parameter(0.16, "share of the way per frame that a confident mask moves the template", ge=0, le=1)
    continuity: float = parameter(0.5, "weight of a mask's agreement with the carried one and the template's box", ge=0)
    poor: float = parameter(0.5, "the predicted overlap at which the network has no confidence in a mask")
    good: float = parameter(0.8, "the predicted overlap at which it has full confidence")
    fence: float = parameter(1.0, "how firmly a mask without confidence is held to the template's box", ge=0)
    strays: bool = parameter(True, "drop a mask's parts that lie away from the expected place")
    inertia: float = parameter(0.55, "weight of the carried logits beside the network's, times the interval", ge=0)

    retries: int = parameter(2, "key frames that follow at once, in the same place, after a miss", ge=0)
    least_likeness: float = parameter(0.4, "of its colours, for a lost target to count as found", ge=0, le=1)

    @property
    def first_input(self) -> int:
        """The fewer key frames there are, the less the first mask may cost: 896 at an interval of 1.8, and 640 at 6."""
        return self.first_size or max(SIZE_STEP * round(16 / math.pow(self.interval, 0.27)), self.size)

    def __post_init__(self) -> None:
        if self.size % SIZE_STEP or self.first_input % SIZE_STEP:
            raise ValueError(f"size and first_size must be multiples of {SIZE_STEP}.")
        if self.good <= self.poor:
            raise ValueError("good must be above poor.")
