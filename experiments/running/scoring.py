"""Scoring a clip's predictions on disk, ours or anyone's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figtrack.core.arrays import Array, Shape
from figtrack.core.boxfile import read_boxes
from figtrack.core.errors import InputError
from figtrack.core.images import read_masks, size_mismatch
from figtrack.core.region import Box, Region
from figtrack.datasets.model import Clip
from figtrack.metrics.scores import ROW, score_frame


@dataclass(frozen=True)
class Predictions:
    """A clip's results: mask files by frame, a box file for each target, or both."""

    clip: Clip
    masks: Mapping[int, Path]
    box_files: Sequence[Path] = ()

    def boxes(self) -> list[list[Box | None]]:
        """Each target's box in each frame."""
        length, tracks = len(self.clip.frames), []
        for path in self.box_files:
            boxes = read_boxes(path)
            if len(boxes) not in (length, length + self.clip.skipped):
                raise InputError(f"{path} has {len(boxes)} boxes for {length} frames. Give one row for each frame.")
            tracks.append(boxes[-length:])
        return tracks

    def regions(self, index: int, boxes: list[list[Box | None]], with_masks: bool) -> list[Region] | None:
        """Each target's region in a frame, or None if the results lack it."""
        if index not in self.masks or (boxes and not with_masks):
            return [Region(track[index]) for track in boxes] or None
        objects = self.clip.objects
        masks = read_masks(self.masks[index], objects if len(objects) > 1 else ())
        if not boxes:
            return [Region.from_mask(mask) for mask in masks]
        return [Region(track[index], mask) for track, mask in zip(boxes, masks, strict=True)]


def score_clip(predictions: Predictions) -> list[Array]:
    """Each target's table, with a row for each annotated frame."""
    clip, boxes, rows = predictions.clip, predictions.boxes(), []
    for index in clip.annotated:
        truths = clip.truth(index)
        regions = predictions.regions(index, boxes, with_masks=index in clip.masks)
        if regions and regions[0].mask is not None:
            _check_size(predictions.masks[index], regions[0].mask.shape, clip, index, truths[0])
        rows.append([score_frame(index, regions[n] if regions else None, truth) for n, truth in enumerate(truths)])
    return list(np.array(rows, ROW).T)


def _check_size(path: Path, shape: Shape, clip: Clip, index: int, truth: Region) -> None:
    if truth.mask is not None and shape != truth.mask.shape:
        raise size_mismatch(path, shape, truth.mask.shape, str(clip.masks[index]))
    if truth.mask is None and shape != clip.frames.shape:
        raise size_mismatch(path, shape, clip.frames.shape, str(clip.frames.files[0]))
