"""A video of the tracked region, which plays in a browser."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.region import Region
from figtrack.core.video import Frames

OVERLAY_SIDE = 960  # pixels: encoding's cost grows with the size, and tracking's does not
BITS_PER_PIXEL = 0.15
HIGHLIGHT = (230, 159, 0)
QUICKEST = {"deadline": "realtime", "cpu-used": "-8"}  # OpenCV's writer cannot set these, and takes 7 times as long


@contextmanager
def overlay_writer(path: Path, frames: Frames) -> Iterator[Callable[[Frame, Region], None]]:
    """Yields a function that adds a frame. Each is encoded while the next is tracked."""
    size = _overlay_size(frames.shape)
    with path.open("xb") as file, av.open(file, "w", format="webm") as video, ThreadPoolExecutor(1) as encoder:
        stream: Any = video.add_stream("libvpx", Fraction(frames.rate).limit_denominator(1001), options=QUICKEST)
        stream.width, stream.height = size
        stream.bit_rate = max(int(BITS_PER_PIXEL * size[0] * size[1] * frames.rate), 100_000)
        pending: Future[None] = encoder.submit(lambda: None)

        def encode(picture: Array) -> None:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))

        def add(frame: Frame, region: Region) -> None:
            nonlocal pending
            picture = _highlighted(frame, region)
            pending.result()
            pending = encoder.submit(encode, picture)

        try:
            yield add
        finally:
            pending.result()
            video.mux(stream.encode())


def _overlay_size(shape: tuple[int, ...]) -> tuple[int, int]:
    zoom = min(OVERLAY_SIDE / max(shape[:2]), 1)
    return max(round(shape[1] * zoom / 2), 1) * 2, max(round(shape[0] * zoom / 2), 1) * 2  # codecs want even sides


def _highlighted(frame: Frame, region: Region) -> Array:
    size = _overlay_size(frame.shape)
    picture = cv2.resize(frame, size)
    inside = cv2.resize(region.to_mask(frame.shape).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    if region.mask is not None:
        cv2.copyTo(cv2.transform(picture, np.c_[0.6 * np.eye(3), 0.4 * np.array(HIGHLIGHT)]), inside, picture)
    outlines = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(picture, outlines, -1, HIGHLIGHT, 2, cv2.LINE_AA)
