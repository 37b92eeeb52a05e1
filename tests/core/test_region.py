import numpy as np
import pytest

from figtrack import Box, Region
from support import SHAPE, square


def test_the_box_of_a_mask_covers_its_pixels_wholly():
    assert Region.from_mask(square(4, 10, 16)).box == Box(4, 10, 16, 16)
    assert Region.from_mask(square(4).T).box == Box(10, 4, 16, 16)


def test_an_empty_mask_has_no_box():
    assert Region.from_mask(np.zeros(SHAPE, bool)).box is None
    assert not Region.empty().to_mask(SHAPE).any()


@pytest.mark.parametrize(
    ("box", "pixels"),
    [(Box(4, 10, 16, 16), 256), (Box(-8, -8, 16, 16), 64), (Box(3.1, 3.1, 0.2, 0.2), 1), (Box(70, 0, 5, 5), 0)],
)
def test_a_box_fills_what_it_covers_of_the_frame(box, pixels):
    assert Region.from_box(box).to_mask(SHAPE).sum() == pixels


@pytest.mark.parametrize(
    ("mask", "cause"),
    [(np.zeros((4, 4, 3), bool), "shape"), (np.full((4, 4), np.nan), "NaN"), (np.ones((4, 4)), "threshold")],
)
def test_what_is_no_mask_is_refused(mask, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Region.from_mask(mask)
