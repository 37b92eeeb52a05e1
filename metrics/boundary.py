"""The boundary measure F of DAVIS (Perazzi et al., 2016)."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figtrack.core.arrays import Array, Mask
from figtrack.core.region import tight_box
from figtrack.metrics.overlap import as_masks

TOLERANCE = 0.008  # of the image's diagonal


def boundary(mask: Mask) -> Mask:
    """Mark the pixels that differ from their right, lower or lower-right neighbour."""
    found = np.zeros(mask.shape, bool)
    found[:, :-1] = mask[:, :-1] ^ mask[:, 1:]
    found[:-1] |= mask[:-1] ^ mask[1:]
    found[:-1, :-1] |= mask[:-1, :-1] ^ mask[1:, 1:]
    return found


def boundary_f(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Compute DAVIS's F: the harmonic mean of the shares of each mask's boundary that lie near the other's.

    Args:
        predicted: A boolean or integer array of shape (height, width). Non-zero is the target.
        truth: Another of the same shape.

    Returns:
        F, from 0 to 1. Two empty boundaries give 1, and one gives 0.

    Raises:
        InputError: If the shapes differ, or a mask holds floats.

    Example:
        >>> boundary_f([[0, 1], [0, 1]], [[0, 255], [0, 255]])
        1.0
    """
    predicted, truth = as_masks(predicted, truth)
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
    """List the half heights and half widths of centred rectangles whose union is a disc, largest first."""
    tallest = {math.isqrt(radius**2 - down**2): down for down in range(radius + 1)}
    return sorted(((down, across) for across, down in tallest.items()), key=math.prod, reverse=True)


def _share_near(pixels: Array, other: Mask, radius: int) -> float:
    """Return the share of pixels, given by flat index, whose disc holds a pixel of `other`.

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
