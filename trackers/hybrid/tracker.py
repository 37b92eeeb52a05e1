"""The tracker's loop."""

import math

import numpy as np

from figtrack.core.arrays import Frame
from figtrack.core.region import Box, Region
from figtrack.trackers.base import Tracker, visible_box
from figtrack.trackers.cuts import CutDetector
from figtrack.trackers.hybrid.belief import Belief
from figtrack.trackers.hybrid.carry import Carrier
from figtrack.trackers.hybrid.keyframes import KeyFrames, segment_box
from figtrack.trackers.hybrid.parameters import HybridParameters
from figtrack.trackers.window import Window, with_margin

USUAL_DISAGREEMENT = 0.06  # the mean on DAVIS train
LEAST_AGEING = 0.25  # so that a still scene gets key frames too


class Hybrid(Tracker):
    """SAM 2 on a crop of each key frame, with optical flow and colour between them."""

    Parameters = HybridParameters
    parameters: HybridParameters

    def start(self, frame: Frame, target: Region) -> Region:
        p, box = self.parameters, visible_box(target, frame.shape)
        region = target if target.mask is not None else segment_box(frame, box, p).region
        if region.box is None:  # the network sees nothing there, but tracking needs a figure
            region = Region.from_mask(target.to_mask(frame.shape))
        self._box, self._age, self._misses = box, 0.0, 0
        self._belief = Belief.of(region, Window.over(box.grown(4, 4), frame.shape, 4 * p.pixels))
        self._key_frames = KeyFrames(frame, box, region, p)
        self._carrier, self._cuts = Carrier(frame, p), CutDetector(frame)
        return region

    def update(self, frame: Frame) -> Region:
        if self._cuts.is_cut(frame):
            self._search_everywhere(frame)
            return self._belief.region
        self._carry(frame)
        if self._age >= self.parameters.interval:
            if self._misses % 2:  # the whole frame and the last place take turns: a small target shows only close up
                self._search_everywhere(frame)
            else:
                self._correct(frame, with_margin(self._box, 0.5 if self._misses else 0, 0), wary=self._misses > 0)
        return self._belief.region

    def _carry(self, frame: Frame) -> None:
        """Move the belief on. It ages faster where flow and colour disagree, and at once if nothing is left of it."""
        if (box := self._belief.region.box) is None:
            self._age += 1
            return
        self._belief, disagreement = self._carrier.carry(self._belief, box, frame)
        self._age += max((disagreement / USUAL_DISAGREEMENT) ** self.parameters.doubt, LEAST_AGEING)
        if (box := self._belief.region.box) is None:
            self._age = math.inf
        else:
            self._move_to(box, self.parameters.shrinking)

    def _correct(self, frame: Frame, near: Box, wary: bool) -> None:
        """Make this a key frame."""
        self._belief, self._age = self._key_frames.find(frame, near, wary), 0.0
        self._carrier.restart(frame)
        box = self._belief.region.box
        self._misses = 0 if box else self._misses + 1
        if box:
            self._move_to(box, 0)

    def _search_everywhere(self, frame: Frame) -> None:
        """In the whole frame, and then close up."""
        self._correct(frame, Box(0, 0, *frame.shape[1::-1]), wary=True)
        if not self._misses:
            self._correct(frame, self._box, wary=True)

    def _move_to(self, box: Box, shrinking: float) -> None:
        """The box to search follows the target, but shrinks slowly, since what is hidden now may show again."""
        spare = np.maximum((1 - shrinking) * np.array([self._box.width, self._box.height]) - (box.width, box.height), 0)
        self._box = box.grown(*spare / 2)
