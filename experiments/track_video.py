"""Following one target through the user's own video."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from figtrack.core.arrays import Array, Frame
from figtrack.core.boxfile import box_line
from figtrack.core.errors import InputError, TrackerError
from figtrack.core.images import read_masks, size_mismatch, write_grey, write_mask
from figtrack.core.region import Box, Region
from figtrack.core.video import Frames
from figtrack.experiments.running.tracking import cause_of
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.base import visible_box
from figtrack.trackers.guard import Guarded
from figtrack.trackers.registry import create_tracker

OUTPUTS = ("masks", "soft", "boxes.txt", "overlay.webm")
OVERLAY_SIDE = 1280  # pixels: a larger overlay would take longer to encode than to track
HIGHLIGHT = (0, 159, 230)  # BGR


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
        overlay = stack.enter_context(_overlay_writer(out / "overlay.webm", frames))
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
                overlay.write(_highlighted(frame, region))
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


def _overlay_size(shape: tuple[int, ...]) -> tuple[int, int]:
    zoom = min(OVERLAY_SIDE / max(shape[:2]), 1)
    return max(round(shape[1] * zoom / 2), 1) * 2, max(round(shape[0] * zoom / 2), 1) * 2  # codecs want even sides


@contextmanager
def _overlay_writer(path: Path, frames: Frames) -> Iterator[cv2.VideoWriter]:
    """VP8 in WebM: the one format that both OpenCV's wheels write and browsers play."""
    size = _overlay_size(frames.shape)
    with _stderr_silenced():  # OpenCV says that the codec's tag is not supported, and then writes it well
        writer = cv2.VideoWriter(
            str(path.absolute()), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"VP80"), frames.rate, size
        )
    if not writer.isOpened():
        raise InputError(f"OpenCV cannot write {path}. Check that opencv-contrib-python-headless is installed.")
    try:
        yield writer
    finally:
        writer.release()


@contextmanager
def _stderr_silenced() -> Iterator[None]:
    with open(os.devnull, "w") as nowhere, os.fdopen(os.dup(2)) as saved:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved.fileno(), 2)


def _highlighted(frame: Frame, region: Region) -> Array:
    size = _overlay_size(frame.shape)
    picture = cv2.cvtColor(cv2.resize(frame, size), cv2.COLOR_RGB2BGR)
    inside = cv2.resize(region.to_mask(frame.shape).view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    if region.mask is not None:
        cv2.copyTo(cv2.transform(picture, np.c_[0.6 * np.eye(3), 0.4 * np.array(HIGHLIGHT)]), inside, picture)
    outlines = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(picture, outlines, -1, HIGHLIGHT, 2, cv2.LINE_AA)
