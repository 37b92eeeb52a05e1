import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from figtrack import InputError
from figtrack.core.images import image_shape, images_in, read_frame
from figtrack.core.masks import read_masks, write_labels, write_mask
from support import picture, save, save_palette, square

MASK = square(8, 8)


def coloured(colour):
    return (MASK[..., None] * np.array(colour)).astype(np.uint8)


def inverted_palette(path):
    image = Image.fromarray((~MASK).astype(np.uint8))
    image.putpalette([255, 255, 255, 0, 0, 0])
    image.save(path)
    return path


SAVED_AS = {
    **{mode: lambda path, mode=mode: save(path, MASK, mode) for mode in ("L", "1", "LA", "RGB", "RGBA", "P")},
    "0 and 1": lambda path: save(path, MASK.astype(np.uint8)),
    "0 and 1 in RGB": lambda path: save(path, coloured((1, 1, 1))),
    "palette": lambda path: save_palette(path, MASK),
    "palette index 255": lambda path: save_palette(path, MASK * 255),
    "palette with white first": inverted_palette,
    "palette with void": lambda path: save_palette(path, MASK + 255 * square(40)),
    "16 bits": lambda path: save(path, MASK.astype(np.uint16) * 65535),
    "16-bit labels": lambda path: save(path, MASK.astype(np.uint16)),
    "JPEG": lambda path: save(path.with_suffix(".jpg"), MASK, quality=60),
    "anti-aliased": lambda path: save(
        path, np.where(MASK, 200, cv2.blur(MASK * np.uint8(255), (3, 3))).astype(np.uint8)
    ),
    "one dim grey": lambda path: save(path, MASK * np.uint8(100)),
    "a faint overlay": lambda path: save(path, coloured((255, 0, 0, 100))),
    "dark red": lambda path: save(path, coloured((128, 0, 0))),
    "drawn on transparency": lambda path: save(path, coloured((0, 0, 0, 255))),
    "white with alpha": lambda path: save(path, coloured((0, 0, 0, 255)) | np.uint8([255, 255, 255, 0])),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_mask_reads_the_same_however_it_was_saved(form, tmp_path):
    assert np.array_equal(read_masks(SAVED_AS[form](tmp_path / "mask.png"))[0], MASK)


@pytest.mark.parametrize("other", [(0, 0, 128), (0, 255, 0)])
def test_colours_that_would_vanish_are_refused_by_name(other, tmp_path):
    pixels = coloured((128, 0, 0))
    pixels[0, 0] = other
    with pytest.raises(InputError, match=r"two\.png has several colours"):
        read_masks(save(tmp_path / "two.png", pixels))


def test_a_picture_of_one_object_cannot_stand_for_several(tmp_path):
    with pytest.raises(InputError, match="one object, not 2"):
        read_masks(save(tmp_path / "mask.png", MASK), (1, 2))


def test_written_masks_are_what_the_davis_tools_read(tmp_path):
    write_mask(tmp_path / "one.png", MASK)
    write_labels(tmp_path / "two.png", MASK * np.uint8(2))
    with Image.open(tmp_path / "one.png") as one, Image.open(tmp_path / "two.png") as two:
        assert np.array_equal(one, MASK * 255)
        assert np.array_equal(two, MASK * 2)
        assert two.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("read", [read_frame, read_masks])
def test_a_truncated_image_is_refused_by_name(read, suffix, tmp_path):
    path = save(tmp_path / f"cut{suffix}", np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8))
    path.write_bytes(path.read_bytes()[:1200])
    with pytest.raises(InputError, match=f"cut{suffix} is truncated"):
        read(path)


@pytest.mark.parametrize("side", [7000, 11_000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(side, tmp_path):
    data = bytearray(save(tmp_path / "huge.png", MASK).read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(InputError, match=r"huge\.png is.* over the limit"):
        read_frame(tmp_path / "huge.png")


def test_8k_is_admitted(tmp_path):
    assert image_shape(save(tmp_path / "8k.png", np.zeros((4320, 7680), np.uint8), "1")) == (4320, 7680)


def test_frames_become_upright_8_bit_rgb(tmp_path):
    deep = save(tmp_path / "deep.png", MASK.astype(np.uint16) * 0x8000)
    assert np.array_equal(read_frame(deep), coloured((128, 128, 128)))
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = save(tmp_path / "turned.jpg", picture(MASK), exif=exif)
    assert read_frame(turned).shape[:2] == image_shape(turned) == MASK.shape[::-1]


def test_listing_is_natural_and_skips_system_files(tmp_path):
    for name in ("10.PNG", "9.png", "._9.png", ".DS_Store", "Thumbs.db"):
        (tmp_path / name).touch()
    assert [path.name for path in images_in(tmp_path)] == ["9.png", "10.PNG"]


def test_a_real_mask_with_alpha(real):
    path = real / "odd/grey-with-alpha.png"
    assert np.array_equal(read_masks(path)[0], cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) >= 128)
