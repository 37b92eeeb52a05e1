"""Patches of a frame, and their histograms of oriented gradients (Felzenszwalb et al., 2010)."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.compiled import compiled
from figtrack.core.region import Box

CELL = 4  # pixels on a side
DIRECTIONS = 18
STRONGEST = 0.2  # of one direction in a normalised cell
_STEPS = np.arange(-255, 256)
_DIRECTION_OF = (np.rint(np.arctan2(_STEPS[:, None], _STEPS) * DIRECTIONS / (2 * np.pi)) % DIRECTIONS).astype(np.uint8)


def patch(image: Array, box: Box, size: tuple[int, int]) -> Array:
    """Resample a box of an image to a (width, height). Beyond the image, its border continues."""
    if box.area > 3 * size[0] * size[1]:  # halving averages away aliasing at a fixed cost
        return cv2.resize(_warped(image, box, (2 * size[0], 2 * size[1])), size)
    return _warped(image, box, size)


def _warped(image: Array, box: Box, size: tuple[int, int]) -> Array:
    across, down = box.width / size[0], box.height / size[1]
    matrix = np.array([[across, 0, box.x + across / 2 - 0.5], [0, down, box.y + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def gradient_histograms(rgb: Frame) -> Array:
    """Describe each 4×4 cell by 18 directions and 9 orientations. Returns an array of shape (27, rows, columns)."""
    return _normalised(_votes(rgb, _DIRECTION_OF))


@compiled
def _votes(rgb: Frame, direction_of: Array) -> Array:
    """Let each pixel's strongest gradient vote for its direction in the four nearest cells."""
    rows, columns = rgb.shape[0] // CELL, rgb.shape[1] // CELL
    votes = np.zeros((rows + 2, columns + 2, DIRECTIONS), np.float32)
    for y in range(1, rows * CELL - 1):
        row, lower = (y + CELL // 2) // CELL, ((y + CELL // 2) % CELL + 0.5) / CELL
        for x in range(1, columns * CELL - 1):
            strongest = across = down = np.int64(0)
            for channel in range(3):
                dx = np.int64(rgb[y, x + 1, channel]) - np.int64(rgb[y, x - 1, channel])
                dy = np.int64(rgb[y + 1, x, channel]) - np.int64(rgb[y - 1, x, channel])
                if dx * dx + dy * dy > strongest:
                    strongest, across, down = dx * dx + dy * dy, dx, dy
            direction, strength = direction_of[down + 255, across + 255], np.sqrt(np.float32(strongest))
            column, right = (x + CELL // 2) // CELL, ((x + CELL // 2) % CELL + 0.5) / CELL
            votes[row, column, direction] += strength * (1 - lower) * (1 - right)
            votes[row, column + 1, direction] += strength * (1 - lower) * right
            votes[row + 1, column, direction] += strength * lower * (1 - right)
            votes[row + 1, column + 1, direction] += strength * lower * right
    return votes


@compiled
def _normalised(votes: Array) -> Array:
    """Divide each cell by the energy of each of the four 2×2 blocks around it, clip, and average."""
    rows, columns, half = votes.shape[0] - 2, votes.shape[1] - 2, DIRECTIONS // 2
    energy = np.zeros((rows + 2, columns + 2), np.float32)
    for y in range(rows + 2):
        for x in range(columns + 2):
            for k in range(half):
                energy[y, x] += (votes[y, x, k] + votes[y, x, k + half]) ** 2
    gain = 1 / np.sqrt(energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:] + np.float32(1))
    features, most = np.empty((DIRECTIONS + half, rows, columns), np.float32), np.float32(STRONGEST)
    for y in range(rows):
        for x in range(columns):
            a, b, c, d, cell = gain[y, x], gain[y + 1, x], gain[y, x + 1], gain[y + 1, x + 1], votes[y + 1, x + 1]
            for k in range(DIRECTIONS + half):
                v = cell[k] if k < DIRECTIONS else cell[k - DIRECTIONS] + cell[k - half]
                features[k, y, x] = (min(v * a, most) + min(v * b, most) + min(v * c, most) + min(v * d, most)) / 2
    return features
