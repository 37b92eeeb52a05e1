"""One target's per-frame table, and which of its rows each score uses."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.region import Region
from figtrack.core.rules import Rules
from figtrack.metrics import series
from figtrack.metrics.boundary import boundary_f
from figtrack.metrics.overlap import box_iou, centre_error, mask_iou

# One row for each annotated frame. NaN marks a value that is unknown or does not apply.
ROW = np.dtype(
    [
        ("frame", int),
        ("present", bool),  # the truth has a box
        ("true_area", int),  # pixels in the true mask, or −1 if the truth has no mask
        ("mask_iou", float),
        ("boundary_f", float),
        ("box_iou", float),
        ("centre_error", float),
    ]
)
Row = tuple[int, bool, int, float, float, float, float]

SCORE_NAMES = (
    *("mask_overlap", "box_overlap", "mask_auc", "box_auc", "precision"),
    *("j_mean", "j_recall", "j_decay", "f_mean", "f_recall", "f_decay"),
)


def score_frame(frame: int, predicted: Region | None, truth: Region) -> Row:
    """A row of the table. `predicted` is None where the results lack this frame."""
    j = f = overlap = error = math.nan
    if predicted is not None and predicted.mask is not None and truth.mask is not None:
        j, f = mask_iou(predicted.mask, truth.mask), boundary_f(predicted.mask, truth.mask)
    if predicted is not None and truth.box is not None:
        overlap, error = box_iou(predicted.box, truth.box), centre_error(predicted.box, truth.box)
    area = -1 if truth.mask is None else int(np.count_nonzero(truth.mask))
    return frame, truth.box is not None, area, j, f, overlap, error


@dataclass(frozen=True)
class Scores:
    """Scores in 0–1, NaN where there is none. A curve means something only if its score is there."""

    values: dict[str, float]
    mask_success: Array
    box_success: Array
    precision: Array
    lacking: frozenset[str] = frozenset()  # scores that apply to the truth, but need more than the results give


def score_target(table: Array, length: int, rules: Rules) -> Scores:
    """A target's scores from its table. `length` is the number of frames in its clip."""
    first, present, area = table["frame"] == 0, table["present"], table["true_area"]
    counted = (area >= (0 if rules.empty_truth_scores_zero else 1)) & (~first | rules.first_mask_counts)
    masks = (table["mask_iou"] * (area > 0))[counted]
    boxes = np.where(first, 1.0, table["box_iou"])[present]
    errors = np.where(first, 0.0, table["centre_error"])[present]
    inner = table[(area >= 0) & ~first & (table["frame"] != length - 1)]

    definitions: dict[str, tuple[Array, Callable[[Array], float]]] = {
        "mask_overlap": (masks, series.mean),
        "box_overlap": (table["box_iou"][present & ~first], series.mean),
        "mask_auc": (masks, series.auc),
        "box_auc": (boxes, series.auc),
        "precision": (errors, series.precision),
        **{
            f"{letter}_{statistic.__name__}": (inner[column], statistic)
            for letter, column in (("j", "mask_iou"), ("f", "boundary_f"))
            for statistic in (series.mean, series.recall, series.decay)
        },
    }
    lacking = frozenset(name for name, (frames, _) in definitions.items() if np.isnan(frames).any())
    values = {name: math.nan if name in lacking else of(frames) for name, (frames, of) in definitions.items()}
    curves = series.success_curve(masks), series.success_curve(boxes), series.precision_curve(errors)
    return Scores(values, *curves, lacking)


def average(targets: Iterable[Scores]) -> Scores:
    """The mean over targets, each with the same weight.

    A target to which a score does not apply is left out. If the results lack it for one target, there is no mean.
    """
    targets = list(targets)
    lacking = frozenset(name for scores in targets for name in scores.lacking)
    means = _mean_of_known([[scores.values[name] for name in SCORE_NAMES] for scores in targets]).tolist()
    return Scores(
        {name: math.nan if name in lacking else mean for name, mean in zip(SCORE_NAMES, means, strict=True)},
        _mean_of_known([scores.mask_success for scores in targets]),
        _mean_of_known([scores.box_success for scores in targets]),
        _mean_of_known([scores.precision for scores in targets]),
        lacking,
    )


def _mean_of_known(rows: list[Array] | list[list[float]]) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(rows, axis=0) / np.sum(~np.isnan(rows), axis=0))
