"""The val and test splits of SA-V (Ravi et al., 2024). Objects may overlap, so each is a clip of its own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from figtrack.core.rules import J_AND_F, Rules
from figtrack.core.video import open_frames
from figtrack.datasets.layout import Source
from figtrack.datasets.model import Clip, Entry
from figtrack.datasets.reading import build_clip, listed_in, mask_folders, names_in, pair_by_name
from figtrack.datasets.splitfolders import SplitFolders

FRAMES, MASKS = "JPEGImages_24fps", "Annotations_6fps"


class Sav(SplitFolders):
    title = "SA-V"
    looks_like = f"sav_val/ or sav_test/, with {FRAMES}/<video>/ and {MASKS}/<video>/<object>/"
    splits: ClassVar[Mapping[str, int]] = {"val": 0, "test": 0}
    folder_names: ClassVar[Mapping[str, tuple[str, ...]]] = {"val": ("sav_val", "val"), "test": ("sav_test", "test")}
    rules = Rules(from_first_appearance=True, headline=J_AND_F)
    source = Source("https://ai.meta.com/datasets/segment-anything-video/", direct=False)
    submission = "masks"

    def is_split(self, folder: Path) -> bool:
        return (folder / FRAMES).is_dir() and (folder / MASKS).is_dir()

    def listed(self, folder: Path, split: str) -> list[str] | None:
        return listed_in(folder / f"sav_{split}.txt")

    def sequences(self, folder: Path, split: str) -> list[str]:
        return names_in(folder / FRAMES, folder / MASKS)

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        frames, clips = open_frames(folder / FRAMES / sequence), []
        for masks in mask_folders(folder / MASKS / sequence):
            pairing = pair_by_name(frames.names, masks)
            problems = pairing.without_frame("Restore the video from the archive.")
            clip = build_clip(f"{sequence}/{masks.name}", sequence, frames, pairing, problems=problems)
            # The frames before the object shows stay, since its scorer counts a mask that is wrongly put there.
            annotated = dict(sorted(pairing.masks.items()))
            entry = Entry(clip.skipped, frozenset(annotated), (min(annotated), max(annotated)))
            clips.append(replace(clip, frames=frames, masks=annotated, boxes={}, skipped=0, entries={1: entry}))
        return clips
