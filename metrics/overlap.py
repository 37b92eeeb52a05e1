"""How well two masks or two boxes agree."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from figtrack.core.arrays import Array, Mask
from figtrack.core.boxtrack import NO_BOX, are_boxes
from figtrack.core.errors import InputError


def as_masks(predicted: ArrayLike, truth: ArrayLike) -> tuple[Mask, Mask]:
    """Return two masks as boolean arrays, in which whatever was not zero is the target."""
    first, second = np.asarray(predicted), np.asarray(truth)
    if first.ndim != 2 or first.shape != second.shape:
        raise InputError(f"Masks need one shape (height, width), but these have {first.shape} and {second.shape}.")
    if {first.dtype.kind, second.dtype.kind} - set("biu"):
        raise InputError("A mask holds booleans or integers. Threshold probabilities first, as in `mask > 0.5`.")
    return np.ascontiguousarray(first, bool), np.ascontiguousarray(second, bool)


def mask_iou(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Compute the intersection over union of two masks, which DAVIS calls J.

    Args:
        predicted: A boolean or integer array of shape (height, width). Non-zero is the target.
        truth: Another of the same shape.

    Returns:
        The IoU, from 0 to 1. Two empty masks give 1.

    Raises:
        InputError: If the shapes differ, or a mask holds floats.

    Example:
        >>> mask_iou([[1, 1]], [[0, 255]])
        0.5
    """
    first, second = as_masks(predicted, truth)
    union = np.count_nonzero(first | second)
    return int(np.count_nonzero(first & second)) / int(union) if union else 1.0


def box_iou(predicted: Iterable[float] | None, truth: Iterable[float] | None) -> float:
    """Compute the intersection over union of two boxes.

    Args:
        predicted: A `Box`, or four numbers x, y, width and height, or None for no box.
        truth: Another.

    Returns:
        The IoU, from 0 to 1. It is 0 if either is no box.

    Example:
        >>> box_iou((0, 0, 4, 4), (0, 0, 4, 2))
        0.5
    """
    return float(box_ious(_row(predicted), _row(truth))[0])


def centre_error(predicted: Iterable[float] | None, truth: Iterable[float] | None) -> float:
    """Compute the distance between the centres of two boxes.

    Args:
        predicted: A `Box`, or four numbers x, y, width and height, or None for no box.
        truth: Another.

    Returns:
        The distance in pixels. It is infinite if either is no box.

    Example:
        >>> centre_error((0, 0, 2, 2), (3, 4, 2, 2))
        5.0
    """
    return float(centre_errors(_row(predicted), _row(truth))[0])


def _row(box: Iterable[float] | None) -> Array:
    row = np.array([NO_BOX if box is None else tuple(box)], float)
    if row.shape != (1, 4):
        raise InputError(f"A box is four numbers x, y, width and height, not {box!r}.")
    return row


def box_ious(predicted: Array, truth: Array) -> Array:
    """Compute the IoU of each pair of rows x, y, w, h. It is 0 where either is no box."""
    (x, y, width, height), (true_x, true_y, true_width, true_height) = predicted.T, truth.T
    across = np.minimum(x + width, true_x + true_width) - np.maximum(x, true_x)
    down = np.minimum(y + height, true_y + true_height) - np.maximum(y, true_y)
    shared = np.maximum(across, 0) * np.maximum(down, 0)
    union = width * height + true_width * true_height - shared
    return np.asarray(np.minimum(np.divide(shared, union, out=np.zeros(len(shared)), where=shared > 0), 1))


def centre_errors(predicted: Array, truth: Array, units: Array | float = 1.0) -> Array:
    """Compute the distance between each pair of rows' centres, in these units across and down."""
    with np.errstate(invalid="ignore", divide="ignore"):
        offsets = (predicted[:, :2] + predicted[:, 2:] / 2 - (truth[:, :2] + truth[:, 2:] / 2)) / units
    return np.where(are_boxes(predicted) & are_boxes(truth), np.hypot(*offsets.T), np.inf)
