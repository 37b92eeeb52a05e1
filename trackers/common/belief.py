"""A mask with sub-pixel edges, which can be moved and added to."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.region import Box, Region
from figtrack.trackers.common.window import Window

CERTAIN = 6.0  # the largest logit kept, so that evidence can still move an edge
LEAST_MARGIN = 6  # pixels
TOUCHING = 0.02  # of a side's length


def surroundings(box: Box, margin: float) -> Box:
    """A box with a margin on each side, as a share of its size. A thin box gets more across than along."""
    side = math.sqrt(box.area)
    return box.grown(*(max(margin * math.sqrt(length * side), LEAST_MARGIN) for length in (box.width, box.height)))


@dataclass(frozen=True)
class Belief:
    """The target's logit at each working pixel of a window."""

    window: Window
    logits: Array

    @classmethod
    def of(cls, region: Region, window: Window) -> "Belief":
        return cls(window, CERTAIN * (2 * window.coverage(region) - 1))

    def on(self, window: Window) -> "Belief":
        """The same belief in another window. Beyond this one, its border continues."""
        scale = window.step / self.window.step
        shift = self.window.from_frame(window.to_frame(np.full(2, 0.5))) - 0.5
        logits = cv2.warpAffine(
            self.logits,
            np.column_stack([np.diag(scale), shift]),
            window.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return Belief(window, logits.clip(-CERTAIN, CERTAIN))

    def is_cut_off(self) -> bool:
        """Whether the target runs out of the window on a side where the frame goes on."""
        return any(bool(np.mean(side > 0) > TOUCHING) for side in self.window.inner_sides(self.logits))

    @cached_property
    def region(self) -> Region:
        return self.window.paste(0.5 + self.logits.clip(-CERTAIN, CERTAIN) / (2 * CERTAIN))
