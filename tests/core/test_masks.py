"""A mask means what a person sees."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from figtrack import InputError
from figtrack.core.masks.legend import settle
from figtrack.core.masks.reading import ByIndex, ByLegend, read_alone
from figtrack.core.masks.writing import write_labels, write_mask
from support import SHAPE, save, save_palette, square

MASK = square(8, 8)
DISC = cv2.circle(np.zeros((SHAPE[0] * 8, SHAPE[1] * 8), np.uint8), (200, 190), 100, 255, -1)
SOFT_DISC = cv2.resize(DISC, SHAPE[::-1], interpolation=cv2.INTER_AREA)


def coloured(colour, ground=0):
    return np.where(MASK[..., None], colour, ground).astype(np.uint8)


def paletted(path, indices, colours, **options):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    image.save(path, **options)
    return path


def read_all(paths):
    reader = ByLegend(settle(paths))
    return np.array([reader.labels(path) for path in paths])


def assert_same_objects(found, expected):
    """The same ground and the same objects, whatever their numbers."""
    pairs = set(zip(found.ravel().tolist(), expected.ravel().tolist(), strict=True))
    assert len(pairs) == len(np.unique(found)) == len(np.unique(expected)), pairs
    assert np.array_equal(found == 0, expected == 0)


SAVED_AS = {
    **{mode: lambda path, mode=mode: save(path, MASK, mode) for mode in ("L", "1", "LA", "RGB", "RGBA", "P")},
    **{f"black on white, {mode}": lambda path, mode=mode: save(path, ~MASK, mode) for mode in ("L", "1", "RGB", "P")},
    "0 and 1": lambda path: save(path, MASK.astype(np.uint8)),
    "0 and 1 in RGB": lambda path: save(path, coloured((1, 1, 1))),
    "floats": lambda path: save(path.with_suffix(".tif"), MASK.astype(np.float32)),
    "palette": lambda path: save_palette(path, MASK),
    "palette index 255": lambda path: save_palette(path, MASK * 255),
    "palette with white first": lambda path: paletted(path, ~MASK, [255] * 3 + [0] * 3),
    "palette with red first": lambda path: paletted(path, ~MASK, [255, 0, 0, 0, 0, 0]),
    "palette with void": lambda path: save_palette(path, MASK + 255 * square(40)),
    "palette that is all black": lambda path: paletted(path, MASK, [0] * 768),
    "palette with a transparent index": lambda path: paletted(path, ~MASK, [0, 0, 0, 9, 9, 9], transparency=1),
    "grey with void": lambda path: save(path, (MASK + 255 * square(40)).astype(np.uint8)),
    "16 bits": lambda path: save(path, MASK.astype(np.uint16) * 65535),
    "16-bit labels": lambda path: save(path, MASK.astype(np.uint16)),
    "JPEG": lambda path: save(path.with_suffix(".jpg"), MASK, quality=60),
    "JPEG, black on white": lambda path: save(path.with_suffix(".jpg"), ~MASK, quality=60),
    "anti-aliased": lambda path: save(
        path, np.where(MASK, 200, cv2.blur(MASK * np.uint8(255), (3, 3))).astype(np.uint8)
    ),
    "one soft shade": lambda path: save(path, np.where(MASK, 255, 100 * square(7, 7, 18)).astype(np.uint8)),
    "one dim grey": lambda path: save(path, MASK * np.uint8(100)),
    "a faint overlay": lambda path: save(path, coloured((255, 0, 0, 100))),
    "dark red": lambda path: save(path, coloured((128, 0, 0))),
    "red on white": lambda path: save(path, coloured((255, 0, 0), 255)),
    "a colour map": lambda path: save(path, coloured((253, 231, 36), (68, 1, 84))),
    "drawn on transparency": lambda path: save(path, coloured((0, 0, 0, 255))),
    "white with alpha": lambda path: save(path, coloured((0, 0, 0, 255)) | np.uint8([255, 255, 255, 0])),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_one_object_reads_the_same_however_it_was_saved(form, tmp_path):
    assert_same_objects(read_alone(SAVED_AS[form](tmp_path / "mask.png")), MASK)


def test_one_object_in_a_clip_of_mixed_forms(tmp_path):
    forms = ["L", "0 and 1", "palette", "JPEG", "16 bits", "LA"]
    paths = [SAVED_AS[form](tmp_path / f"{index}.png") for index, form in enumerate(forms)]
    assert_same_objects(read_all(paths), np.array([MASK] * len(paths)))


def saved_in(form, path, labels, colours, random):
    """Save a label map, given a colour for the ground and for each object."""
    if form == "palette":
        return paletted(path, labels, colours)
    if form == "optimised palette":
        order = random.permutation(len(colours))
        return paletted(path, np.argsort(order)[labels], colours[order])
    if form == "RGBA":
        return save(path, np.dstack([colours[labels], (labels > 0) * 255]).astype(np.uint8))
    if form == "16-bit":
        return save(path, (labels * 37 + 2000 * (labels > 0)).astype(np.uint16))
    if form in ("grey", "grey labels"):
        return save(path, (labels * (1 if form == "grey labels" else 42)).astype(np.uint8))
    return save(path.with_suffix(form), colours[labels].astype(np.uint8), lossless=True)


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    form=st.sampled_from(
        ["palette", "optimised palette", "RGBA", "16-bit", "grey", "grey labels", ".png", ".bmp", ".tif", ".webp"]
    ),
    ground=st.sampled_from([0, 255]),
)
def test_any_label_map_in_any_form_and_colours_reads_back_as_the_same_objects(seed, form, ground, tmp_path_factory):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("masks")
    count = random.integers(1, 7)
    maps = np.zeros((3, *SHAPE), int)
    for labels in maps:
        for label in np.flatnonzero(random.random(count) < 0.8) + 1:  # objects come and go
            (top, left), (height, width) = random.integers(1, 28, 2), random.integers(1, 18, 2)
            labels[top : top + height, left : left + width] = label
    maps[0, 40:46, 50:60] = 1
    colours = np.array([[ground] * 3, *random.integers(1, 255, (count, 3))])
    paths = [saved_in(form, folder / f"{index}.png", labels, colours, random) for index, labels in enumerate(maps)]
    assert_same_objects(read_all(paths), maps)


@pytest.mark.parametrize("blur", [0, 1, 3])
@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_a_soft_edge_is_no_object(mode, blur, tmp_path):
    soft = cv2.GaussianBlur(SOFT_DISC, (0, 0), blur) if blur else SOFT_DISC
    pixels = soft if mode == "L" else soft[..., None] * np.uint8([1, 0, 0])
    labels = read_alone(save(tmp_path / "disc.png", pixels, mode))
    assert len(np.unique(labels)) == 2
    assert np.array_equal(labels > 0, soft >= 128) or (mode == "P" and np.mean((labels > 0) != (soft >= 128)) < 0.02)


@pytest.mark.parametrize("quality", [60, 75, 95])
def test_two_colours_survive_jpeg(quality, tmp_path):
    labels = square(3, 5, 21) * 1 + square(35, 19, 19) * 2
    pixels = np.uint8([[0, 0, 0], [255, 0, 0], [0, 200, 0]])[labels]
    found = read_alone(save(tmp_path / "two.jpg", pixels, quality=quality))
    assert len(np.unique(found)) == 3
    assert np.mean(np.array([0, found[12, 12], found[28, 44]])[labels] != found) < 0.01


def test_a_close_up_keeps_its_black_ground(tmp_path):
    close_up = ~square(0, 0, 48) | square(10, 4, 40)
    assert np.array_equal(read_alone(save(tmp_path / "mask.png", close_up)) > 0, close_up)


def test_a_doubtful_ground_is_refused_with_a_remedy_that_works(tmp_path):
    figure = square(0, 0, 24)
    with pytest.raises(InputError, match=r"mask\.png: the ground could be black or white.*transparent"):
        read_alone(save(tmp_path / "mask.png", ~figure))
    assert_same_objects(read_alone(save(tmp_path / "mask.png", figure[..., None] * np.uint8([0, 0, 0, 255]))), figure)


def test_too_many_objects_are_refused(tmp_path):
    ids = np.arange(400, dtype=np.uint16).reshape(20, 20).repeat(8, 0).repeat(8, 1)
    with pytest.raises(InputError, match="over the limit of 254 objects"):
        read_alone(save(tmp_path / "ids.png", ids))


def test_written_masks_are_what_the_davis_tools_read(tmp_path):
    write_mask(tmp_path / "one.png", MASK)
    write_labels(tmp_path / "two.png", MASK * np.uint8(2))
    with Image.open(tmp_path / "one.png") as one, Image.open(tmp_path / "two.png") as two:
        assert np.array_equal(one, MASK * 255)
        assert np.array_equal(two, MASK * 2)
        assert two.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
    assert [ByIndex().labels(tmp_path / name).max() for name in ("one.png", "two.png")] == [1, 2]


def test_a_real_mask_with_alpha(real):
    path = real / "odd/grey-with-alpha.png"
    assert np.array_equal(read_alone(path) > 0, cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) >= 128)
