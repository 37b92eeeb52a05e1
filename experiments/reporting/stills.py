"""Frames with each tracker's outline, for the report's filmstrips and for Figure 7."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame
from figtrack.core.errors import InputError
from figtrack.core.region import Region
from figtrack.datasets.model import Clip, Target
from figtrack.experiments.listing import Listing, find_predictions
from figtrack.experiments.results import Result
from figtrack.experiments.running.job import stored_predictions
from figtrack.experiments.running.scoring import Predictions


@dataclass(frozen=True)
class Still:
    """Outlines are lists of closed (x, y) polygons in the picture's pixels."""

    index: int
    picture: Frame
    truth: list[Array]
    outlines: Mapping[str, list[Array]]  # by tracker
    overlaps: Mapping[str, float]


def overlaps_over_time(table: Array) -> tuple[Array, Array]:
    """The frames that show the target, and their IoU: of masks if there are any, else of boxes."""
    by_mask = ~np.isnan(table["mask_iou"]) & (table["true_area"] > 0)
    rows, column = (by_mask, "mask_iou") if by_mask.any() else (~np.isnan(table["box_iou"]), "box_iou")
    return table["frame"][rows], table[column][rows]


def stills(target: Target, results: Sequence[Result], indices: Iterable[int], longest_side: int) -> list[Still]:
    """These annotated frames of a target, or none if its files are no longer there."""
    clip, indices = target.clip, sorted(set(indices))
    try:
        zoom = longest_side / max(clip.frames.shape)
        sources = {result.label: _predictions(result, clip) for result in results}
        boxes = {label: source.boxes() for label, source in sources.items()}
        series = {r.label: dict(zip(*overlaps_over_time(r.targets[target.name].table), strict=True)) for r in results}
        found = []
        for index, frame in zip(indices, clip.frames.read(indices), strict=True):
            regions = {label: source.regions(index, boxes[label], with_masks=True) for label, source in sources.items()}
            outlines = {label: _outline(each[target.position], zoom) for label, each in regions.items() if each}
            overlaps = {label: float(values[index]) for label, values in series.items() if index in values}
            size = [max(round(side * zoom), 1) for side in frame.shape[1::-1]]
            picture = cv2.resize(cv2.resize(frame, [2 * side for side in size]), size).astype(np.uint8)
            found.append(Still(index, picture, _outline(target.truth[index], zoom), outlines, overlaps))
    except (InputError, FileNotFoundError):
        return []
    return found


_listing = cache(Listing)


def _predictions(result: Result, clip: Clip) -> Predictions:
    outside = result.manifest.predictions
    return find_predictions(_listing(Path(outside)), clip) if outside else stored_predictions(result.folder, clip)


def _outline(region: Region, zoom: float) -> list[Array]:
    if region.mask is not None:
        contours = cv2.findContours(region.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        longest = sorted(contours, key=len, reverse=True)[:20]  # a noisy mask has thousands
        return [(cv2.approxPolyDP(contour, 0.6 / zoom, closed=True)[:, 0] + 0.5) * zoom for contour in longest]
    if region.box is None:
        return []
    x, y, width, height = region.box
    return [np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)]) * zoom]
