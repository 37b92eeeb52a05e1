"""The tracker's loop."""

import math
from dataclasses import replace

from figtrack.core.arrays import Frame
from figtrack.core.region import Box, Region
from figtrack.trackers.base import Tracker, visible_box
from figtrack.trackers.common.belief import Belief
from figtrack.trackers.common.boxes import agreement, around, followed, with_margin
from figtrack.trackers.common.cuts import CutDetector
from figtrack.trackers.common.window import Window
from figtrack.trackers.hybrid.carry import Carrier
from figtrack.trackers.hybrid.choice import Expectation
from figtrack.trackers.hybrid.keyframes import KeyFrames, Sighting, segment_box
from figtrack.trackers.hybrid.parameters import HybridParameters
from figtrack.trackers.hybrid.scout import Lead, Scout

USUAL_DISAGREEMENT = 0.06  # the mean on DAVIS train
LOST_MARGIN = 0.5  # around the last place, as a share of the target's size
SLIP_MARGIN = 0.3  # around the places before and after a failure of the flow
LEAST_AGEING = 0.25  # so that a still scene gets key frames too
SAME_PLACE = 0.5  # the overlap from which two boxes need no crop that holds both


class Hybrid(Tracker):
    """SAM 2 on a crop of each key frame, with optical flow and colour between them, and a template beside both."""

    Parameters = HybridParameters
    parameters: HybridParameters

    def start(self, frame: Frame, target: Region) -> Region:
        p, box = self.parameters, visible_box(target, frame.shape)
        region = target if target.mask is not None else segment_box(frame, box, p).soft_region
        if region.box is None:  # the network sees nothing there, but tracking needs a figure
            region = Region.from_mask(target.to_mask(frame.shape))
        extent = region.box or box  # the network's mask may reach beyond the given box
        self._box, self._age, self._haste, self._misses = followed(box, extent, shrinking=0), 0.0, 0.0, 0
        self._belief = Belief.of(region, Window.over(extent.grown(4, 4), frame.shape, 4 * p.pixels))
        self._key_frames = KeyFrames(frame, self._box, region, p)
        self._carrier, self._scout, self._cuts = Carrier(frame, p), Scout(frame, box, p), CutDetector(frame)
        if region.soft is None:
            return replace(region, soft=region.to_mask(frame.shape).astype("float32"))
        return region

    def update(self, frame: Frame) -> Region:
        lead = self._scout.look(frame)
        sighting: Sighting | None
        if self._cuts.is_cut(frame):
            lead, sighting = None, self._search_everywhere(frame, afresh=False)
        else:
            slipped_from = self._carry(frame, lead)
            sighting = self._search(frame, lead, slipped_from) if self._age >= self.parameters.interval else None
        self._scout.settle(frame, lead, self._belief.region.box, sighting.confidence if sighting else None)
        return self._belief.soft_region

    def _carry(self, frame: Frame, lead: Lead | None) -> Box | None:
        """Move the belief on. It ages faster where flow and colour disagree, and at once if nothing is left of it.

        If the flow has failed, as it does in a leap, a key frame is due too, and the place before is returned.
        """
        if (box := self._belief.region.box) is None:
            self._age += math.inf if self._misses <= self.parameters.retries else 1
            return None
        p, before = self.parameters, self._box
        carried = self._carrier.carry(self._belief, box, frame, lead.shift if lead else None)
        self._belief, box, slipped = carried.belief, carried.belief.region.box, carried.mismatch > p.slip
        self._age += self._haste + max((carried.disagreement / USUAL_DISAGREEMENT) ** p.doubt, LEAST_AGEING)
        if box is None or slipped:
            self._age = math.inf
        if box is not None:
            self._box = followed(before, box, p.shrinking)
        return before if slipped else None

    def _search(self, frame: Frame, lead: Lead | None, slipped_from: Box | None) -> Sighting:
        """Run the network. Once a lost target's retries are spent, the whole frame and the last place take turns."""
        lost = self._misses > 0
        if self._misses % 2 and not lead and self._misses > self.parameters.retries:
            return self._search_everywhere(frame, afresh=self._misses % 4 == 3)  # every other time
        near = with_margin(self._box, LOST_MARGIN if lost else 0, 0)
        carried = self._belief if self._belief.region.box else None
        if lead and carried is None:
            near = followed(self._box, lead.box, shrinking=0)
        elif lead and 0 < agreement(lead.box, near) < SAME_PLACE:
            near = around(near, lead.box)
        if slipped_from:
            near = with_margin(around(near, slipped_from), SLIP_MARGIN, 0)
        expected = Expectation(carried, lead.box if lead else None)
        sighting = self._key_frames.find(frame, near, expected, wary=lost and not lead)
        return self._correct(frame, sighting, jumped=lost)

    def _search_everywhere(self, frame: Frame, afresh: bool) -> Sighting:
        """Look in the whole frame, and then close up. Only the close-up may move the last place."""
        sighting = self._key_frames.glance(frame, afresh)
        if box := sighting.belief.region.box:
            sighting = self._key_frames.find(frame, box, Expectation(), wary=True, afresh=afresh)
            self._box = sighting.belief.region.box or self._box
        return self._correct(frame, sighting, jumped=True)

    def _correct(self, frame: Frame, sighting: Sighting, jumped: bool) -> Sighting:
        """Make this a key frame, and the next one too if the crop missed a part of the target."""
        self._belief, self._haste = sighting.belief, self.parameters.haste * (1 - sighting.confidence)
        self._age = math.inf if self.parameters.doubt and self._belief.is_cut_off() else 0.0
        self._carrier.restart(frame, jumped)
        box = self._belief.region.box
        self._misses = 0 if box else self._misses + 1
        if box:
            self._box = followed(self._box, box, shrinking=0)
        return sighting
