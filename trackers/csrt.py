"""OpenCV's CSRT (Lukežič et al., 2017): the baseline for boxes and for speed."""

import cv2

from figtrack.core.arrays import Frame
from figtrack.core.errors import InputError
from figtrack.core.region import Box, Region
from figtrack.trackers.base import Tracker, visible_box

LEAST_SIDE = 6  # pixels: OpenCV asserts on thinner boxes


class Csrt(Tracker):
    """OpenCV's correlation filter with channel and spatial reliability."""

    output = "box"

    def start(self, frame: Frame, target: Region) -> Region:
        box = visible_box(target, frame.shape)
        padded = box.grown(max(LEAST_SIDE - box.width, 0) / 2, max(LEAST_SIDE - box.height, 0) / 2)
        if not hasattr(cv2, "TrackerCSRT"):
            raise InputError(
                "another OpenCV package has overwritten the one with CSRT. "
                "Run: pip install --force-reinstall --no-deps opencv-contrib-python-headless"
            )
        self._tracker = cv2.TrackerCSRT.create()
        self._tracker.init(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR), [round(value) for value in padded])
        return Region.from_box(box)

    def update(self, frame: Frame) -> Region:
        found, box = self._tracker.update(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        return Region.from_box(Box(*box)) if found else Region.empty()
