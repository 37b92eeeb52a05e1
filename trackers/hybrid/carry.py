"""From one frame to the next without the network: the flow moves the mask, and colour corrects its edge."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.region import Box
from figtrack.trackers.common.belief import CERTAIN, Belief, surroundings
from figtrack.trackers.common.colour import colour_bins, histogram
from figtrack.trackers.common.flow import flow_window, optical_flow, pixel_grid, sampled
from figtrack.trackers.common.stages import stage
from figtrack.trackers.common.window import shifted
from figtrack.trackers.hybrid.parameters import HybridParameters

MARGIN = 0.12  # as a share of the target's size
BINS = 16
UNSEEN = 1e-4  # the share of a colour that a histogram lacks
MOST_EVIDENCE = 2.0  # of one pixel's colour, as a logit
ALREADY_COUNTED = 0.8  # of the evidence in the frame before
GUIDE_VARIANCE = 25.0  # of colour levels: weaker edges are noise


class Carrier:
    """Carries a key frame's belief through the frames after it."""

    def __init__(self, frame: Frame, p: HybridParameters) -> None:
        self._p = p
        self._previous = frame.copy()
        self._velocity = np.zeros(2)
        self._odds: Array | None = None

    def restart(self, frame: Frame, jumped: bool) -> None:
        """This is a key frame, whose colours count from now on. After a jump, the earlier motion says nothing."""
        self._previous, self._odds = frame.copy(), None
        if jumped:
            self._velocity = np.zeros(2)

    def carry(self, belief: Belief, box: Box, frame: Frame) -> tuple[Belief, float]:
        """The belief in the next frame, and the share of the mask on which flow and colour disagree."""
        p = self._p
        with stage("flow"):
            window = flow_window(surroundings(box, MARGIN), frame.shape, p.pixels)
            ahead = shifted(window, self._velocity)
            logits, before, now = belief.on(window).logits, window.crop(self._previous), ahead.crop(frame)
            backwards = optical_flow(now, before)
            sources = backwards + pixel_grid(window.shape)
            moved = sampled(logits, sources)
            slip = np.array(cv2.mean(backwards, (moved > 0).view(np.uint8))[:2])
            self._velocity = ahead.origin - window.origin - slip * window.step
            self._previous = frame.copy()
        with stage("colour"):
            cells = colour_bins(before, BINS)
            if self._odds is None:
                self._odds = colour_odds(cells, logits > 0)
            news = self._odds[colour_bins(now, BINS)] - ALREADY_COUNTED * sampled(self._odds[cells], sources)
            corrected = moved + p.colour * cv2.GaussianBlur(news, (0, 0), 1)
        if p.sharpening:
            with stage("sharpening"):
                corrected = cv2.ximgproc.guidedFilter(now, corrected, p.sharpening, GUIDE_VARIANCE)
        return Belief(ahead, corrected.clip(-CERTAIN, CERTAIN)), _disagreement(moved > 0, corrected > 0)


def colour_odds(cells: Array, figure: Array) -> Array:
    """The log odds that a pixel in each histogram cell is the target's."""
    inside, outside = (histogram(cells, part, BINS) + UNSEEN for part in (figure, ~figure))
    return np.asarray(np.log(inside / outside).clip(-MOST_EVIDENCE, MOST_EVIDENCE), np.float32)


def _disagreement(first: Array, second: Array) -> float:
    return int(np.count_nonzero(first ^ second)) / max(int(np.count_nonzero(first | second)), 1)
