"""The tracker's loop."""

import math

from figtrack.core.arrays import Frame
from figtrack.core.region import Region
from figtrack.trackers.base import Tracker, visible_box
from figtrack.trackers.common.belief import Belief
from figtrack.trackers.common.cuts import CutDetector
from figtrack.trackers.common.window import Window, followed, with_margin
from figtrack.trackers.hybrid.carry import Carrier
from figtrack.trackers.hybrid.keyframes import KeyFrames, segment_box
from figtrack.trackers.hybrid.parameters import HybridParameters

USUAL_DISAGREEMENT = 0.06  # the mean on DAVIS train
LOST_MARGIN = 0.5  # around the last place, as a share of the target's size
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
        extent = region.box or box  # the network's mask may reach beyond the given box
        self._box, self._age, self._misses = followed(box, extent, shrinking=0), 0.0, 0
        self._belief = Belief.of(region, Window.over(extent.grown(4, 4), frame.shape, 4 * p.pixels))
        self._key_frames = KeyFrames(frame, self._box, region, p)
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
                self._search_nearby(frame)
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
            self._box = followed(self._box, box, self.parameters.shrinking)

    def _search_everywhere(self, frame: Frame) -> None:
        """In the whole frame, and then close up. Only the close-up may move the last place."""
        belief = self._key_frames.glance(frame)
        if box := belief.region.box:
            belief = self._key_frames.find(frame, box, wary=True)
            self._box = belief.region.box or self._box
        self._correct(frame, belief, jumped=True)

    def _search_nearby(self, frame: Frame) -> None:
        lost = self._misses > 0
        near = with_margin(self._box, LOST_MARGIN if lost else 0, 0)
        self._correct(frame, self._key_frames.find(frame, near, wary=lost), jumped=lost)

    def _correct(self, frame: Frame, belief: Belief, jumped: bool) -> None:
        """Make this a key frame, and the next one too if the crop missed a part of the target."""
        self._belief = belief
        self._age = math.inf if self.parameters.doubt and belief.is_cut_off() else 0.0
        self._carrier.restart(frame, jumped)
        box = belief.region.box
        self._misses = 0 if box else self._misses + 1
        if box:
            self._box = followed(self._box, box, shrinking=0)
