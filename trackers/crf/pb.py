"""Probability of boundary, Pb (Martin, Fowlkes and Malik, 2004)."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.compiled import compiled
from figtrack.trackers.common.stages import stage

RADIUS = 3  # of the disc, in working pixels
NORMALS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1)])  # (x, y) across a boundary, for each orientation
BIAS = -3.0  # the logit of Pb where the two halves are alike
FLAT = 6.0  # grey levels: a pixel whose filters all answer less has no texture
BINS = 12  # in each histogram


def _half_discs() -> Array:
    """For each orientation, the (x, y) offsets on one side of the disc's diameter."""
    offsets = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1).T
    disc = offsets[np.hypot(*offsets.T) < RADIUS + 0.5]
    sides = [disc[disc @ normal > 0] for normal in NORMALS]
    size = min(map(len, sides))
    return np.array([side[np.argsort(np.hypot(*side.T), kind="stable")[:size]] for side in sides])


HALF_DISCS = _half_discs()
VOTES = 255 // HALF_DISCS.shape[1]  # per pixel, so that a half disc's counts fit in a byte


def _soft_bins(low: float, high: float) -> Array:
    """The votes of each 8-bit level for each bin, shared between the two nearest."""
    position = np.interp(np.arange(256), (low, high), (0, BINS - 1))
    return np.asarray(np.rint(VOTES * np.maximum(1 - np.abs(position - np.arange(BINS)[:, None]), 0)), np.uint8)


# For L, a, b and the texton. Natural colours seldom pass ±55 in a or b.
BIN_VOTES = np.array([_soft_bins(0, 255), _soft_bins(73, 183), _soft_bins(73, 183), _soft_bins(0, BINS - 1)], np.uint8)


def textons(lightness: Array) -> Array:
    """Which of a small bank of filters answers most strongly at each pixel; 0 where none does."""
    image = cv2.GaussianBlur(lightness.astype(np.float32), (3, 3), 0)
    across, down = cv2.Sobel(image, -1, 1, 0, scale=1 / 4), cv2.Sobel(image, -1, 0, 1, scale=1 / 4)
    spot = cv2.Laplacian(image, -1)
    bank = (across, down, (across + down) * 0.5**0.5, (across - down) * 0.5**0.5, spot)
    texton, strongest = np.zeros(image.shape, np.uint8), np.full(image.shape, FLAT, np.float32)
    for number, response in enumerate(map(np.abs, bank), start=1):
        np.maximum(texton, (response > strongest) * np.uint8(number), out=texton)
        np.maximum(strongest, response, out=strongest)
    return texton


@stage("boundaries")
def boundary_probability(rgb: Frame, brightness: float, colour: float, texture: float) -> Array:
    """Pb at each orientation, (4, H, W): a logistic function of the cues' χ² distances, with these weights."""
    height, width = rgb.shape[:2]
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    channels = np.array([*cv2.split(lab), textons(lab[..., 0])])
    padded = np.pad(channels, ((0, 0), (RADIUS, RADIUS + 1), (RADIUS, RADIUS)), mode="edge")
    stride = padded.shape[2]
    offsets = HALF_DISCS @ (1, stride)
    logits = np.full((len(NORMALS), height * stride), BIAS, np.float32)
    for channel, votes, weight in zip(padded, BIN_VOTES, (brightness, colour, colour, texture), strict=True):
        scale = np.float32(weight / (2 * VOTES * HALF_DISCS.shape[1]))
        for in_bin in votes[votes[:, channel.min() : int(channel.max()) + 1].any(axis=1)]:
            _add_chi_square(cv2.LUT(channel, in_bin).ravel(), offsets, RADIUS * (stride + 1), scale, logits)
    return np.asarray(1 / (1 + np.exp(-logits.reshape(-1, height, stride)[..., :width])))


@compiled
def _add_chi_square(votes: Array, offsets: Array, first: int, scale: np.float32, sums: Array) -> None:
    """Add one bin's term, (g − h)² / (g + h), for every pixel of a flattened image and every orientation."""
    count = sums.shape[1]
    halves = np.empty((2, count), np.uint8)
    for orientation in range(len(offsets)):
        halves.fill(0)
        for side in range(2):
            half = halves[side]
            for offset in offsets[orientation]:
                shifted = votes[first + (offset if side else -offset) :]
                for pixel in range(count):
                    half[pixel] += shifted[pixel]
        for pixel in range(count):
            g, h = np.float32(halves[0, pixel]), np.float32(halves[1, pixel])
            sums[orientation, pixel] += scale * (g - h) * (g - h) / (g + h + np.float32(1e-3))
