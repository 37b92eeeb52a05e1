"""Settling what the masks of results from elsewhere mean, with the truth at hand."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from figtrack.core.errors import InputError
from figtrack.core.masks.legend import PALETTE_LABELS, VOID, Legend, Meaning, matched, settle
from figtrack.core.masks.picture import INDEX_SHIFT
from figtrack.core.masks.reading import ByLegend
from figtrack.datasets.model import Clip
from figtrack.metrics.overlap import mask_iou

LEAST_LIKENESS = 0.3  # IoU with the truth, at which a dark figure is the target and not a hole in a flood


@dataclass(frozen=True)
class TheirLegend:
    """Gives the legend of some of a folder's masks, with the labels of the clip's targets."""

    clip: Clip
    paths: Mapping[int, Path]

    def __call__(self, paths: Sequence[Path]) -> Legend:
        legend, labels = settle(paths, dark_ground=not self._has_own_ground), self.clip.objects
        figures = [meaning for meaning in legend.meanings if meaning.label]
        if not labels:
            return legend.as_one()
        if len(labels) == len(legend.objects) == 1 and (figures[0].form != "palette" or figures[0].number == VOID):
            return legend.relabelled(dict.fromkeys(legend.objects, *labels))  # a picture of the only object
        try:
            return _with_usual_colours(matched(legend, self._true_legend, labels), labels)
        except InputError as error:
            raise InputError(f"{paths[0].parent}: {error}") from None

    @property
    def _true_legend(self) -> Legend | None:
        return self.clip.reader.legend if isinstance(self.clip.reader, ByLegend) else None

    @cached_property
    def _has_own_ground(self) -> bool:
        """Whether the results' ground is not black. A tracker that has flooded the frame only looks like that."""
        index, path = next(((i, p) for i, p in self.paths.items() if i in self.clip.masks), (None, None))
        if index is None or path is None:
            return False
        with suppress(InputError):
            seen = settle([path])
            grounds = {ground.colour for ground in seen.grounds}
            if grounds <= {0} or not seen.objects:
                return False
            if self._true_legend and grounds == {ground.colour for ground in self._true_legend.grounds}:
                return True
            truth = self.clip.mask_reader.labels(self.clip.masks[index])
            return mask_iou(ByLegend(seen).labels(path), truth) >= LEAST_LIKENESS
        return False


def _with_usual_colours(legend: Legend, labels: Sequence[int]) -> Legend:
    """Where the masks have the usual palette, foresee its other labels, so that a late object is no surprise."""
    usual = {label << INDEX_SHIFT | colour: label for colour, label in PALETTE_LABELS.items() if label in labels}
    if any(meaning.form != "palette" or usual.get(meaning.shade, 0) != meaning.label for meaning in legend.meanings):
        return legend
    return replace(legend, meanings=(*legend.meanings, *(Meaning("palette", *pair) for pair in usual.items())))
