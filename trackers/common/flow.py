"""Dense optical flow on a small window."""

from dataclasses import replace

import cv2
import numpy as np

from figtrack.core.arrays import Array, Frame, Shape
from figtrack.core.region import Box
from figtrack.trackers.common.window import Window

LEAST_SIDE = 32  # working pixels: DIS builds a pyramid


def flow_window(box: Box, frame_shape: Shape, pixels: int) -> Window:
    window = Window.over(box, frame_shape, pixels)
    return replace(window, shape=(max(window.shape[0], LEAST_SIDE), max(window.shape[1], LEAST_SIDE)))


def optical_flow(source: Frame, sink: Frame) -> Array:
    """Each pixel's (x, y) step from one image to the other, by dense inverse search (Kroeger et al., 2016)."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(0)
    dis.setVariationalRefinementIterations(0)
    greys = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (source, sink))
    return np.asarray(dis.calc(*greys, None))  # type: ignore[call-overload]


def pixel_grid(shape: Shape) -> Array:
    """Give each pixel its own (x, y)."""
    return np.indices(shape[:2], np.float32)[::-1].transpose(1, 2, 0)


def sampled(values: Array, at: Array) -> Array:
    """Look an image up at an (x, y) for each pixel. Beyond it, its border continues."""
    return cv2.remap(values, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
