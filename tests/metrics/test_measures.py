import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from figtrack import Box, InputError
from figtrack.metrics import series
from figtrack.metrics.boundary import boundary, boundary_f
from figtrack.metrics.means import Weighted, interval
from figtrack.metrics.overlap import box_iou, centre_error, mask_iou
from figtrack.metrics.rows import DOES_NOT_APPLY, Part
from support import SHAPE, square

EMPTY = np.zeros(SHAPE, bool)


def test_overlap_on_paper():
    assert mask_iou(square(0), square(8)) == box_iou(Box(0, 0, 16, 16), Box(8, 0, 16, 16)) == 1 / 3
    assert (mask_iou(EMPTY, EMPTY), mask_iou(EMPTY, square(0))) == (1, 0)
    assert box_iou(Box(0, 0, 1, 1), Box(5, 5, 1, 1)) == box_iou(None, Box(0, 0, 1, 1)) == 0
    assert centre_error(Box(0, 0, 2, 2), Box(2, 3, 4, 4)) == 5


def test_the_boundary_at_the_image_edge():
    assert boundary(np.array([[0, 0], [0, 1]], bool)).tolist() == [[True, True], [True, False]]
    assert not boundary(~EMPTY).any()
    assert (boundary_f(EMPTY, EMPTY), boundary_f(EMPTY, ~EMPTY), boundary_f(EMPTY, square(4))) == (1, 1, 0)


@given(st.integers(0, 10_000), st.sampled_from([(30, 40), (240, 360), (480, 854)]))
def test_f_against_all_pairwise_distances(seed, shape):
    random = np.random.default_rng(seed)
    first, second = (square(*random.integers(0, 25, 2), 14, shape) ^ (random.random(shape) < 1e-4) for _ in range(2))
    near = cdist(np.argwhere(boundary(first)), np.argwhere(boundary(second))) <= math.ceil(0.008 * math.hypot(*shape))
    precision, recall = near.any(axis=1).mean(), near.any(axis=0).mean()
    expected = 2 * precision * recall / (precision + recall) if precision else 0
    assert boundary_f(first, second) == pytest.approx(expected, abs=1e-12)


def test_thresholds_are_strict_for_overlap_and_inclusive_for_error():
    assert series.success_curve(np.ones(3)).mean() == pytest.approx(20 / 21)
    assert series.success_curve(np.array([0.5]))[9:11].tolist() == [1, 0]
    assert series.precision_curve(np.array([20, 20.01, math.inf, 0]))[20] == 0.5


@pytest.mark.parametrize(("length", "expected"), [(1000, 874 - 125), (7, 5.5 - 1), (5, 3.5 - 0.5), (1, 0)])
def test_decay_of_a_ramp(length, expected):
    # Of 1,000 frames the bins are 0–250 and 749–999; of 7 they are 0–2 and 5–6, as 1.5 and 4.5 round up.
    assert series.decay(-np.arange(length, dtype=float)) == expected


def test_the_interval_is_near_the_normal_one_and_wider_when_targets_share_videos():
    values = np.random.default_rng(1).normal(size=200)
    apart = interval(Weighted.of(list(map(Part, values)), [str(index) for index in range(200)]))
    assert apart.high - apart.low == pytest.approx(2 * 1.96 * values.std() / math.sqrt(200), rel=0.05)
    copies = interval(Weighted.of(list(map(Part, np.repeat(values, 4))), [str(index // 4) for index in range(800)]))
    assert copies.high - copies.low == pytest.approx(apart.high - apart.low)


def test_the_one_mean_leaves_out_what_does_not_apply_and_is_spoilt_by_what_is_lacking():
    def mean(*parts):
        return Weighted.of(parts, ["video"] * len(parts)).mean()

    assert mean(Part(1), DOES_NOT_APPLY, Part(0, weight=3)) == 0.25
    assert mean(Part(1, group="a"), Part(1, group="a"), Part(0, group="b")) == 0.5
    assert math.isnan(mean(Part(1), Part(math.nan)))
    assert math.isnan(mean(DOES_NOT_APPLY))


def test_the_public_measures_take_any_boolean_or_integer_masks_and_plain_boxes():
    assert mask_iou(square(0) * np.uint8(255), (square(8) * 2).tolist()) == 1 / 3
    assert boundary_f(square(0) * np.int64(256), square(0).T.copy().T) == 1
    assert box_iou((0, 0, 4, 4), np.array([0, 0, 4, 2])) == 0.5
    for wrong in (square(0) * 0.5, square(0).T, square(0)[None]):
        with pytest.raises(InputError):
            mask_iou(wrong, square(0))
