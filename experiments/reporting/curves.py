"""The three curves of the AMCT paper's Figure 6."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from figtrack.core.arrays import Array
from figtrack.experiments.reporting.names import shown
from figtrack.metrics.scores import Scores
from figtrack.metrics.series import ERROR_THRESHOLDS, OVERLAP_THRESHOLDS


@dataclass(frozen=True)
class Line:
    label: str
    legend: str
    values: Array


@dataclass(frozen=True)
class Curve:
    name: str
    title: str
    x_title: str
    y_title: str
    thresholds: Array
    field: str  # of `Scores`
    score: str

    def lines(self, means: Mapping[str, Scores]) -> list[Line]:
        """One for each tracker to which the curve applies, best first."""
        known = {label: s for label, s in means.items() if not math.isnan(s.values[self.score])}
        ranked = sorted(known.items(), key=lambda item: -item[1].values[self.score])
        return [Line(label, f"{label} [{shown(s.values[self.score])}]", getattr(s, self.field)) for label, s in ranked]


CURVES = (
    Curve(
        "success-mask",
        "Success by mask [AUC]",
        "Mask IoU threshold",
        "Success rate",
        OVERLAP_THRESHOLDS,
        "mask_success",
        "mask_auc",
    ),
    Curve(
        "success-box",
        "Success by box [AUC]",
        "Box IoU threshold",
        "Success rate",
        OVERLAP_THRESHOLDS,
        "box_success",
        "box_auc",
    ),
    Curve(
        "precision",
        "Precision [at 20 px]",
        "Centre error threshold (px)",
        "Precision",
        ERROR_THRESHOLDS,
        "precision",
        "precision",
    ),
)
