"""Reading image files, within a limit of size."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from figtrack.core.arrays import Frame, Shape
from figtrack.core.errors import InputError
from figtrack.core.files import files_in

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".gif")
MAX_PIXELS = 8192 * 4320  # full-format 8K
ORIENTATION = 0x0112  # the EXIF tag; values from 5 up swap width and height


def images_in(folder: Path) -> list[Path]:
    return files_in(folder, IMAGE_SUFFIXES)


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path} is {width}×{height}, over the limit of 8192×4320 pixels (8K). Scale it down.")


def size_mismatch(what: object, shape: Shape, expected: Shape, other: str) -> InputError:
    return InputError(
        f"{what} is {shape[1]}×{shape[0]} but {other} is {expected[1]}×{expected[0]}. Give them one size."
    )


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """An image whose header is checked. A failure to decode it inside the block becomes an `InputError`."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
        with image:
            check_size(path, *image.size)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} is over the limit of 8192×4320 pixels (8K). Scale it down.") from error
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} is truncated, corrupt or not an image ({error}). Replace it.") from error


def orientation(image: Image.Image) -> int:
    """Return an image's EXIF orientation, from its header alone. 1 is upright."""
    tagged = "exif" in image.info or image.format == "TIFF"
    value = image.getexif().get(ORIENTATION, 1) if tagged else 1
    return int(value) if value in range(1, 9) else 1


def image_shape(path: Path) -> tuple[int, int]:
    """An image's height and width when upright, from its header alone."""
    with opened(path) as image:
        turned = image.format != "TIFF" and orientation(image) >= 5  # Pillow turns a TIFF's size itself
        return image.size if turned else image.size[::-1]


def read_frame(path: Path) -> Frame:
    """Read any image as 8-bit RGB, upright. OpenCV decodes a photograph in half of Pillow's time."""
    with opened(path):
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
        if pixels is None:
            raise ValueError("its pixels cannot be decoded")
        return np.asarray(pixels, np.uint8)
