"""Keeping a clip's decoded frames and masks for its next run. Decoding takes longer than a quick tracker's step."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import psutil

from figtrack.core.arrays import Array, Frame
from figtrack.core.masks.reading import MaskReader
from figtrack.core.video import Frames
from figtrack.experiments.run.machine import all_cores

MOST_KEPT = 512 << 20  # bytes in each worker: about 580 frames of 640×480
SHARE_OF_FREE_MEMORY = 0.25  # that all workers together may fill


@dataclass
class Kept:
    """What has been decoded of one clip, as far as it fits in `room` bytes. Callers must not change the arrays."""

    room: float
    _arrays: dict[int | Path, Array] = field(default_factory=dict)  # frames by position, and label maps by file

    def frames(self, frames: Frames, indices: range) -> Iterator[Frame]:
        """Yield the frames at these positions, and decode only those that are not kept."""
        decoded = frames.read([index for index in indices if index not in self._arrays])
        for index in indices:
            yield self._arrays[index] if index in self._arrays else self._keep(index, next(decoded))

    def labels(self, reader: MaskReader, path: Path) -> Array:
        """Return a mask file's labels, and decode it only if it is not kept."""
        return self._arrays[path] if path in self._arrays else self._keep(path, reader.labels(path))

    def _keep(self, key: int | Path, array: Array) -> Array:
        if array.nbytes <= self.room:
            self._arrays[key] = array
            self.room -= array.nbytes
        return array


@dataclass(frozen=True)
class KeptMasks:
    """A reader of masks that looks first among those that are kept."""

    kept: Kept
    reader: MaskReader

    def labels(self, path: Path) -> Array:
        return self.kept.labels(self.reader, path)


@lru_cache(maxsize=1)
def kept_of(identity: Hashable) -> Kept:
    """Return what this process keeps of a clip, whose `identity` changes with its files. Only the latest is kept."""
    return Kept(min(MOST_KEPT, SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available / all_cores()))
