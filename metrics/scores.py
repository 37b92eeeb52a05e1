"""The registry of scores. A new score is one entry in `SCORES`, and stored runs get it without being tracked again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.errors import unknown_name
from figtrack.core.rules import Rules
from figtrack.metrics import boxrules, votscores
from figtrack.metrics.boundary import boundary_f
from figtrack.metrics.measures import Measure, OfBoxes, OfMasks, OfRegions
from figtrack.metrics.overlap import mask_iou
from figtrack.metrics.rows import DOES_NOT_APPLY, Part, Rows, over, share
from figtrack.metrics.series import decay, success_curve
from figtrack.metrics.vot import is_shown, vot_overlap


@dataclass(frozen=True)
class Score:
    """One score: its names, whose rule it follows, and how a target's rows become a number."""

    name: str
    title: str
    rule: str  # completes "<title>: …", wherever the score is shown
    of: Callable[[Rows], Part]
    needs: tuple[Measure, ...] = ()  # the columns that `of` reads
    applies: Callable[[Rules], bool] = lambda _: True
    higher_is_better: bool = True


MASK_IOU = (OfMasks("mask_iou", mask_iou),)
BOUNDARY_F = (OfMasks("boundary_f", boundary_f),)
BOX_IOU = OfBoxes("box_iou", boxrules.plain_ious), OfBoxes("centre_error", boxrules.plain_errors)
OTB_IOU = (OfBoxes("otb_iou", boxrules.otb_ious),)
OTB_ERROR = (OfBoxes("otb_error", boxrules.otb_errors),)
NORMALISED_ERROR = (OfBoxes("normalised_error", boxrules.normalised_errors),)
GOT_IOU = (OfBoxes("got10k_iou", boxrules.got10k_ious),)
VOT_OVERLAP = (
    OfRegions("vot_overlap", vot_overlap),
    OfRegions("vot_visible", lambda pair: is_shown(pair.true)),
    OfRegions("vot_reported", lambda pair: is_shown(pair.predicted)),
)

AMCT = "mean IoU as in the AMCT paper; masks include the first frame (except on NR), and boxes do not"
OTB = "as in OTB; precision is at 20 px, and a perfect AUC is 95.2, since no IoU is above the last of 21 thresholds"
LASOT = "as in LaSOT, at 0.2 of the target's size"
DAVIS = "as in DAVIS, without the first and the last frame"
GOT = "as in GOT-10k, over the frames of all sequences together"
VOT = "as in VOT's toolkit"


def counted_masks(rows: Rows) -> Array:
    """Pick the mask IoUs that the AMCT paper's code counts."""
    rules, area = rows.rules, rows.true_area
    counts = (area >= (0 if rules.empty_truth_scores_zero else 1)) & (
        rows.step >= (0 if rules.first_mask_counts else 1)
    )
    return np.asarray((rows.mask_iou * (area > 0))[counts])


def counted_by_otb(rows: Rows, values: Array) -> Array:
    """Pick the values that success and precision count. OTB's own scorer also counts frames without a true box."""
    return np.asarray(values[rows.present | rows.rules.otb_scorer])


def _auc(overlaps: Array) -> Part:
    return over(overlaps, lambda known: success_curve(known).mean())


def _davis(rows: Rows, values: Array, statistic: Callable[[Array], object] = np.mean, only: str = "") -> Part:
    """Where a dataset has groups, such as seen and unseen, each group weighs the same."""
    if only and only not in rows.attributes:
        return DOES_NOT_APPLY
    group = next((group for group in rows.rules.groups if group in rows.attributes), None)
    counts = rows.inner & (rows.true_area >= 0)
    if rows.rules.from_first_appearance:
        counts &= np.logical_or.accumulate(counts & ((rows.true_area > 0) | (rows.mask_iou != 1)))
    return over(values[counts], statistic, group=group)


def _recall(values: Array) -> object:
    return np.mean(values > 0.5)


def _got10k(rows: Rows, above: float | None = None) -> Part:
    overlaps = rows.got10k_iou[rows.present & (rows.step > 0)]
    return (
        over(overlaps, weight=len(overlaps)) if above is None else share(overlaps, lambda o: o > above, len(overlaps))
    )


def _has_groups(rules: Rules) -> bool:
    return bool(rules.groups)


def _is_multi_start(rules: Rules) -> bool:
    return rules.protocol == "multi-start"


def _is_vots(rules: Rules) -> bool:
    return rules.vot_overlap and rules.protocol == "one-pass"


def _is_vot(rules: Rules) -> bool:
    return _is_multi_start(rules) or _is_vots(rules)


