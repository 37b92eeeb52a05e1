"""From one frame to the next without the network: the flow moves the mask, and colour corrects its edge."""

from dataclasses import dataclass

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame, Mask
from figtrack.core.region import Box
from figtrack.trackers.common.belief import CERTAIN, Belief, disagreement, unsupported
from figtrack.trackers.common.boxes import at_least, surroundings
from figtrack.trackers.common.colour import colour_bins, histogram
from figtrack.trackers.common.flow import flow_window, optical_flow, pixel_grid, sampled
from figtrack.trackers.common.stages import stage
from figtrack.trackers.common.window import Window, shifted
from figtrack.trackers.hybrid.parameters import HybridParameters

MARGIN = 0.12  # as a share of the target's size
ROOM, ROOM_IN_SIZES = 120, 3  # a small target's window is as many pixels or target sizes wide, whichever is less
FLOW_REACH = 2  # working pixels that the flow surely makes up for
CLEARLY_BETTER = 0.9
LEAST_SUPPORT = 0.1  # share of a part that the moved mask must cover
BINS = 16
UNSEEN = 1e-4  # the share of a colour that a histogram lacks
MOST_EVIDENCE = 2.0  # of one pixel's colour, as a logit
ALREADY_COUNTED = 0.8  # of the evidence in the frame before
GUIDE_VARIANCE = 25.0  # of colour levels: weaker edges are noise


@dataclass(frozen=True)
class Carried:
    """A belief that was moved to the next frame, with two signs of error."""

    belief: Belief
    disagreement: float  # share of the mask on which flow and colour disagree
    mismatch: float  # colour levels by which its pixels differ from those that the flow says they came from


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

    def carry(self, belief: Belief, box: Box, frame: Frame, hint: Array | None) -> Carried:
        """Move a belief to the next frame. `hint` is another guess at the target's (x, y) step than its velocity."""
        p = self._p
        with stage("flow"):
            least = min(ROOM, ROOM_IN_SIZES * max(box.width, box.height))
            window = flow_window(at_least(surroundings(box, MARGIN), least, least), frame.shape, p.pixels)
            logits, before = belief.on(window).logits, window.crop(self._previous)
            ahead, now = self._ahead(window, before, logits > 0, frame, hint)
            backwards = optical_flow(now, before)
            sources = backwards + pixel_grid(window.shape)
            moved = sampled(logits, sources)
            lag = np.array(cv2.mean(backwards, (moved > 0).view(np.uint8))[:2])
            self._velocity = ahead.origin - window.origin - lag * window.step
            self._previous = frame.copy()
            mismatch = _mismatch(sampled(before, sources), now, moved > 0)
        with stage("colour"):
            cells = colour_bins(before, BINS)
            if self._odds is None:
                self._odds = colour_odds(cells, logits > 0)
            news = self._odds[colour_bins(now, BINS)] - ALREADY_COUNTED * sampled(self._odds[cells], sources)
            corrected = moved + p.colour * cv2.GaussianBlur(news, (0, 0), 1)
        corrected = sharpened(corrected, now, p.sharpening)
        corrected[unsupported(corrected > 0, moved > 0, LEAST_SUPPORT)] *= -1  # colour alone has raised these parts
        belief = Belief(ahead, corrected.clip(-CERTAIN, CERTAIN))
        return Carried(belief, disagreement(moved > 0, corrected > 0), mismatch)

    def _ahead(
        self, window: Window, before: Frame, figure: Mask, frame: Frame, hint: Array | None
    ) -> tuple[Window, Frame]:
        """Move the window at the target's velocity, or by the hint if that fits clearly better, and crop the frame."""
        ahead = shifted(window, self._velocity)
        now = ahead.crop(frame)
        if hint is not None and np.abs((hint - self._velocity) / window.step).max() > FLOW_REACH:
            hinted = shifted(window, hint)
            other = hinted.crop(frame)
            if _mismatch(before, other, figure) < CLEARLY_BETTER * _mismatch(before, now, figure):
                return hinted, other
        return ahead, now


@stage("sharpening")
def sharpened(logits: Array, image: Frame, radius: int) -> Array:
    """Move the logits' edges to the image's, by a guided filter (He et al., 2010). A radius of 0 leaves them."""
    return cv2.ximgproc.guidedFilter(image, logits, radius, GUIDE_VARIANCE) if radius else logits


def colour_odds(cells: Array, figure: Array) -> Array:
    """The log odds that a pixel in each histogram cell is the target's."""
    inside, outside = (histogram(cells, part, BINS) + UNSEEN for part in (figure, ~figure))
    return np.asarray(np.log(inside / outside).clip(-MOST_EVIDENCE, MOST_EVIDENCE), np.float32)


def _mismatch(before: Frame, now: Frame, figure: Mask) -> float:
    """Measure by how many colour levels the figure's pixels differ between two crops, on average."""
    return float(np.mean(cv2.mean(cv2.absdiff(before, now), figure.view(np.uint8))[:3]))
