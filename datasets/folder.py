"""The user's own sequences."""

import re
from dataclasses import replace
from pathlib import Path

from figtrack.core.boxfile import BOX_SUFFIXES, read_boxes
from figtrack.core.errors import InputError
from figtrack.core.files import files_in, folders_in
from figtrack.core.images import images_in
from figtrack.core.video import VIDEO_SUFFIXES, Frames, VideoFrames, open_frames
from figtrack.datasets.layout import Layout
from figtrack.datasets.model import Clip
from figtrack.datasets.reading import build_clip, first_objects, mask_folders, names_in, pair_by_name, subfolder

MASK_FOLDERS = ("masks", "mask", "gt", "groundtruth", "ground-truth", "annotations", "labels")
FRAME_FOLDERS = ("frames", "img", "imgs", "images", "color", "JPEGImages")


def _box_files(home: Path) -> list[Path]:
    """Text files that may hold the boxes: those named so, if there are any."""
    texts = [path for path in files_in(home, BOX_SUFFIXES) if not re.match("readme|licen", path.name, re.I)]
    return [path for path in texts if re.search("truth|box|rect|gt", path.stem, re.I)] or texts


def _frame_sources(home: Path) -> list[Path]:
    if named := subfolder(home, *FRAME_FOLDERS):
        return [named]
    images, videos = images_in(home), files_in(home, VIDEO_SUFFIXES)
    if len(images) > 1:  # one picture beside a video is its poster
        return [home]
    others = [child for child in folders_in(home) if child != subfolder(home, *MASK_FOLDERS) and images_in(child)]
    return videos or others or [home] * len(images)


def _is_sequence(folder: Path) -> bool:
    return bool((_has_masks(folder) or _box_files(folder)) and _frame_sources(folder))


def _only(found: list[Path], home: Path, what: str) -> Path:
    if not found:
        raise InputError(f"{home} has no {what}. A sequence is {Folder.looks_like}.")
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1].name} could both be the {what}. Move one away.")
    return found[0]


class Folder(Layout):
    title = "Own sequences"
    looks_like = "<sequence>/ with frames or a video, and masks/ or a box file"

    def holds(self, folder: Path) -> bool:
        return any(map(_is_sequence, [*folders_in(folder), folder]))

    def sequences(self, folder: Path, split: str) -> list[str]:
        if self._is_itself_a_sequence(folder):
            return [folder.resolve().name]
        return [name for name in names_in(folder) if _frame_sources(folder / name) or _has_masks(folder / name)]

    def _is_itself_a_sequence(self, folder: Path) -> bool:
        return _is_sequence(folder) and not any(map(_is_sequence, folders_in(folder)))

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        home = folder / sequence if (folder / sequence).is_dir() else folder
        frames = open_frames(_only(_frame_sources(home), home, "frames"))
        truth = subfolder(home, *MASK_FOLDERS)
        if truth is None:
            return [_from_boxes(sequence, frames, _only(_box_files(home), home, "truth"))]
        objects = mask_folders(truth)
        return [
            _from_masks(f"{sequence}/{masks.name}" if len(objects) > 1 else sequence, sequence, frames, masks)
            for masks in objects
        ]


def _has_masks(home: Path) -> bool:
    return subfolder(home, *MASK_FOLDERS) is not None


def _from_masks(name: str, sequence: str, frames: Frames, folder: Path) -> Clip:
    pairing = pair_by_name(frames.names, folder)
    remedy = "A video's frames count from 0." if isinstance(frames, VideoFrames) else "Give it its frame's name."
    clip = build_clip(name, sequence, frames, pairing, problems=pairing.without_frame(remedy))
    objects = first_objects(clip)
    return replace(clip, objects=objects) if len(objects) > 1 else clip


def _from_boxes(sequence: str, frames: Frames, path: Path) -> Clip:
    boxes = read_boxes(path)
    if len(boxes) != len(frames):
        raise InputError(
            f"{path} has {len(boxes)} boxes for {len(frames)} frames. "
            "Give one row for each frame, with 0,0,0,0 where there is no box."
        )
    return build_clip(sequence, sequence, frames, boxes=dict(enumerate(boxes)))
