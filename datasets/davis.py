"""DAVIS 2016 (Perazzi et al.) and DAVIS 2017 (Pont-Tuset et al.), at 480p."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import ClassVar

import yaml

from figtrack.core.errors import InputError
from figtrack.core.files import read_text
from figtrack.core.video import open_frames
from figtrack.datasets.layout import Layout, Source, published_splits
from figtrack.datasets.model import Clip
from figtrack.datasets.reading import build_clip, first_objects, names_in, pair_by_name

FRAMES, MASKS = "JPEGImages/480p", "Annotations/480p"
LISTS = {"davis": "ImageSets/480p", "davis2017": "ImageSets/2017"}
RESTORE = "Restore the sequence from the archive."


class _Davis(Layout):
    looks_like = f"{FRAMES}/<sequence>/ and {MASKS}/<sequence>/"
    edition: ClassVar[str]

    def holds(self, folder: Path) -> bool:
        return (folder / FRAMES).is_dir() or (folder / MASKS).is_dir()

    def sequences(self, folder: Path, split: str) -> list[str]:
        for edition, lists in LISTS.items():
            if edition != self.edition and (folder / lists).is_dir():
                raise self._other_year(folder / lists)
        on_disk = names_in(folder / FRAMES, folder / MASKS)
        if split == "all":
            return on_disk
        listing = folder / LISTS[self.edition] / f"{split}.txt"
        listed = _listed(listing) if listing.is_file() else published_splits(self.edition)[split]
        return [name for name in on_disk if name.lower() in listed]

    def _clip(self, folder: Path, sequence: str) -> Clip:
        frames = open_frames(folder / FRAMES / sequence)
        pairing = pair_by_name(frames.names, folder / MASKS / sequence)
        problems = pairing.without_mask(frames, RESTORE) + pairing.without_frame(RESTORE)
        return build_clip(sequence, sequence, frames, pairing, problems=problems)

    def _other_year(self, evidence: Path) -> InputError:
        other, year = ("davis2017", 2017) if self.edition == "davis" else ("davis", 2016)
        return InputError(
            f"{evidence} belongs to DAVIS {year}, not {self.title}. "
            f"Use --dataset {other}, and keep each year in a folder of its own."
        )


def _listed(listing: Path) -> list[str]:
    """The sequences in a split list, whose words are names (2017) or paths of frames (2016)."""
    return list({word.split("/")[-2] if "/" in word else word for word in read_text(listing).lower().split()})


@cache
def _attributes(path: Path) -> dict[str, tuple[str, ...]]:
    if not path.is_file():
        return {}
    try:
        return {entry["name"]: tuple(entry["attributes"]) for entry in yaml.safe_load(path.read_bytes())["sequences"]}
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise InputError(f"{path} does not list sequences and attributes. Restore or remove it.") from error


class Davis2016(_Davis):
    title = "DAVIS 2016"
    edition = "davis"
    splits: ClassVar[Mapping[str, int]] = {"all": 50, "train": 30, "val": 20}
    source = Source(
        "https://graphics.ethz.ch/Downloads/Data/Davis/DAVIS-data.zip",
        checksum="md5:0cb3cf9c5617209fa3cc4794e52a2ffa",
        licence="CC BY-NC 4.0",
    )

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        clip = self._clip(folder, sequence)
        if len(first_objects(clip)) > 1:
            raise self._other_year(clip.masks[0])
        return [replace(clip, attributes=_attributes(folder / "Annotations/db_info.yml").get(sequence, ()))]


class Davis2017(_Davis):
    title = "DAVIS 2017"
    edition = "davis2017"
    splits: ClassVar[Mapping[str, int]] = {"val": 30, "train": 60, "all": 90}
    source = Source("https://data.vision.ee.ethz.ch/csergi/share/davis/DAVIS-2017-trainval-480p.zip")

    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        clip = self._clip(folder, sequence)
        return [replace(clip, objects=first_objects(clip))]
