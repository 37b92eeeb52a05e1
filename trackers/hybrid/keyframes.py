"""The network, on square crops around the target."""

from dataclasses import replace

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame, Shape
from figtrack.core.region import Box, Region
from figtrack.trackers.common.belief import CERTAIN, Belief, surroundings
from figtrack.trackers.common.colour import colour_bins, histogram, likeness
from figtrack.trackers.common.window import Window
from figtrack.trackers.hybrid.network import load_small
from figtrack.trackers.hybrid.parameters import HybridParameters
from figtrack.trackers.sam2.stream import Stream

BINS = 6
FIRST_BIAS = 0.5  # added to the first logits: a part left out there is never followed


def segment_box(frame: Frame, box: Box, p: HybridParameters) -> Belief:
    """The first mask, from a larger input than later ones, since they all depend on it."""
    window = _square(box, frame.shape, p.first_margin, p.first_input)
    corner = window.from_frame(np.array([box.x, box.y]))
    stream = Stream(load_small(p.checkpoint, p.precision, p.first_input))
    logits = stream.prompt(window.crop(frame), Box(*corner, *(box.width, box.height) / window.step))
    return _belief(window, logits + FIRST_BIAS)


class _Revocable(Stream):
    """A stream whose latest image can be struck from its memory."""

    def follow(self, image: Frame) -> Array:
        self._memories = self._session.output_dict_per_obj[self._object]["non_cond_frame_outputs"]
        self._earlier = dict(self._memories)
        return super().follow(image)

    def revoke(self) -> None:
        self._memories.clear()
        self._memories.update({index + 1: memory for index, memory in self._earlier.items()})


class KeyFrames:
    """Finds the target from its memory of the first frame and of the latest key frame."""

    def __init__(self, frame: Frame, box: Box, first: Region, p: HybridParameters) -> None:
        self._p = p
        self._stream = _Revocable(load_small(p.checkpoint, p.precision, p.size), recent=1)
        window = _square(box, frame.shape, p.margin, p.size)
        image = window.crop(frame)
        self._stream.prompt(image, first.to_mask(frame.shape)[window.rows, window.columns])
        self._first_colours = self._latest_colours = _colours(image, window.coverage(first))

    def find(self, frame: Frame, near: Box, wary: bool) -> Belief:
        """Asked for a target that is not there, the network may offer anything; a `wary` search checks its colours."""
        belief, colours = self._look(frame, near, wary)
        if colours is None:
            self._stream.revoke()
        else:
            self._latest_colours = colours
        return belief

    def glance(self, frame: Frame) -> Belief:
        """A wary search of the whole frame, which is too coarse to be remembered."""
        belief, _ = self._look(frame, Box(0, 0, *frame.shape[1::-1]), wary=True)
        self._stream.revoke()
        return belief

    def _look(self, frame: Frame, near: Box, wary: bool) -> tuple[Belief, Array | None]:
        """The belief and, if the target is there, its colours."""
        window = _square(near, frame.shape, self._p.margin, self._p.size)
        image = window.crop(frame)
        logits = self._stream.follow(image)
        colours = _colours(image, logits > 0)
        known = np.array([self._first_colours, self._latest_colours])
        if not colours.any() or (wary and likeness(known, colours).max() < self._p.least_likeness):
            return _belief(window, np.full_like(logits, -CERTAIN)), None
        return _belief(window, logits), colours


def _colours(image: Frame, share: Array) -> Array:
    """The histogram of what a coarser map covers."""
    coarse = cv2.resize(image, share.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return histogram(colour_bins(np.asarray(coarse, np.uint8), BINS), share, BINS)


def _square(box: Box, frame_shape: Shape, margin: float, size: int) -> Window:
    """The network was trained on stretched images, so no input is spent on keeping the aspect."""
    return Window(*surroundings(box, margin).slices(frame_shape), (size, size), frame_shape[:2])


def _belief(window: Window, logits: Array) -> Belief:
    """The network's grid is coarse, and its logits place an edge between two cells only before they are clipped."""
    logits = cv2.resize(logits, None, fx=3, fy=3)
    return Belief(replace(window, shape=logits.shape), logits)
