"""Following one target through the user's own video."""

import os
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from figtrack.core.boxfile import box_line
from figtrack.core.errors import InputError, TrackerError
from figtrack.core.images import size_mismatch
from figtrack.core.masks import read_masks, write_grey, write_mask
from figtrack.core.region import Box, Region
from figtrack.core.video import Frames
from figtrack.experiments.overlay import overlay_writer
from figtrack.experiments.running.tracking import Tracking
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.base import visible_box

OUTPUTS = ("masks", "soft", "boxes.txt", "overlay.webm")


def first_region(frames: Frames, prompt: Box | Path) -> Region:
    """A box clipped to the frame, or the mask in a file."""
    if isinstance(prompt, Box):
        return Region.from_box(visible_box(Region.from_box(prompt), (*frames.shape, 3)))
    [mask] = read_masks(prompt)
    if mask.shape != frames.shape:
        raise size_mismatch(prompt, mask.shape, frames.shape, "the first frame")
    if not mask.any():
        raise InputError(f"{prompt} is empty. Paint the target white on black.")
    return Region.from_mask(mask)


def track_video(frames: Frames, name: str, target: Region, spec: TrackerSpec, out: Path, soft: bool) -> None:
    """Write each frame's results as it is tracked, so that they outlast an error."""
    if taken := [output for output in OUTPUTS if os.path.lexists(out / output)]:
        raise InputError(f"{out / taken[0]} exists already, and nothing is overwritten. Choose another --out.")
    steps = iter(Tracking(spec, name, frames, [target], passed_on=(KeyboardInterrupt, InputError)))
    first = next(steps)  # a tracker that cannot start must leave nothing in the way of another try
    out.mkdir(parents=True, exist_ok=True)
    with (out / "boxes.txt").open("x", buffering=1) as boxes, overlay_writer(out / "overlay.webm", frames) as overlay:
        done = 0
        try:
            for step in tqdm(chain([first], steps), total=len(frames), unit="frame", disable=None):
                [region] = step.regions
                _save_masks(region, out, f"{frames.names[step.index]}.png", soft)
                boxes.write(box_line(region.box))
                overlay(step.frame, region)
                done += 1
        except (InputError, TrackerError) as error:
            raise type(error)(f"{error}\nThe results of the {done} frames before that are in {out}.") from None


def _save_masks(region: Region, out: Path, name: str, soft: bool) -> None:
    if region.mask is None:
        return
    (out / "masks").mkdir(exist_ok=True)
    write_mask(out / "masks" / name, region.mask)
    if soft:
        (out / "soft").mkdir(exist_ok=True)
        probability = np.asarray(region.mask if region.soft is None else region.soft, np.float32)
        write_grey(out / "soft" / name, cv2.convertScaleAbs(probability, alpha=255))
