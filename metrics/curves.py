"""The registry of curves. Like a score, a curve is computed for each target and then averaged."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from figtrack.core.arrays import Array
from figtrack.metrics import votscores
from figtrack.metrics.rows import Part, Rows, over
from figtrack.metrics.scores import counted_by_otb, counted_masks
from figtrack.metrics.series import (
    ERROR_THRESHOLDS,
    NORMALISED_THRESHOLDS,
    OVERLAP_THRESHOLDS,
    precision_curve,
    success_curve,
)

LONGEST_EXPECTED = 800  # frames along the curve of expected overlap


@dataclass(frozen=True, eq=False)
class Curve:
    """One curve. Its `score` ranks the trackers, and stands in brackets in the legend."""

    name: str
    title: str
    x_title: str
    y_title: str
    xs: Array
    score: str
    of: Callable[[Rows], Part]


def _expected_overlap(rows: Rows) -> Part:
    return votscores.eao(replace(rows, rules=replace(rows.rules, eao_interval=(1, LONGEST_EXPECTED + 1))))


# fmt: off
CURVES = {curve.name: curve for curve in (
    Curve("success-mask", "Success by mask [AUC]", "Mask IoU threshold", "Success rate", OVERLAP_THRESHOLDS,
          "mask_auc", lambda t: over(counted_masks(t), success_curve)),
    Curve("success-box", "Success by box [AUC]", "Box IoU threshold", "Success rate", OVERLAP_THRESHOLDS,
          "box_auc", lambda t: over(counted_by_otb(t, t.otb_iou), success_curve)),
    Curve("precision", "Precision [at 20 px]", "Centre error threshold (px)", "Precision", ERROR_THRESHOLDS,
          "precision", lambda t: over(counted_by_otb(t, t.otb_error), precision_curve)),
    Curve("normalised-precision", "Normalised precision [at 0.2]", "Normalised centre error threshold", "Precision",
          NORMALISED_THRESHOLDS, "normalised_precision",
          lambda t: over(counted_by_otb(t, t.normalised_error),
                         partial(precision_curve, thresholds=NORMALISED_THRESHOLDS))),
    Curve("eao", "Expected overlap [EAO]", "Sequence length (frames)", "Expected overlap",
          np.arange(1, LONGEST_EXPECTED + 1), "eao", _expected_overlap),
)}
# fmt: on

USUAL_CURVES = ("success-mask", "success-box", "precision")  # those of the AMCT paper's Figure 6
