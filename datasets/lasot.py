"""LaSOT (Fan et al., 2019): long videos with boxes. Its toolkit's annotations alone are enough to score results."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from figtrack.core.boxfile import read_box_file
from figtrack.core.errors import InputError
from figtrack.core.files import files_in, folders_in
from figtrack.core.rules import Rules
from figtrack.core.textrows import read_series
from figtrack.core.video import ImageFrames, Numbered
from figtrack.datasets.layout import Layout, Source
from figtrack.datasets.model import Clip
from figtrack.datasets.reading import absence_flags, build_clip, listed_in

ATTRIBUTES = ("IV", "POC", "DEF", "MB", "CM", "ROT", "BC", "VC", "SV", "FOC", "FM", "OV", "LR", "ARC")
TEST_LISTS = ("testing_set.txt", "sequence_evaluation_config/testing_set.txt")


def _home(folder: Path, sequence: str) -> Path:
    """Find a sequence's folder, which lies in that of its class except in the test set's own archive."""
    return folder / sequence if (folder / sequence).is_dir() else folder / sequence.rpartition("-")[0] / sequence


def _on_disk(folder: Path) -> list[str]:
    homes = (home for child in folders_in(folder) for home in (child, *folders_in(child)))
    names = [home.name for home in homes if home == _home(folder, home.name) and (home / "groundtruth.txt").is_file()]
    return names or [path.stem for path in files_in(folder / "annos", [".txt"])]


def _test_list(folder: Path) -> list[str] | None:
    return next(filter(None, (listed_in(home / name) for home in (folder, folder.parent) for name in TEST_LISTS)), None)


class Lasot(Layout):
    title = "LaSOT"
    looks_like = "<class>/<class>-<n>/ with img/ and groundtruth.txt, and testing_set.txt"
    splits: ClassVar[Mapping[str, int]] = {"test": 280, "train": 1120, "all": 1400}
    rules = Rules(otb_scorer=True, headline=("box_auc", "normalised_precision", "precision"))
    source = Source("http://vision.cs.stonybrook.edu/~lasot/", direct=False)

    def holds(self, folder: Path) -> bool:
        return bool(_on_disk(folder))

    def usual_split(self, folder: Path) -> str:
        return "test" if _test_list(folder) else "all"

    def listed(self, folder: Path, split: str) -> list[str] | None:
        return _test_list(folder) if split == "test" else None

    def sequences(self, folder: Path, split: str) -> list[str]:
        names, in_test = _on_disk(folder), set(_test_list(folder) or ())
        if split != "all" and not in_test:
            raise InputError(
                f"{folder / TEST_LISTS[0]} is missing. Restore it, or take what is there with --split all."
            )
        return [name for name in names if split == "all" or (name in in_test) == (split == "test")]

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        home, annotations, file = _home(folder, sequence), folder / "annos", f"{sequence}.txt"
        boxes = read_box_file(home / "groundtruth.txt" if home.is_dir() else annotations / file).in_order()
        frames = ImageFrames(Numbered(home / "img", "%08d.jpg", range(1, len(boxes) + 1)))
        clip = build_clip(sequence, sequence, frames, boxes=boxes)
        absent = annotations / "absent" / file
        hidden = read_series(absent, len(boxes)) > 0 if absent.is_file() else absence_flags(home, len(boxes))
        listing = next((path for path in (annotations / "att" / file, folder / "att" / file) if path.is_file()), None)
        flags = read_series(listing, len(ATTRIBUTES)) if listing else ()
        attributes = tuple(name for name, flag in zip(ATTRIBUTES, flags, strict=False) if flag)
        return [replace(clip, hidden=None if hidden is None else hidden[clip.skipped :], attributes=attributes)]
