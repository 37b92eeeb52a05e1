"""What a pixel's colour and texture say about whether it is the target's. Each cue runs from −1 to 1."""

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.compiled import compiled

# Levels of lightness, the two chroma values and texture, in each kind of histogram.
BY_COLOUR, BY_TEXTURE, BY_LOCAL_COLOUR = (12, 16, 16, 1), (16, 3, 3, 8), (12, 10, 10, 1)
PLACES = 6  # across and down, of the local histograms
CHROMA_GAIN, GREY = 2.5, 136  # most colours are dull; grey lands inside a level, and not between two
RARE_SHARE, RARE_PIXELS = 3e-4, 2  # a colour that is rarer than this says little

_ROOTS = np.sqrt(np.arange(256) * 400).clip(0, 255).astype(np.uint8)
_FALLOFF = np.exp(-np.square(np.arange(PLACES) - np.arange(PLACES)[:, None]), dtype=np.float32)
_NEARNESS = np.kron(_FALLOFF, _FALLOFF)


def described(rgb: Frame) -> Array:
    """Give each pixel its lightness, two chroma values and the strength of the texture around it, as bytes."""
    lightness, *chroma = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))
    texture = cv2.blur(cv2.morphologyEx(lightness, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), (3, 3))
    stretched = [cv2.addWeighted(one, CHROMA_GAIN, one, 0, GREY - 128 * CHROMA_GAIN) for one in chroma]
    return cv2.merge([lightness, *stretched, cv2.LUT(texture, _ROOTS)])


def balance(figure: Array, ground: Array, doubt: float) -> Array:
    """Compare two amounts of evidence, from −1 for the ground to 1 for the figure. Little of both gives about 0."""
    return np.asarray((figure - ground) / (figure + ground + np.float32(doubt)))


class Palette:
    """Histograms of the figure and of the ground, as they were at first and as they have been lately."""

    def __init__(self, levels: tuple[int, ...], pixels: Array, figure: Array) -> None:
        self._levels = np.array(levels)
        self._first = self._recent = self._shares(pixels, figure)

    def learn(self, pixels: Array, figure: Array, rate: float) -> None:
        self._recent = self._recent + rate * (self._shares(pixels, figure) - self._recent)

    def cues(self, pixels: Array) -> tuple[Array, Array]:
        """Judge described pixels by the first histograms, and by the recent ones."""
        cells, first, recent = _cells(pixels, self._levels, 1), self._first, self._recent
        return balance(first[0], first[1], RARE_SHARE)[cells], balance(recent[0], recent[1], RARE_SHARE)[cells]

    def _shares(self, pixels: Array, figure: Array) -> Array:
        counts = _counts(_cells(pixels, self._levels, 1), figure, self._levels.prod())
        return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def local_colour(before: Array, figure: Array, now: Array) -> Array:
    """Judge each pixel by the pixels of its colour that lay near its place in the frame before."""
    levels = np.array(BY_LOCAL_COLOUR)
    counts = _counts(_cells(before, levels, PLACES), figure, PLACES**2 * levels.prod())
    near = _NEARNESS @ counts.reshape(2, PLACES**2, -1)
    return np.asarray(balance(near[0], near[1], RARE_PIXELS).ravel()[_cells(now, levels, PLACES)])


@compiled
def _cells(pixels: Array, levels: Array, places: int) -> Array:
    """Find each pixel's cell in a histogram with so many levels of each channel, and places across and down."""
    height, width = pixels.shape[:2]
    cells = np.empty((height, width), np.intp)
    for y in range(height):
        for x in range(width):
            cell = y * places // height * places + x * places // width
            for channel in range(4):
                cell = cell * levels[channel] + (pixels[y, x, channel] * levels[channel] >> 8)
            cells[y, x] = cell
    return cells


@compiled
def _counts(cells: Array, figure: Array, size: int) -> Array:
    """Count the figure's pixels and the ground's in each cell."""
    counts = np.zeros((2, size), np.float32)
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            counts[0, cells[y, x]] += figure[y, x]
            counts[1, cells[y, x]] += 1 - figure[y, x]
    return counts
