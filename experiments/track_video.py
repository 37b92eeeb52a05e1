"""Following one target through the user's own video."""

import os
from contextlib import ExitStack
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
from figtrack.experiments.running.tracking import cause_of
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.base import visible_box
from figtrack.trackers.guard import Guarded
from figtrack.trackers.registry import create_tracker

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


def track_video(frames: Frames, target: Region, spec: TrackerSpec, out: Path, soft: bool) -> None:
    """Write each frame's results as it is tracked, so that they outlast an error."""
    if taken := [name for name in OUTPUTS if os.path.lexists(out / name)]:
        raise InputError(f"{out / taken[0]} exists already, and nothing is overwritten. Choose another --out.")
    try:
        tracker = Guarded(create_tracker(spec.name, **spec.parameters), target)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise TrackerError(f"{spec.label} could not be made: {cause_of(error)}") from None
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        boxes = stack.enter_context((out / "boxes.txt").open("x", buffering=1))
        overlay = stack.enter_context(overlay_writer(out / "overlay.webm", frames))
        progress = stack.enter_context(tqdm(total=len(frames), unit="frame", disable=None))
        done = 0
        try:
            for frame in frames:
                try:
                    region = tracker.step(frame)
                except (Exception, SystemExit) as error:
                    raise TrackerError(f"{spec.label} failed on frame {done}: {cause_of(error)}") from None
                _save_masks(region, out, f"{frames.names[done]}.png", soft)
                boxes.write(box_line(region.box))
                overlay(frame, region)
                progress.update()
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
