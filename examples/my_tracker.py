"""A tracker in one file: figtrack eval --trackers examples/my_tracker.py:TemplateTracker"""

import cv2

from figtrack import Box, Region, Tracker


class TemplateTracker(Tracker):
    output = "box"

    def start(self, frame, target):
        self.template = frame[target.box.slices(frame.shape)]
        return target

    def update(self, frame):
        x, y = cv2.minMaxLoc(cv2.matchTemplate(frame, self.template, cv2.TM_SQDIFF))[2]
        return Region.from_box(Box(x, y, self.template.shape[1], self.template.shape[0]))
