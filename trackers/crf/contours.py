"""From the boundary map to straight pieces (Figure 2c)."""

import cv2
import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.compiled import compiled
from figtrack.trackers.common.stages import stage
from figtrack.trackers.crf.pb import NORMALS

LEAST_LENGTH = 4  # working pixels
STRAIGHTNESS = 1.0  # working pixels between a contour and its pieces


@stage("contours")
def straight_contours(pb: Array, threshold: float, most_corners: int) -> list[Array]:
    """The strongest ridges of oriented Pb, each as its (x, y) corners. No two share a pixel."""
    points, ends, strengths = _trace(_ridges(pb, NORMALS, threshold))
    contours = []
    for chain in np.argsort(-strengths, kind="stable"):
        if most_corners <= 0:
            break
        corners = cv2.approxPolyDP(points[ends[chain] : ends[chain + 1]], STRAIGHTNESS, closed=False)
        contours.append(corners[:, 0])
        most_corners -= len(corners)
    return contours


@compiled
def _ridges(pb: Array, normals: Array, threshold: float) -> Array:
    """Pb where it peaks across the boundary, and 0 elsewhere and on the image's border."""
    _, height, width = pb.shape
    ridges = np.zeros((height, width), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            best = 0
            for orientation in range(1, len(normals)):
                if pb[orientation, y, x] > pb[best, y, x]:
                    best = orientation
            peak, across, down = pb[best, y, x], normals[best, 0], normals[best, 1]
            if peak > max(threshold, pb[best, y - down, x - across]) and peak >= pb[best, y + down, x + across]:
                ridges[y, x] = peak
    return ridges


@compiled
def _trace(ridges: Array) -> tuple[Array, Array, Array]:
    """Consume the ridges as chains. Returns all their points, where each chain ends, and each one's total Pb."""
    height, width = ridges.shape
    points = np.empty((height * width, 2), np.int32)
    ends, strengths = np.zeros(height * width + 1, np.int64), np.zeros(height * width)
    chains = 0
    for y in range(height):
        for x in range(width):
            if ridges[y, x] == 0:
                continue
            start, seed = ends[chains], ridges[y, x]
            middle, first_part = _walk(ridges, x, y, points, start)
            for step in range((middle - start) // 2):  # turn round, to go on from the seed the other way
                for axis in range(2):
                    near, far = points[start + step, axis], points[middle - 1 - step, axis]
                    points[start + step, axis], points[middle - 1 - step, axis] = far, near
            end, second_part = _walk(ridges, x, y, points, middle - 1)
            if end - start >= LEAST_LENGTH:
                strengths[chains] = max(first_part + second_part, seed)
                chains += 1
                ends[chains] = end
    return points, ends[: chains + 1], strengths[:chains]


@compiled
def _walk(ridges: Array, x: int, y: int, points: Array, at: int) -> tuple[int, float]:
    """Follow and erase a ridge from (x, y), writing its points from index `at`."""
    total = 0.0
    while True:
        points[at, 0], points[at, 1] = x, y
        at += 1
        total += ridges[y, x]
        ridges[y, x] = 0
        best, next_x, next_y = 0.0, x, y
        for down in range(-1, 2):
            for across in range(-1, 2):
                # A step along an axis comes first, or a staircase would leave every other pixel behind.
                appeal = ridges[y + down, x + across] * (1 if down and across else 2)
                if appeal > best:
                    best, next_x, next_y = appeal, x + across, y + down
        if best == 0:
            return at, total
        x, y = next_x, next_y
