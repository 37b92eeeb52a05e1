"""Saving masks as the benchmarks' scorers read them."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from figtrack.core.arrays import Array, Mask

# The PASCAL VOC palette. Bits 0, 3, 6 of a label go to the top of red; 1, 4, 7 to green; 2, 5 to blue.
PALETTE = bytes(
    sum((label >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
    for label in range(256)
    for channel in range(3)
)


def write_grey(path: Path, levels: Array) -> None:
    """Save 8-bit levels as a PNG. Without a filter, a mask's long runs are quicker to write and to read."""
    path.write_bytes(cv2.imencode(".png", levels, (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE))[1].data)


def write_mask(path: Path, mask: Mask) -> None:
    """Save one object as DAVIS 2016 does: 255 on 0."""
    write_grey(path, mask.view(np.uint8) * np.uint8(255))


def write_labels(path: Path, labels: Array) -> None:
    """Save objects as DAVIS 2017 does: each pixel is its object's index in the PASCAL VOC palette."""
    image = Image.fromarray(labels)
    image.putpalette(PALETTE)
    image.save(path, compress_level=1)
