"""Pure measures on masks and boxes, and the registry of scores. docs/scores.md states the rules."""

from figtrack.metrics.boundary import boundary_f
from figtrack.metrics.overlap import box_iou, centre_error, mask_iou

__all__ = ["boundary_f", "box_iou", "centre_error", "mask_iou"]
