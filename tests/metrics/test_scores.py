import math

import numpy as np
import pytest

from figtrack import Box, Region
from figtrack.core.rules import Rules
from figtrack.metrics.scores import ROW, average, score_frame, score_target
from support import SHAPE, square

HERE, THIRD, GONE = (Region.from_mask(mask) for mask in (square(0), square(8), np.zeros(SHAPE, bool)))
DAVIS = Rules()


def scored(predicted, truth, rules=DAVIS):
    rows = [score_frame(index, *pair) for index, pair in enumerate(zip(predicted, truth, strict=True))]
    return score_target(np.array(rows, ROW), len(truth), rules)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (DAVIS, (1 / 3 + 1 + 0) / 3),
        (Rules(empty_truth_scores_zero=True), (1 / 3 + 1 + 0 + 0) / 4),
        (Rules(first_mask_counts=False, empty_truth_scores_zero=True), (1 + 0 + 0) / 3),
    ],
)
def test_which_frames_each_score_uses(rules, expected):
    values = scored([THIRD, HERE, GONE, GONE], [HERE, HERE, GONE, HERE], rules).values
    assert values["mask_overlap"] == pytest.approx(expected)
    assert values["box_overlap"] == (1 + 0) / 2
    assert values["box_auc"] == pytest.approx(2 / 3 * 20 / 21)  # the true box stands in for the first
    assert values["precision"] == pytest.approx(2 / 3)
    assert values["j_mean"] == values["f_mean"] == 1  # the two middle frames


def test_boxes_have_no_mask_scores():
    box = Region.from_box(Box(0, 10, 16, 16))
    for values in (scored([box] * 3, [HERE] * 3).values, scored([HERE] * 3, [box] * 3).values):
        assert values["box_overlap"] == 1
        assert all(math.isnan(values[name]) for name in ("mask_overlap", "mask_auc", "j_mean", "j_recall", "f_decay"))


def test_results_without_their_ends_get_j_and_f_only():
    values = scored([None, THIRD, None], [HERE] * 3).values
    assert values["j_mean"] == 1 / 3
    assert {name for name, value in values.items() if not math.isnan(value)} == {n for n in values if n[1] == "_"}


def test_targets_weigh_the_same_whatever_their_length():
    short, long = scored([HERE] * 2, [HERE] * 2), scored([GONE] * 50, [HERE] * 50)
    assert average([short, long]).values["mask_overlap"] == 0.5
