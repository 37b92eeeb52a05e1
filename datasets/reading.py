"""What layouts share: finding folders, pairing masks with frames, and building a clip."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from figtrack.core.errors import InputError
from figtrack.core.files import folders_in, loosely, number_in
from figtrack.core.images import images_in
from figtrack.core.masks import objects_in, read_labels
from figtrack.core.region import Box
from figtrack.core.video import Frames
from figtrack.datasets.model import Clip


def subfolder(folder: Path, *names: str) -> Path | None:
    """The first of these sub-folders that exists, however its name is cased or hyphenated."""
    present = {loosely(child.name): child for child in folders_in(folder)}
    return next((present[loosely(name)] for name in names if loosely(name) in present), None)


def names_in(*folders: Path) -> list[str]:
    """The names of the sub-folders of any of these, once each."""
    return list(dict.fromkeys(child.name for folder in folders for child in folders_in(folder)))


def mask_folders(folder: Path) -> list[Path]:
    """A folder of masks, or else its sub-folders: one for each object."""
    return [child for child in folders_in(folder) if images_in(child)] or [folder]


@dataclass
class Pairing:
    """Which frame each mask belongs to."""

    folder: Path
    masks: dict[int, Path] = field(default_factory=dict)
    strays: list[Path] = field(default_factory=list)

    def add(self, index: int | None, mask: Path) -> None:
        if index is None:
            self.strays.append(mask)
        elif self.masks.setdefault(index, mask) != mask:
            raise InputError(f"{self.masks[index]} and {mask.name} are masks of the same frame. Remove one.")

    def without_frame(self, remedy: str) -> tuple[str, ...]:
        return tuple(f"{mask} matches no frame. {remedy}" for mask in self.strays)

    def without_mask(self, frames: Frames, remedy: str) -> tuple[str, ...]:
        return tuple(
            f"{self.folder / name}.png is missing. {remedy}"
            for index, name in enumerate(frames.names)
            if index not in self.masks
        )


def pair_by_name(names: Sequence[str], folder: Path) -> Pairing:
    """Pair by stem, or else by the number in the stem if no other frame has it."""
    by_stem = {name.lower(): index for index, name in enumerate(names)}
    by_number: dict[int | None, int | None] = {None: None}
    for index, number in enumerate(map(number_in, names)):
        by_number[number] = None if number in by_number else index
    pairing = Pairing(folder)
    for mask in images_in(folder):
        pairing.add(by_stem.get(mask.stem.lower(), by_number.get(number_in(mask.stem))), mask)
    return pairing


def build_clip(
    name: str,
    sequence: str,
    frames: Frames,
    pairing: Pairing | None = None,
    boxes: Mapping[int, Box | None] | None = None,
    *,
    problems: Iterable[str] = (),
    notes: Iterable[str] = (),
) -> Clip:
    """A clip that starts at the first frame where the truth shows the target."""
    masks, boxes = pairing.masks if pairing else {}, boxes or {}
    for start in sorted({*masks, *boxes}):
        if boxes[start] if start in boxes else read_labels(masks[start]).any():
            break
    else:
        where = pairing.folder if pairing else frames.files[0].parent
        raise InputError(f"{where} has no annotation that shows a target. Add a box, or a white-on-black PNG mask.")
    return Clip(
        name,
        sequence,
        frames.between(start, len(frames)),
        {index - start: path for index, path in masks.items() if index >= start},
        {index - start: box for index, box in boxes.items() if index >= start},
        skipped=start,
        problems=tuple(problems),
        notes=tuple(notes),
    )


def first_objects(clip: Clip) -> tuple[int, ...]:
    return objects_in(read_labels(clip.masks[0])) if 0 in clip.masks else ()
