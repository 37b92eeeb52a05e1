"""The network, on square crops around the target."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame, Shape
from figtrack.core.region import Box, Region
from figtrack.trackers.common.belief import CERTAIN, Belief
from figtrack.trackers.common.boxes import at_least, surroundings
from figtrack.trackers.common.colour import colour_bins, histogram, likeness
from figtrack.trackers.common.window import Window
from figtrack.trackers.hybrid.carry import sharpened
from figtrack.trackers.hybrid.choice import Expectation, choose, confidence
from figtrack.trackers.hybrid.network import load_small
from figtrack.trackers.hybrid.parameters import HybridParameters
from figtrack.trackers.hybrid.steering import SteeredStream
from figtrack.trackers.sam2.stream import Stream

BINS = 6
FIRST_BIAS = 0.5  # added to the first logits: a part left out there is never followed
STRIDE = 4  # input pixels per logit


@dataclass(frozen=True)
class Sighting:
    """The outcome of a key frame, with the network's confidence in it from 0 to 1."""

    belief: Belief
    confidence: float


def segment_box(frame: Frame, box: Box, p: HybridParameters) -> Belief:
    """Find the first mask, from a larger input than later ones, since they all depend on it."""
    window = _square(surroundings(box, p.first_margin), frame.shape, p.first_input)
    stream = Stream(load_small(p.checkpoint, p.precision, p.first_input))
    return _belief(window, stream.prompt(window.crop(frame), window.box_from_frame(box)) + FIRST_BIAS)


class KeyFrames:
    """Finds the target from its memory of the first frame and of the latest key frames."""

    def __init__(self, frame: Frame, box: Box, first: Region, p: HybridParameters) -> None:
        self._p = p
        self._stream = SteeredStream(load_small(p.checkpoint, p.precision, p.size), recent=p.memory)
        window = self._window(box, frame.shape)
        image = window.crop(frame)
        self._stream.prompt(image, first.to_mask(frame.shape)[window.rows, window.columns])
        self._first_colours = self._latest_colours = _colours(image, window.coverage(first))

    def find(self, frame: Frame, near: Box, expected: Expectation, wary: bool, afresh: bool = False) -> Sighting:
        """Look for the target around a box, and remember it if it is there.

        Asked for a target that is not there, the network may offer anything, so a `wary` search checks its colours.
        A search `afresh` goes by the first frame alone, since the memory of a half-hidden target can blind the
        network, and it takes only a mask in which the network has full confidence.
        """
        sighting, colours = self._look(frame, near, expected, wary, afresh)
        if colours is None:
            self._stream.revoke()
        else:
            self._latest_colours = colours
        return sighting

    def glance(self, frame: Frame, afresh: bool) -> Sighting:
        """Search the whole frame warily. That is too coarse to be remembered."""
        sighting, _ = self._look(frame, Box(0, 0, *frame.shape[1::-1]), Expectation(), wary=True, afresh=afresh)
        self._stream.revoke()
        return sighting

    def _window(self, box: Box, shape: Shape) -> Window:
        """Choose the crop around a box. A small target gets room to move, since enlarging it adds no detail."""
        p = self._p
        least = min(p.context * min(shape[:2]), p.reach * max(box.width, box.height))
        return _square(at_least(surroundings(box, p.margin), least, least), shape, p.size)

    def _look(
        self, frame: Frame, near: Box, expected: Expectation, wary: bool, afresh: bool
    ) -> tuple[Sighting, Array | None]:
        """Return what the network sees and, if that is the target, its colours."""
        p, window = self._p, self._window(near, frame.shape)
        image, grid = window.crop(frame), replace(window, shape=(p.size // STRIDE, p.size // STRIDE))
        logits, quality = self._stream.steer(image, partial(choose, grid=grid, expected=expected, p=p), afresh)
        colours = _colours(image, logits > 0)
        known = np.array([self._first_colours, self._latest_colours])
        is_unlike = not colours.any() or (wary and likeness(known, colours).max() < p.least_likeness)
        if is_unlike or (afresh and quality < p.good):
            return Sighting(_belief(window, np.full_like(logits, -CERTAIN)), 0), None
        belief = _belief(window, logits)
        logits = belief.logits.clip(-CERTAIN, CERTAIN)
        if expected.carried:
            logits += p.inertia / p.interval * expected.carried.on(belief.window).logits
        edged = sharpened(logits, belief.window.crop(frame), p.sharpening)
        return Sighting(replace(belief, logits=edged), confidence(quality, p)), colours


def _colours(image: Frame, share: Array) -> Array:
    """Make the histogram of what a coarser map covers."""
    coarse = cv2.resize(image, share.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return histogram(colour_bins(np.asarray(coarse, np.uint8), BINS), share, BINS)


def _square(box: Box, frame_shape: Shape, size: int) -> Window:
    """The network was trained on stretched images, so no input is spent on keeping the aspect."""
    return Window(*box.slices(frame_shape), (size, size), frame_shape[:2])


def _belief(window: Window, logits: Array) -> Belief:
    """The network's grid is coarse, and its logits place an edge between two cells only before they are clipped."""
    logits = cv2.resize(logits, None, fx=3, fy=3)
    return Belief(replace(window, shape=logits.shape), logits)
