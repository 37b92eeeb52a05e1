"""SAM 2 as released, behind the tracker interface."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
from scipy.special import expit

from figtrack.core.arrays import Array, Frame
from figtrack.core.region import Region
from figtrack.trackers.base import MultiTracker, parameter, visible_box
from figtrack.trackers.common.network import Precision
from figtrack.trackers.sam2.stream import CHECKPOINT, Stream, load_sam2


@dataclass(frozen=True)
class Sam2Parameters:
    checkpoint: str = parameter(CHECKPOINT, "a Hugging Face name or a local folder")
    precision: Precision = parameter("auto", "floating-point type; auto picks the faster on this hardware")


class Sam2(MultiTracker):
    """SAM 2 on whole frames: the modern reference. It encodes each frame once, for all objects."""

    Parameters = Sam2Parameters

    def __init__(self, parameters: Sam2Parameters | None = None) -> None:
        super().__init__(parameters)
        self._streams: dict[int, Stream] = {}
        self._index = 0

    def step(self, frame: Frame, given: Mapping[int, Region]) -> Mapping[int, Region]:
        regions = {key: _region(one.follow(frame), frame) for key, one in self._streams.items() if key not in given}
        regions |= {key: self._begin(key, frame, target) for key, target in given.items()}
        self._index += 1
        return regions

    def _begin(self, key: int, frame: Frame, target: Region) -> Region:
        """Start on an object. A corrected one starts anew, since its memory is of the mistake."""
        box = visible_box(target, frame.shape)
        model = load_sam2(self.parameters.checkpoint, self.parameters.precision)
        self._streams[key] = Stream(model, beside=next(iter(self._streams.values()), None), index=self._index)
        logits = self._streams[key].prompt(frame, box if target.mask is None else target.mask)
        return _region(logits, frame) if target.mask is None else target


def _region(logits: Array, frame: Frame) -> Region:
    logits = cv2.resize(logits, frame.shape[1::-1])
    return Region.from_mask(logits > 0, soft=expit(logits))
