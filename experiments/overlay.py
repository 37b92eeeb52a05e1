"""A video of the tracked region, which plays in a browser."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.errors import InputError
from figtrack.core.region import Region
from figtrack.core.video import Frames

OVERLAY_SIDE = 960  # pixels: encoding takes longer than tracking, and grows with the size
BITS_PER_PIXEL = 0.15
HIGHLIGHT = (0, 159, 230)  # BGR


@contextmanager
def overlay_writer(path: Path, frames: Frames) -> Iterator[Callable[[Frame, Region], None]]:
    """Yields a function that adds a frame. Each is encoded while the next is tracked.

    VP8 in WebM is the quickest format that both OpenCV's wheels write and browsers play.
    """
    size, codec = _overlay_size(frames.shape), cv2.VideoWriter.fourcc(*"VP80")
    options = cv2.VIDEOWRITER_PROP_BITRATE, max(int(BITS_PER_PIXEL * size[0] * size[1] * frames.rate), 100_000)
    with _stderr_silenced():  # OpenCV says that the codec's tag is not supported, and then writes it well
        writer = cv2.VideoWriter(str(path.absolute()), cv2.CAP_FFMPEG, codec, frames.rate, size, options)
    if not writer.isOpened():
        raise InputError(f"OpenCV cannot write {path}. Check that opencv-contrib-python-headless is installed.")
    try:
        with ThreadPoolExecutor(1) as encoder:
            pending: Future[object] = encoder.submit(lambda: None)

            def add(frame: Frame, region: Region) -> None:
                nonlocal pending
                picture = _highlighted(frame, region)
                pending.result()
                pending = encoder.submit(writer.write, picture)

            yield add
    finally:
        writer.release()


def _overlay_size(shape: tuple[int, ...]) -> tuple[int, int]:
    zoom = min(OVERLAY_SIDE / max(shape[:2]), 1)
    return max(round(shape[1] * zoom / 2), 1) * 2, max(round(shape[0] * zoom / 2), 1) * 2  # codecs want even sides


@contextmanager
def _stderr_silenced() -> Iterator[None]:
    with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2)) as saved:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved.fileno(), 2)


def _highlighted(frame: Frame, region: Region) -> Array:
    size = _overlay_size(frame.shape)
    picture = cv2.cvtColor(cv2.resize(frame, size), cv2.COLOR_RGB2BGR)
    inside = cv2.resize(region.to_mask(frame.shape).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    if region.mask is not None:
        cv2.copyTo(cv2.transform(picture, np.c_[0.6 * np.eye(3), 0.4 * np.array(HIGHLIGHT)]), inside, picture)
    outlines = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(picture, outlines, -1, HIGHLIGHT, 2, cv2.LINE_AA)
