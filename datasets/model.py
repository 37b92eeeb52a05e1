"""What a loaded dataset is made of. Frames and masks stay on disk until they are asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.masks import read_masks
from figtrack.core.region import Box, Region
from figtrack.core.rules import Rules
from figtrack.core.video import Frames

Init = Literal["box", "mask"]


@dataclass(frozen=True)
class Clip:
    """Frames with one set of annotations: one target, or several that share each frame's label map.

    Annotations are keyed by the frame's position, and the first frame has one.
    """

    name: str
    sequence: str  # the video: clips of different objects can share one
    frames: Frames
    masks: Mapping[int, Path] = field(default_factory=dict)
    boxes: Mapping[int, Box | None] = field(default_factory=dict)  # a frame without one takes its mask's
    objects: tuple[int, ...] = ()  # labels in the masks; none means that any label is the one target
    skipped: int = 0  # frames of the video before the clip starts
    attributes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # these would make a score wrong
    notes: tuple[str, ...] = ()  # these would not

    @property
    def annotated(self) -> list[int]:
        return sorted({*self.masks, *self.boxes})

    @property
    def targets(self) -> list["Target"]:
        names = [f"{self.name}/{label}" for label in self.objects] or [self.name]
        return [Target(name, self, position) for position, name in enumerate(names)]

    def truth(self, index: int) -> list[Region]:
        """Each target's true region in an annotated frame."""
        if index not in self.masks:
            return [Region(self.boxes[index])]
        masks = read_masks(self.masks[index], self.objects)
        return [Region(self.boxes[index], mask) if index in self.boxes else Region.from_mask(mask) for mask in masks]

    def prompts(self, init: Init) -> list[Region]:
        """What each target's tracker is given in the first frame."""
        if init == "mask" and 0 not in self.masks:
            raise InputError(f"{self.name} has no mask for its first frame. Start from a box: --init box.")
        return [Region(truth.box) if init == "box" else Region.from_mask(truth.to_mask(())) for truth in self.truth(0)]


@dataclass(frozen=True)
class Target:
    """One tracked object."""

    name: str
    clip: Clip = field(repr=False)
    position: int = field(repr=False)  # among the clip's targets

    @property
    def frames(self) -> Frames:
        return self.clip.frames

    @property
    def truth(self) -> Mapping[int, Region]:
        """The true region of each annotated frame, by position."""
        return _Truth(self)

    def prompt(self, init: Init = "box") -> Region:
        return self.clip.prompts(init)[self.position]


@dataclass(frozen=True, eq=False)
class _Truth(Mapping[int, Region]):
    target: Target

    def __getitem__(self, index: int) -> Region:
        return self.target.clip.truth(index)[self.target.position]

    def __iter__(self) -> Iterator[int]:
        return iter(self.target.clip.annotated)

    def __len__(self) -> int:
        return len(self.target.clip.annotated)


def heading(title: str, split: str, count: int, expected: int) -> str:
    """What some clips are of a dataset, as in "DAVIS 2016 train (partial, 7 of 30)"."""
    name = title if split == "all" else f"{title} {split}"
    if count >= expected:
        return name
    opening = f"{name[:-1]}; " if name.endswith(")") else f"{name} ("  # as in "Demo (synthetic; partial, 1 of 4)"
    return f"{opening}partial, {count} of {expected})"


@dataclass(frozen=True)
class Dataset:
    """Its targets, which can be iterated over and indexed by position or name."""

    name: str
    title: str
    root: Path
    split: str
    rules: Rules
    clips: tuple[Clip, ...] = field(repr=False)
    expected: int  # clips in the whole split
    whole: int  # clips in all splits together
    unreadable: tuple[str, ...] = ()  # why other sequences on disk gave no clip

    @property
    def heading(self) -> str:
        return heading(self.title, self.split, len(self.clips), self.expected)

    @property
    def targets(self) -> list[Target]:
        return [target for clip in self.clips for target in clip.targets]

    def __iter__(self) -> Iterator[Target]:
        return iter(self.targets)

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, key: int | str) -> Target:
        if not isinstance(key, str):
            return self.targets[key]
        by_name = {target.name: target for target in self}
        if key not in by_name:
            raise unknown_name("target", key, by_name)
        return by_name[key]
