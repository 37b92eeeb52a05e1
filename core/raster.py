"""Drawing regions into masks. A polygon is filled exactly as VOT's toolkit does, since its scores count pixels."""

import numpy as np

from figtrack.core.arrays import Array, Mask, Shape


def whole_pixels(coordinates: Array) -> Array:
    """Round as the toolkit does: as 32-bit floats, and halves to even."""
    return np.rint(np.asarray(coordinates, np.float32)).astype(np.int64)


def filled(polygon: Array, left: int, top: int, width: int, height: int) -> Mask:
    """Fill a polygon of (x, y) corners, and return the window that has this corner and size.

    Each edge that touches a row crosses it once. Sorted crossings fill in pairs, with both ends included.
    """
    corners = (whole_pixels(polygon) - (left, top)).tolist()
    edges = list(zip(corners, corners[-1:] + corners[:-1], strict=True))
    mask = np.zeros((height, width), bool)
    heights = [y for _, y in corners]
    for row in range(max(min(heights), 0), min(max(heights) + 1, height)):
        crossings = sorted(
            x if y == earlier_y else int(x + (row - y) / (earlier_y - y) * (earlier_x - x))
            for (x, y), (earlier_x, earlier_y) in edges
            if y <= row <= earlier_y or earlier_y <= row <= y
        )
        while len(crossings) > 1:
            if crossings[0] == crossings[1] and len(crossings) > 2:  # a corner, where two edges meet
                del crossings[0]
                continue
            mask[row, max(crossings[0], 0) : max(crossings[1] + 1, 0)] = True
            del crossings[:2]
    return mask


def pasted(patch: Mask, x: int, y: int, shape: Shape) -> Mask:
    """Put a patch into an empty image, with its top left corner at (x, y). What lies outside is cut off."""
    mask = np.zeros(shape[:2], bool)
    inside = patch[max(-y, 0) : max(shape[0] - y, 0), max(-x, 0) : max(shape[1] - x, 0)]
    mask[max(y, 0) :, max(x, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return mask