# fmt: off
SCORES = {score.name: score for score in (
    Score("mask_overlap", "mask overlap", AMCT, lambda t: over(counted_masks(t)), MASK_IOU),
    Score("box_overlap", "box overlap", AMCT, lambda t: over(t.box_iou[t.present & (t.step > 0)]), BOX_IOU),
    Score("mask_auc", "mask AUC", OTB, lambda t: _auc(counted_masks(t)), MASK_IOU),
    Score("box_auc", "box AUC", OTB, lambda t: _auc(counted_by_otb(t, t.otb_iou)), OTB_IOU),
    Score("precision", "precision", OTB, lambda t: share(counted_by_otb(t, t.otb_error), lambda e: e <= 20), OTB_ERROR),
    Score("j_mean", "J", DAVIS, lambda t: _davis(t, t.mask_iou), MASK_IOU),
    Score("j_recall", "J recall", DAVIS, lambda t: _davis(t, t.mask_iou, _recall), MASK_IOU),
    Score("j_decay", "J decay", DAVIS, lambda t: _davis(t, t.mask_iou, decay), MASK_IOU, higher_is_better=False),
    Score("f_mean", "F", DAVIS, lambda t: _davis(t, t.boundary_f), BOUNDARY_F),
    Score("f_recall", "F recall", DAVIS, lambda t: _davis(t, t.boundary_f, _recall), BOUNDARY_F),
    Score("f_decay", "F decay", DAVIS, lambda t: _davis(t, t.boundary_f, decay), BOUNDARY_F, higher_is_better=False),
    Score("jf_mean", "J&F", DAVIS, lambda t: _davis(t, (t.mask_iou + t.boundary_f) / 2), MASK_IOU + BOUNDARY_F),
    Score("j_seen", "J seen", DAVIS, lambda t: _davis(t, t.mask_iou, only="seen"), MASK_IOU, _has_groups),
    Score("f_seen", "F seen", DAVIS, lambda t: _davis(t, t.boundary_f, only="seen"), BOUNDARY_F, _has_groups),
    Score("j_unseen", "J unseen", DAVIS, lambda t: _davis(t, t.mask_iou, only="unseen"), MASK_IOU, _has_groups),
    Score("f_unseen", "F unseen", DAVIS, lambda t: _davis(t, t.boundary_f, only="unseen"), BOUNDARY_F, _has_groups),
    Score("normalised_precision", "normalised precision", LASOT,
          lambda t: share(counted_by_otb(t, t.normalised_error), lambda e: e <= 0.2), NORMALISED_ERROR),
    Score("ao", "AO", GOT, _got10k, GOT_IOU),
    Score("sr50", "SR50", GOT, partial(_got10k, above=0.5), GOT_IOU),
    Score("sr75", "SR75", GOT, partial(_got10k, above=0.75), GOT_IOU),
    Score("eao", "EAO", VOT, votscores.eao, VOT_OVERLAP, _is_multi_start),
    Score("quality", "quality", VOT, votscores.quality, VOT_OVERLAP, _is_vots),
    Score("accuracy", "accuracy", VOT, votscores.accuracy, VOT_OVERLAP, _is_vot),
    Score("robustness", "robustness", VOT, votscores.robustness, VOT_OVERLAP, _is_vot),
    Score("nre", "NRE", VOT, votscores.not_reported, VOT_OVERLAP, _is_vots, higher_is_better=False),
    Score("dre", "DRE", VOT, votscores.drifted, VOT_OVERLAP, _is_vots, higher_is_better=False),
    Score("adq", "ADQ", VOT, votscores.absence_detection, VOT_OVERLAP, _is_vots),
)}
# fmt: on

USUAL_HEADLINE = ("mask_overlap", "box_overlap", "mask_auc", "box_auc", "precision", "j_mean", "f_mean")
PROTOCOL_HEADLINES = {
    "tre": ("box_auc", "precision"),
    "sre": ("box_auc", "precision"),
    "multi-start": ("eao", "accuracy", "robustness"),
}


def score_named(name: str) -> Score:
    """Look a score up, or raise `InputError` with the nearest name."""
    if name not in SCORES:
        raise unknown_name("score", name, SCORES)
    return SCORES[name]


def headline(rules: Rules) -> tuple[str, ...]:
    """Name the scores to show for a dataset under a protocol, the most telling first."""
    return PROTOCOL_HEADLINES.get(rules.protocol) or rules.headline or USUAL_HEADLINE


def measures_for(rules: Rules) -> tuple[Measure, ...]:
    """List the columns that the scores need under these rules."""
    return tuple({one.name: one for score in SCORES.values() if score.applies(rules) for one in score.needs}.values())
