"""The boundary measure F of DAVIS (Perazzi et al., 2016)."""

import math
from functools import cache

import cv2
import numpy as np

from figtrack.core.arrays import Array, Mask
from figtrack.core.region import tight_box

TOLERANCE = 0.008  # of the image's diagonal


def boundary(mask: Mask) -> Mask:
    """The pixels that differ from their right, lower or lower-right neighbour."""
    found = np.zeros(mask.shape, bool)
    found[:, :-1] = mask[:, :-1] ^ mask[:, 1:]
    found[:-1] |= mask[:-1] ^ mask[1:]
    found[:-1, :-1] |= mask[:-1, :-1] ^ mask[1:, 1:]
    return found


def boundary_f(predicted: Mask, truth: Mask) -> float:
    """The harmonic mean of the shares of each boundary that lie near the other."""
    radius = math.ceil(TOLERANCE * math.hypot(*truth.shape))
    around = tight_box(predicted | truth)
    if around is None:
        return 1.0
    near = around.grown(1, 1).slices(truth.shape)
    first, second = boundary(predicted[near]), boundary(truth[near])
    first_pixels, second_pixels = np.flatnonzero(first), np.flatnonzero(second)
    if not (len(first_pixels) and len(second_pixels)):
        return float(len(first_pixels) == len(second_pixels))
    precision = _share_near(first_pixels, second, radius)
    recall = _share_near(second_pixels, first, radius)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@cache
def _disc_as_rectangles(radius: int) -> list[tuple[int, int]]:
    """The half heights and half widths of centred rectangles whose union is a disc, largest first."""
    tallest = {math.isqrt(radius**2 - down**2): down for down in range(radius + 1)}
    return sorted(((down, across) for across, down in tallest.items()), key=math.prod, reverse=True)


def _share_near(pixels: Array, other: Mask, radius: int) -> float:
    """The share of pixels, given by flat index, whose disc holds a pixel of `other`.

    Counting in an integral image costs in proportion to the boundary's length; dilating would cost the
    disc's area times the image's.
    """
    counts = cv2.integral(cv2.copyMakeBorder(other.view(np.uint8), radius, radius, radius, radius, cv2.BORDER_CONSTANT))
    stride, flat = counts.shape[1], counts.ravel()
    row, column = np.divmod(pixels, other.shape[1])
    unmatched = (row + radius) * stride + column + radius
    for down, across in _disc_as_rectangles(radius):
        above, below = unmatched - down * stride, unmatched + (down + 1) * stride
        empty = flat[below + across + 1] - flat[below - across] == flat[above + across + 1] - flat[above - across]
        unmatched = unmatched[empty]
    return 1 - len(unmatched) / len(pixels)
