"""Protocols: each is a function from a clip to its episodes."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from figtrack.core.arrays import Array, Shape
from figtrack.core.boxtrack import are_boxes, row_of
from figtrack.core.errors import InputError
from figtrack.core.region import Box, Region
from figtrack.datasets.model import Clip
from figtrack.experiments.episodes import Episode, Prompt
from figtrack.metrics.boxrules import rounded

TRE_STARTS = 20
TRE_LEAST_FRAMES = 20
SRE_STEP = 0.1  # of the box's size
SRE_SHIFTS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
SRE_CORNERS = {"top-left": (-1, -1), "top-right": (1, -1), "bottom-left": (-1, 1), "bottom-right": (1, 1)}
SRE_SCALES = (0.8, 0.9, 1.1, 1.2)
ANCHOR_SPACING = 50  # frames


def one_pass(clip: Clip) -> list[Episode]:
    """Track all targets together, each from the frame in which it first shows."""
    return [Episode("", range(len(clip.frames)), tuple(Prompt(target.start, target.id) for target in clip.targets))]


def temporal(clip: Clip, target: int) -> Iterator[Episode]:
    """Start at 20 evenly spread frames, and go on to the end each time: OTB's TRE."""
    candidates = _otb_candidates(clip, target)
    places = [k * len(candidates) // (TRE_STARTS - 1) for k in range(TRE_STARTS - 1)]
    for start in dict.fromkeys(candidates[[*places, -1]].tolist()):
        yield Episode(f"from-{start:05d}", range(start, len(clip.frames)), (Prompt(start, target),))


def spatial(clip: Clip, target: int) -> Iterator[Episode]:
    """Start from eight shifted and four scaled versions of the first box: OTB's SRE."""
    start = int(_otb_candidates(clip, target)[0])
    x, y, width, height = row_of(clip.truth(start)[target].box)
    corner, size = np.array([x + 1, y + 1]), np.array([width, height])  # OTB rounds in pixels that count from 1

    def episode(name: str, corner: Array, size: Array, scale: float = 1.0) -> Episode:
        prompt = Prompt(start, target, Region(_inside(corner, size, clip.frames.shape)))
        return Episode(name, range(start, len(clip.frames)), (prompt,), scale)

    for name, way in SRE_SHIFTS.items():
        yield episode(name, corner + np.array(way) * np.ceil(SRE_STEP * size), size)
    for name, way in SRE_CORNERS.items():
        near = np.where(np.array(way) < 0, rounded(corner - SRE_STEP * size), corner)
        far = np.where(np.array(way) > 0, rounded(corner + size - 1 + SRE_STEP * size), corner + size - 1)
        yield episode(name, near, far - near + 1)
    for scale in SRE_SCALES:
        yield episode(f"scale-{scale}", rounded(corner + size / 2 - scale * size / 2), rounded(scale * size), scale)


def multi_start(clip: Clip, target: int) -> Iterator[Episode]:
    """Start at each anchor, and go forward to the end or backward to the beginning: VOT's protocol."""
    if clip.anchors is None:
        directions = anchor_directions(np.flatnonzero(are_boxes(_true_boxes(clip, target))), len(clip.frames))
    else:
        directions = {anchor: int(clip.anchors[anchor]) for anchor in np.flatnonzero(clip.anchors).tolist()}
    for anchor, way in directions.items():
        frames = range(anchor, len(clip.frames) if way > 0 else -1, way)
        yield Episode(f"anchor-{anchor:05d}", frames, (Prompt(anchor, target),))


def anchor_directions(shown: Array, length: int) -> dict[int, int]:
    """Put anchors at the first frame, every 50th and the last, or at the nearest frames that show the target.

    Each heads the longer way: 1 is forward, and −1 backward.
    """
    wanted = (*range(0, length, ANCHOR_SPACING), length - 1)
    anchors = [int(shown[np.abs(shown - frame).argmin()]) for frame in wanted]
    return {anchor: 1 if length - 1 - anchor >= anchor else -1 for anchor in anchors}


def _for_each_target(protocol: Callable[[Clip, int], Iterator[Episode]], clip: Clip) -> list[Episode]:
    """Run each target alone, since where it can start is its own matter."""
    several = len(clip.names) > 1
    return [
        Episode(f"{target}-{one.name}" if several else one.name, one.frames, one.prompts, one.scale)
        for target in clip.names
        for one in protocol(clip, target)
    ]


def _true_boxes(clip: Clip, target: int) -> Array:
    """Return a target's box in each frame, with NaN where it is unknown or hidden."""
    rows, known = clip.box_track.rows.copy(), clip.annotated(target)
    for index in clip.drawn:
        if known[index] and not clip.box_track.known[index]:
            rows[index] = row_of(clip.truth(index)[target].box)
    rows[~known | clip.hidden_for(target)] = np.nan
    return rows


def _otb_candidates(clip: Clip, target: int) -> Array:
    """List the frames at which OTB lets a run start. A clip that is too short for any starts where it can."""
    rows = _true_boxes(clip, target)
    fit = np.all(rows > (-1, -1, 0, 0), axis=1) & (np.arange(len(rows)) <= len(rows) - TRE_LEAST_FRAMES)
    if clip.unfit_starts is not None:
        fit &= ~clip.unfit_starts
    if not are_boxes(rows).any():
        raise InputError(f"{clip.names[target]} is never visible, so no run can start on it.")
    return np.flatnonzero(fit) if fit.any() else np.flatnonzero(are_boxes(rows))[:1]


def _inside(corner: Array, size: Array, shape: Shape) -> Box:
    """Move a box that counts from 1 in from the left and the top, and trim it on the right and the bottom."""
    corner = np.clip(corner, 1, shape[1::-1])
    size = np.clip(size, 1, np.array(shape[1::-1]) - corner + 1)
    return Box(*(corner - 1).tolist(), *size.tolist())


PROTOCOLS: dict[str, Callable[[Clip], list[Episode]]] = {
    "one-pass": one_pass,
    "tre": partial(_for_each_target, temporal),
    "sre": partial(_for_each_target, spatial),
    "multi-start": partial(_for_each_target, multi_start),
}
