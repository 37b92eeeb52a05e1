"""Reading and writing masks."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from figtrack.core.arrays import Array, Mask
from figtrack.core.errors import InputError
from figtrack.core.images import decoded, opened

VOID = 255  # in a label map: not annotated
LARGEST_GREY_LABEL = 63  # a lossless grey image with nothing brighter holds labels, not shades
MOST_GREY_OBJECTS = 4  # a palette image with more greys than this has soft edges, not labels


def read_labels(path: Path) -> Array:
    """A mask file as uint8 labels, or as booleans if it is a picture of one object. docs/scores.md gives the rule."""
    with opened(path) as image:
        if image.mode == "P":
            return _palette_labels(image)
        lossless = image.format != "JPEG"
        if image.mode.startswith("I"):
            deep = np.asarray(image)
            return _grey_labels((deep >> 8 if deep.max() > 255 else deep).astype(np.uint8), lossless)
        if image.mode in ("1", "L"):
            return _grey_labels(decoded(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION), lossless)
        return _colour_labels(np.asarray(image.convert("RGBA")), lossless, path)


def _palette_labels(image: Image.Image) -> Array:
    """The indices, unless this is a grey picture that an optimiser has paletted, in any order."""
    indices = np.asarray(image)
    colours = np.reshape(image.getpalette() or [], (-1, 3))[: int(indices.max()) + 1]
    if len(colours) <= indices.max() or (colours != colours[:, :1]).any() or colours.max() < 128:
        return indices
    shaded = len(objects_in(indices)) > MOST_GREY_OBJECTS
    white_first = colours[0, 0] >= 128 and np.mean(indices[[0, -1]] != 0) > 0.5  # and index 0 is not the surround
    return np.asarray(colours[:, 0][indices] >= 128) if shaded or white_first else indices


def _grey_labels(grey: Array, lossless: bool) -> Array:
    brightest = grey.max()
    if lossless and brightest <= LARGEST_GREY_LABEL:
        return grey
    if lossless and brightest < 128 and np.isin(grey, (0, brightest)).all():  # one dim shade on black
        return np.asarray(grey > 0)
    return np.asarray(grey >= 128)


def _colour_labels(rgba: Array, lossless: bool, path: Path) -> Array:
    rgb, opaque = rgba[..., :3], rgba[..., 3] > rgba[..., 3].max() // 2
    if not opaque.all():
        if not rgb[opaque].any():  # drawn in black on nothing
            return np.asarray(opaque)
        rgb = rgb * opaque[..., None]
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    if (rgb == rgb[..., :1]).all():
        return _grey_labels(grey, lossless)
    red, green, blue = cv2.split(rgb)
    strongest = np.maximum(np.maximum(red, green), blue)
    if grey.max() >= 128:
        # An area of strong but dark colour, such as red beside green, would vanish. A soft edge is too thin to count.
        dark = (strongest >= 128) & (grey < 128) & (np.minimum(np.minimum(red, green), blue) < 32)
        if not cv2.erode(dark.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0).any():
            return np.asarray(grey >= 128)
    elif (rgb[strongest > 0] == rgb[strongest > 0][0]).all():
        return np.asarray(strongest > 0)
    raise InputError(
        f"{path} has several colours, so the target is unclear. Save it as a palette PNG, or as white on black."
    )


def objects_in(labels: Array) -> tuple[int, ...]:
    """The labels in a map, without background and void."""
    counts = cv2.calcHist([labels.view(np.uint8)], [0], None, [256], [0, 256]).ravel()
    return tuple(label for label in range(1, VOID) if counts[label])


def read_masks(path: Path, objects: tuple[int, ...] = ()) -> list[Mask]:
    """The mask of each labelled object; with none named, one mask of all that is not background."""
    labels = read_labels(path)
    if not objects and labels.dtype != bool and labels.max() == VOID and objects_in(labels):
        return [(labels != 0) & (labels != VOID)]  # beside real labels, 255 is void and not the object
    if not objects:
        return [labels.astype(bool, copy=False)]
    if labels.dtype == bool and len(objects) > 1 and labels.any():
        raise InputError(f"{path} shows one object, not {len(objects)} labelled ones. Save it as a palette PNG.")
    return [labels == label for label in objects]


def write_grey(path: Path, levels: Array) -> None:
    """Save 8-bit levels as a PNG, tuned for the long runs in a mask."""
    options = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
    path.write_bytes(cv2.imencode(".png", levels, options)[1].data)


def write_mask(path: Path, mask: Mask) -> None:
    """Save one object as DAVIS 2016 does: 255 on 0."""
    write_grey(path, mask.view(np.uint8) * np.uint8(255))


def write_labels(path: Path, labels: Array) -> None:
    """Save several objects as DAVIS 2017 does: indices into the PASCAL VOC palette."""
    image = Image.fromarray(labels)
    image.putpalette(_PALETTE)
    image.save(path, compress_level=1)


# Bits 0, 3, 6 of a label go to the top of red; 1, 4, 7 to green; 2, 5 to blue.
_PALETTE = bytes(
    sum((label >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
    for label in range(256)
    for channel in range(3)
)
