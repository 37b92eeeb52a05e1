"""The floor that any tracker should beat."""

from figtrack.core.arrays import Frame
from figtrack.core.region import Region
from figtrack.trackers.base import Tracker


class Static(Tracker):
    """Repeats the first region."""

    def start(self, frame: Frame, target: Region) -> Region:
        self._region = target
        return target

    def update(self, frame: Frame) -> Region:
        return self._region
