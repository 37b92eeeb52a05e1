import math

import numpy as np
import pytest

from figtrack import Box, Region
from figtrack.core.rules import Rules
from support import SHAPE, scoreboard, square

HERE, THIRD, GONE = (Region.from_mask(mask) for mask in (square(0), square(8), np.zeros(SHAPE, bool)))
DAVIS = Rules()


def scored(predicted, truth, rules=DAVIS):
    return scoreboard([(predicted, truth)], rules).summary


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (DAVIS, (1 / 3 + 1 + 0) / 3),
        (Rules(empty_truth_scores_zero=True), (1 / 3 + 1 + 0 + 0) / 4),
        (Rules(first_mask_counts=False, empty_truth_scores_zero=True), (1 + 0 + 0) / 3),
    ],
)
def test_which_frames_each_score_uses(rules, expected):
    values = scored([THIRD, HERE, GONE, GONE], [HERE, HERE, GONE, HERE], rules)
    assert values["mask_overlap"] == pytest.approx(expected)
    assert values["box_overlap"] == (1 + 0) / 2
    assert values["box_auc"] == pytest.approx(2 / 3 * 20 / 21)  # the true box stands in for the first
    assert values["precision"] == pytest.approx(2 / 3)
    assert values["j_mean"] == values["f_mean"] == 1  # the two middle frames


def test_boxes_have_no_mask_scores():
    box = Region.from_box(Box(0, 10, 16, 16))
    for values in (scored([box] * 3, [HERE] * 3), scored([HERE] * 3, [box] * 3)):
        assert values["box_overlap"] == 1
        assert all(math.isnan(values[name]) for name in ("mask_overlap", "mask_auc", "j_mean", "j_recall", "f_decay"))


def test_results_without_their_ends_get_j_and_f_only():
    values = scored([None, THIRD, None], [HERE] * 3)
    assert values["j_mean"] == 1 / 3
    assert {name for name, value in values.items() if not math.isnan(value)} == {
        *("j_mean", "j_recall", "j_decay", "f_mean", "f_recall", "f_decay", "jf_mean")
    }


def test_targets_weigh_the_same_whatever_their_length():
    short, long = ([HERE] * 2, [HERE] * 2), ([GONE] * 50, [HERE] * 50)
    assert scoreboard([short, long]).mean("mask_overlap") == 0.5
    assert scoreboard([short, long]).mean("ao") == 1 / 50  # but GOT-10k pools frames


def test_recall_is_strict_and_j_and_f_is_their_mean():
    half = Region.from_mask(square(0) & square(0, 18))
    values = scored([HERE, half, HERE, HERE], [HERE] * 4)
    assert (values["j_mean"], values["j_recall"]) == (0.75, 0.5)
    assert values["jf_mean"] == pytest.approx((values["j_mean"] + values["f_mean"]) / 2)


def test_a_target_that_is_annotated_only_where_it_is_given_has_no_scores():
    board = scoreboard([([HERE], [HERE]), ([HERE, THIRD], [HERE, HERE])])
    assert board.per_target.iloc[0].isna().all()
    assert board.mean("box_overlap") == 1 / 3
