"""VOT's overlap, which counts pixels, and the failures and expected overlap of its multi-start protocol."""

import numpy as np

from figtrack.core.arrays import Array, Mask
from figtrack.core.raster import filled, whole_pixels
from figtrack.core.region import Region
from figtrack.metrics.measures import RegionPair

LOW_OVERLAP = 0.1
GRACE = 10  # frames of low overlap in a row that make a failure


def _bounds(region: Region) -> Array:
    """Return a region's least and greatest (x, y), both inside it. An empty region sits at the origin."""
    if (box := region.extent) is None:
        return np.zeros((2, 2), int)
    if region.polygon is not None:
        corners = whole_pixels(region.polygon)
        return np.array([corners.min(axis=0), corners.max(axis=0)])
    x, y, width, height = whole_pixels(np.array(tuple(box)))
    return np.array([(x, y), (x + width - 1, y + height - 1)])


def _drawn(region: Region, bounds: Array, least: Array, greatest: Array) -> Mask:
    """Draw a region in the window between two corners, which lies inside the frame."""
    (left, top), (width, height) = least.tolist(), (greatest - least + 1).tolist()
    if region.mask is not None:
        return region.mask[top : top + height, left : left + width]
    if region.polygon is not None:
        return filled(region.polygon, left, top, width, height)
    mask = np.zeros((height, width), bool)
    if region.box is not None:
        (x, y), (right, bottom) = np.maximum(bounds - least + [[0], [1]], 0)
        mask[y:bottom, x:right] = True
    return mask


def vot_overlap(pair: RegionPair) -> float:
    """Compute the IoU of two regions' pixels inside the frame, as VOT's toolkit does. Two empty regions give 1."""
    regions = pair.predicted, pair.true
    bounds = [_bounds(region) for region in regions]
    least, greatest = np.minimum(*bounds)[0], np.maximum(*bounds)[1]
    if (least >= greatest).any():
        return 1.0
    least, greatest = np.maximum(least, 0), np.minimum(greatest, np.array(pair.shape[1::-1]) - 1)
    if (least >= greatest).any():
        return 0.0
    first, second = (_drawn(region, own, least, greatest) for region, own in zip(regions, bounds, strict=True))
    if pair.ignored is not None:
        counted = ~pair.ignored[least[1] : greatest[1] + 1, least[0] : greatest[0] + 1]
        first, second = first & counted, second & counted
    return int(np.count_nonzero(first & second)) / max(int(np.count_nonzero(first | second)), 1)


def is_shown(region: Region) -> bool:
    """Say whether VOT takes a region for not empty. A mask that is one pixel wide or high is empty."""
    return (box := region.extent) is not None and min(box.width, box.height) > (region.mask is not None)


def frames_before_failure(overlaps: Array, visible: Array) -> int:
    """Count a run's frames up to the first of `GRACE` in a row in which it misses a visible target."""
    missed = np.r_[0, np.cumsum((overlaps <= LOW_OVERLAP) & visible)]
    failures = np.flatnonzero(missed[GRACE:] - missed[:-GRACE] == GRACE)
    return int(failures[0]) if len(failures) else len(overlaps)


def expected_overlaps(overlaps: Array, tracked: int, lengths: Array) -> tuple[Array, Array]:
    """Return a run's mean overlap over each of these lengths, and whether it has a say at that length.

    Overlaps are 0 from a failure on. A run that ended without one says nothing about greater lengths.
    """
    sums = np.r_[0, np.cumsum(np.where(np.arange(len(overlaps)) < tracked, overlaps, 0)[1:])]
    within = lengths < len(overlaps)
    means = sums[np.minimum(lengths, len(overlaps) - 1)] / np.maximum(np.where(within, lengths, lengths - 1), 1)
    counts = within | (tracked < len(overlaps))
    return means * counts, counts
