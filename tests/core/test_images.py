import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from figtrack import InputError
from figtrack.core.images import image_shape, images_in, read_frame
from figtrack.core.masks.reading import read_alone
from support import picture, save, square

MASK = square(8, 8)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("read", [read_frame, read_alone])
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
    assert np.array_equal(read_frame(deep), np.dstack([MASK * 128] * 3))
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = save(tmp_path / "turned.jpg", picture(MASK), exif=exif)
    assert read_frame(turned).shape[:2] == image_shape(turned) == MASK.shape[::-1]


def test_listing_is_natural_and_skips_system_files(tmp_path):
    for name in ("10.PNG", "9.png", "._9.png", ".DS_Store", "Thumbs.db"):
        (tmp_path / name).touch()
    assert [path.name for path in images_in(tmp_path)] == ["9.png", "10.PNG"]
