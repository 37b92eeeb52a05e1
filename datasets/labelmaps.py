"""YouTube-VOS, MOSE and LVOS: frames and palette masks for each video, with objects that may enter late."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from figtrack.core.digests import files_stamp, remembered
from figtrack.core.errors import InputError
from figtrack.core.files import number_in
from figtrack.core.masks.reading import ByIndex, labels_in
from figtrack.core.rules import J_AND_F, Rules
from figtrack.core.video import open_frames
from figtrack.datasets.layout import Source
from figtrack.datasets.model import Clip, Entry
from figtrack.datasets.reading import build_clip, listed_in, names_in, pair_by_name, with_objects
from figtrack.datasets.splitfolders import SplitFolders

SEEN_AND_UNSEEN = Rules(groups=("seen", "unseen"), headline=(*J_AND_F, "j_seen", "f_seen", "j_unseen", "f_unseen"))
RESTORE = "Restore the video from the archive."


def _videos_in(folder: Path) -> dict[str, Any]:
    """Read what a split's meta file says about each video, or nothing if it has none."""
    path = next(iter(sorted(folder.glob("*meta*.json"), key=lambda path: len(path.name))), None)
    try:
        return dict(json.loads(path.read_bytes())["videos"]) if path else {}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} does not list the videos ({error!r}). Restore it from the archive.") from None


class _LabelMaps(SplitFolders):
    looks_like = "valid/ or train/, with JPEGImages/<video>/ and Annotations/<video>/"
    splits: ClassVar[Mapping[str, int]] = {"val": 0, "test": 0, "train": 0}  # each edition has other counts
    rules = Rules(headline=J_AND_F)
    submission = "labels"

    def is_split(self, folder: Path) -> bool:
        return (folder / "JPEGImages").is_dir() and (folder / "Annotations").is_dir()

    def listed(self, folder: Path, split: str) -> list[str] | None:
        self.folder, self.videos = folder, _videos_in(folder)
        return list(self.videos) or None

    def sequences(self, folder: Path, split: str) -> list[str]:
        return names_in(folder / "JPEGImages", folder / "Annotations")

    def frames_folder(self, sequence: str) -> Path:
        return self.folder / "JPEGImages" / sequence

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        frames = open_frames(self.frames_folder(sequence))
        pairing = pair_by_name(frames.names, folder / "Annotations" / sequence)
        clip = build_clip(
            sequence, sequence, frames, pairing, reader=ByIndex(), problems=pairing.without_frame(RESTORE)
        )
        try:
            return [self.with_targets(clip) if sequence in self.videos else with_objects(clip, _first_showings(clip))]
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"The meta file in {folder} does not fit {sequence} ({error!r}). {RESTORE}") from None

    def with_targets(self, clip: Clip) -> Clip:
        """Give a clip the objects that the meta file lists."""
        return with_objects(clip, _first_showings(clip))


def _first_showings(clip: Clip) -> dict[int, int]:
    """Find the frame in which each label first shows."""

    def search() -> list[tuple[int, int]]:
        return [(label, index) for index, path in clip.masks.items() for label in labels_in(ByIndex().labels(path))]

    return dict(reversed(remembered(("labels", files_stamp(clip.masks.values()), list(clip.masks)), search)))


def _within_lists(clip: Clip, listed: Mapping[int, list[int]], groups: Mapping[int, str]) -> Clip:
    """Start each object at its first listed frame, and score it on the others but the last."""
    positions = {number_in(name): index for index, name in enumerate(clip.frames.names)}
    frames = {label: sorted(positions[number] for number in numbers) for label, numbers in listed.items()}
    clip = with_objects(clip, {label: indices[0] for label, indices in frames.items()})
    entries, missing = {}, set[int]()
    for label, entry in clip.entries.items():
        annotated = entry.annotated or frozenset(frames[label])
        missing |= annotated - clip.masks.keys()
        group = (groups[label],) if label in groups else ()
        entries[label] = Entry(entry.start, annotated, (entry.start, frames[label][-1]), group)
    folder = next(iter(clip.masks.values())).parent
    if starts := missing & {entry.start for entry in entries.values()}:
        raise InputError(f"{folder / clip.frames.names[min(starts)]}.png is missing. {RESTORE}")
    problems = [f"{folder / clip.frames.names[index]}.png is missing. {RESTORE}" for index in sorted(missing)]
    return replace(clip, entries=entries, problems=(*clip.problems, *problems))


class YouTubeVos(_LabelMaps):
    title = "YouTube-VOS"
    rules = SEEN_AND_UNSEEN
    source = Source("https://youtube-vos.org/dataset/vos/", direct=False)
    submission = "labels in Annotations"

    def frames_folder(self, sequence: str) -> Path:
        """Take the frames between the annotated ones too, if they are there."""
        dense = self.folder.with_name(f"{self.folder.name}_all_frames") / "JPEGImages" / sequence
        return dense if dense.is_dir() else super().frames_folder(sequence)

    @cached_property
    def _seen(self) -> set[str]:
        """The categories of the train split, if its meta file is there."""
        videos = _videos_in(self.folder.with_name("train")).values()
        return {entry.get("category") for video in videos for entry in video["objects"].values()} - {None}

    def with_targets(self, clip: Clip) -> Clip:
        objects = {int(label): entry for label, entry in self.videos[clip.name]["objects"].items()}
        listed = {label: list(map(int, entry["frames"])) for label, entry in objects.items()}
        categories = {
            label: entry["category"] for label, entry in objects.items() if self._seen and "category" in entry
        }
        return _within_lists(clip, listed, {k: "seen" if v in self._seen else "unseen" for k, v in categories.items()})


class Mose(_LabelMaps):
    title = "MOSE"
    source = Source("https://mose.video/", direct=False)


class Lvos(_LabelMaps):
    title = "LVOS"
    rules = SEEN_AND_UNSEEN
    source = Source("https://lingyihongfd.github.io/lvos.github.io/", direct=False)
    submission = "labels in Annotations"
    STEP = 5  # between the numbers of its frames

    @cached_property
    def _unseen(self) -> list[str] | None:
        return listed_in(self.folder / "unseen_videos.txt") or listed_in(self.folder.parent / "unseen_videos.txt")

    def with_targets(self, clip: Clip) -> Clip:
        ranges = {int(label): entry["frame_range"] for label, entry in self.videos[clip.name]["objects"].items()}
        listed = {label: list(range(int(r["start"]), int(r["end"]) + 1, self.STEP)) for label, r in ranges.items()}
        groups = dict.fromkeys(listed, "unseen" if clip.name in self._unseen else "seen") if self._unseen else {}
        return _within_lists(clip, listed, groups)
