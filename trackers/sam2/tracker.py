"""SAM 2 as released, behind the tracker interface."""

from dataclasses import dataclass

import cv2
from scipy.special import expit

from figtrack.core.arrays import Array, Frame
from figtrack.core.region import Region
from figtrack.trackers.base import Tracker, parameter, visible_box
from figtrack.trackers.network import Precision
from figtrack.trackers.sam2.stream import CHECKPOINT, Stream, load_sam2


@dataclass(frozen=True)
class Sam2Parameters:
    checkpoint: str = parameter(CHECKPOINT, "a Hugging Face name or a local folder")
    precision: Precision = parameter("auto", "floating-point type; auto picks the faster on this hardware")


class Sam2(Tracker):
    """SAM 2 on whole frames: the modern reference."""

    Parameters = Sam2Parameters

    def start(self, frame: Frame, target: Region) -> Region:
        box = visible_box(target, frame.shape)
        self._stream = Stream(load_sam2(self.parameters.checkpoint, self.parameters.precision))
        logits = self._stream.prompt(frame, box if target.mask is None else target.mask)
        return _region(logits, frame) if target.mask is None else target

    def update(self, frame: Frame) -> Region:
        return _region(self._stream.follow(frame), frame)


def _region(logits: Array, frame: Frame) -> Region:
    logits = cv2.resize(logits, frame.shape[1::-1])
    return Region.from_mask(logits > 0, soft=expit(logits))
