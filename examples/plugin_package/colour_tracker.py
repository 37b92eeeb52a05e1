"""A tracker with parameters, in a package: pip install ./examples/plugin_package; figtrack eval --trackers colour"""

from dataclasses import dataclass

import numpy as np

from figtrack import Region, Tracker, parameter


class ColourTracker(Tracker):
    """Keeps the nearby pixels whose colour was mostly the target's in the first frame."""

    @dataclass(frozen=True)
    class Parameters:
        bins: int = parameter(8, "histogram bins per RGB channel", ge=1, le=64)
        reach: float = parameter(12.0, "pixels that the target may move in a frame", gt=0)

    def start(self, frame, target):
        cells, size = self.cells(frame), self.parameters.bins**3
        inside = np.bincount(cells[target.to_mask(frame.shape)], minlength=size)
        self.is_target = 2 * inside > np.bincount(cells.ravel(), minlength=size)
        self.box = target.box
        return self.update(frame)

    def update(self, frame):
        nearby = Region.from_box(self.box.grown(self.parameters.reach, self.parameters.reach))
        region = Region.from_mask(self.is_target[self.cells(frame)] & nearby.to_mask(frame.shape))
        self.box = region.box or self.box
        return region

    def cells(self, frame):
        bins = self.parameters.bins
        return (frame.astype(int) * bins // 256) @ (bins * bins, bins, 1)
