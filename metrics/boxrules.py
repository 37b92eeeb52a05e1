"""How each box benchmark's scorer prepares boxes, and what it measures on them."""

from collections.abc import Callable

import numpy as np

from figtrack.core.arrays import Array
from figtrack.metrics.measures import BoxPairs
from figtrack.metrics.overlap import box_ious, centre_errors


def plain_ious(boxes: BoxPairs) -> Array:
    """Measure the IoU where the target is present. No prediction gives 0."""
    return np.where(boxes.present, box_ious(boxes.predicted, boxes.true), np.nan)


def plain_errors(boxes: BoxPairs) -> Array:
    """Measure the distance between centres where the target is present. No prediction is infinitely far."""
    return np.where(boxes.present, centre_errors(boxes.predicted, boxes.true), np.nan)


def otb_ious(boxes: BoxPairs) -> Array:
    """Measure the IoU behind the success plot."""
    return _as_otb_does(boxes, box_ious, without_truth=0, hidden=0)


def otb_errors(boxes: BoxPairs) -> Array:
    """Measure the distance behind the precision plot. OTB's scorer counts a frame without truth as a hit."""
    return _as_otb_does(boxes, centre_errors, without_truth=0, hidden=np.inf)


def normalised_errors(boxes: BoxPairs) -> Array:
    """Measure the distance between centres in shares of the true width and height, as LaSOT does."""
    return _as_otb_does(
        boxes, lambda ours, true: centre_errors(ours, true, true[:, 2:]), without_truth=0, hidden=np.inf
    )


def _as_otb_does(boxes: BoxPairs, of: Callable[[Array, Array], Array], without_truth: float, hidden: float) -> Array:
    predicted = _repeating_lost(boxes.predicted, boxes.true) if boxes.rules.otb_scorer else boxes.predicted
    if boxes.scale is not None:
        predicted = _rescaled(predicted, boxes.scale)
    values = of(np.vstack([boxes.true[:1], predicted[1:]]), boxes.true)
    if not boxes.rules.otb_scorer:
        return np.where(boxes.present, values, np.nan)
    is_valid = np.all(boxes.true > (-1, -1, 0, 0), axis=1)  # its files count from 1, and it wants all four above 0
    return np.where(boxes.hidden, hidden, np.where(is_valid, values, without_truth))


def _repeating_lost(predicted: Array, true: Array) -> Array:
    """Put the row before in the place of each row without a box, unless the truth is NaN there."""
    is_lost = ~np.all(predicted[:, 2:] > 0, axis=1) | np.isnan(predicted).any(axis=1)
    repeats = is_lost & ~np.isnan(true).any(axis=1)
    return predicted[np.maximum.accumulate(np.where(repeats, 0, np.arange(len(predicted))))]


def rounded(values: Array) -> Array:
    """Round as MATLAB does: halves go away from zero."""
    return np.asarray(np.copysign(np.floor(np.abs(values) + 0.5), values))


def _rescaled(predicted: Array, scale: float) -> Array:
    """Undo the scale of SRE's first box, in OTB's whole pixels from 1."""
    centres, sizes = predicted[:, :2] + 1 + (predicted[:, 2:] - 1) / 2, predicted[:, 2:] / scale
    return np.hstack([rounded(centres - sizes / 2) - 1, rounded(sizes)])


def got10k_ious(boxes: BoxPairs) -> Array:
    """Measure the IoU after GOT-10k's clamping, by which a box over the left or top edge slides into the frame."""
    if boxes.shape is None:
        return np.full(len(boxes.true), np.nan)
    size = np.array(boxes.shape[1::-1])

    def clamped(rows: Array) -> Array:
        corners = np.clip(rows[:, :2], 0, size)
        return np.hstack([corners, np.clip(rows[:, 2:], 0, size - corners)])

    return np.where(boxes.present, box_ious(clamped(boxes.predicted), clamped(boxes.true)), np.nan)
