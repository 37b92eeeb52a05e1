"""Detecting camera cuts."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.trackers.common.stages import stage

THUMBNAIL = (64, 48)
LEAST_CHANGE = 0.5  # as a share of the difference between unrelated images of the same contrast
LEAST_SURPRISE = 2.0  # times the recent change


class CutDetector:
    """A cut is a sudden large change that no shift of the picture, and no change of exposure, explains."""

    def __init__(self, frame: Frame) -> None:
        self._previous = _thumbnail(frame)
        self._usual = LEAST_CHANGE / LEAST_SURPRISE

    @stage("cuts")
    def is_cut(self, frame: Frame) -> bool:
        previous, self._previous = self._previous, _thumbnail(frame)
        change = _difference(previous, self._previous)
        if change > LEAST_CHANGE / LEAST_SURPRISE:
            change = min(change, *_shifted_differences(previous, self._previous))
        if change > max(LEAST_CHANGE, LEAST_SURPRISE * self._usual):
            self._usual = change / LEAST_SURPRISE
            return True
        self._usual += 0.5 * (change - self._usual)
        return False


def _thumbnail(frame: Frame) -> Array:
    sampled = cv2.resize(frame, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(sampled, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)


def _difference(first: Array, second: Array) -> float:
    """About 0 for the same picture and 1 for unrelated ones."""
    first, second = (image - np.array(cv2.mean(image)[:3], np.float32) for image in (first, second))
    contrast = np.hypot(np.abs(first).mean(), np.abs(second).mean())
    return float(np.abs(first - second).mean() / (contrast + 2))


def _shifted_differences(previous: Array, current: Array) -> list[float]:
    """The differences where the pictures overlap, under the shift that best matches each of five parts."""
    width, height = THUMBNAIL
    found = []
    for across, down in ((1, 1), (0, 0), (2, 0), (0, 2), (2, 2)):
        left, top = across * width // 4, down * height // 4
        part = current[top : top + height // 2, left : left + width // 2]
        x, y = cv2.minMaxLoc(cv2.matchTemplate(previous, part, cv2.TM_CCOEFF_NORMED))[3]
        x, y = x - left, y - top
        before = previous[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)]
        after = current[max(-y, 0) : height + min(-y, 0), max(-x, 0) : width + min(-x, 0)]
        found.append(_difference(before, after))
    return found
