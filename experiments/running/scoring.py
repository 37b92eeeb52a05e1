"""Scoring a clip's predictions, ours or anyone's, as they are made or from files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figtrack.core.arrays import Array, Shape
from figtrack.core.boxfile import read_boxes
from figtrack.core.errors import InputError
from figtrack.core.images import size_mismatch
from figtrack.core.masks import read_masks
from figtrack.core.region import Box, Region
from figtrack.datasets.model import Clip
from figtrack.metrics.scores import ROW, score_frame


@dataclass(frozen=True)
class Prediction:
    """Each target's region in one frame, or None if the results lack that frame."""

    index: int
    regions: list[Region] | None
    file: Path | None = None  # that the masks came from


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

    def __iter__(self) -> Iterator[Prediction]:
        """Those of the annotated frames."""
        boxes = self.boxes()
        for index in self.clip.annotated:
            yield Prediction(index, self.regions(index, boxes, index in self.clip.masks), self.masks.get(index))


def score_clip(clip: Clip, predictions: Iterable[Prediction]) -> list[Array]:
    """Each target's table, with a row for each annotated frame. Other frames' predictions are passed over."""
    annotated, rows = set(clip.annotated), []
    for prediction in predictions:
        index, regions = prediction.index, prediction.regions
        if index in annotated:
            truths = clip.truth(index)
            if regions and regions[0].mask is not None:
                _check_size(prediction, regions[0].mask.shape, clip, truths[0])
            rows.append([score_frame(index, regions[n] if regions else None, truth) for n, truth in enumerate(truths)])
    return list(np.array(rows, ROW).T)


def _check_size(prediction: Prediction, shape: Shape, clip: Clip, truth: Region) -> None:
    what = prediction.file or "The frame"
    if truth.mask is not None and shape != truth.mask.shape:
        raise size_mismatch(what, shape, truth.mask.shape, str(clip.masks[prediction.index]))
    if truth.mask is None and shape != clip.frames.shape:
        raise size_mismatch(what, shape, clip.frames.shape, str(clip.frames.files[0]))
