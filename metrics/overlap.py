"""How well two masks or two boxes agree."""

import math

import numpy as np

from figtrack.core.arrays import Mask
from figtrack.core.region import Box


def mask_iou(predicted: Mask, truth: Mask) -> float:
    """Intersection over union, which DAVIS calls J. Two empty masks give 1."""
    union = np.count_nonzero(predicted | truth)
    return int(np.count_nonzero(predicted & truth)) / int(union) if union else 1.0


def box_iou(predicted: Box | None, truth: Box) -> float:
    """Intersection over union. No prediction gives 0."""
    if predicted is None:
        return 0.0
    across = min(predicted.x + predicted.width, truth.x + truth.width) - max(predicted.x, truth.x)
    down = min(predicted.y + predicted.height, truth.y + truth.height) - max(predicted.y, truth.y)
    shared = max(across, 0) * max(down, 0)
    return min(shared / (predicted.area + truth.area - shared), 1.0)


def centre_error(predicted: Box | None, truth: Box) -> float:
    """The distance between centres in pixels. No prediction is infinitely far."""
    return math.inf if predicted is None else math.dist(predicted.centre, truth.centre)
