"""How a dataset lies on disk: the class that each dataset, ours or a plugin's, fills in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import ClassVar

import yaml

from figtrack.core.errors import InputError
from figtrack.core.files import nearest_folders
from figtrack.core.rules import Rules
from figtrack.datasets.model import Clip

SEARCH_DEPTH = 3  # folders below the root: archives add one or two of their own


@dataclass(frozen=True)
class Source:
    """Where a dataset's makers publish it."""

    address: str
    direct: bool = True  # a zip file that can be fetched without a browser
    checksum: str | None = None
    licence: str | None = None


class Layout(ABC):
    title: ClassVar[str]
    looks_like: ClassVar[str]  # for the message when it is not found
    splits: ClassVar[Mapping[str, int]] = {"all": 0}  # clips in each, or 0 if unknown; the first is the default
    rules: ClassVar[Rules] = Rules()
    source: ClassVar[Source | None] = None

    @abstractmethod
    def holds(self, folder: Path) -> bool:
        """Whether this is the dataset's own folder."""

    @abstractmethod
    def sequences(self, folder: Path, split: str) -> list[str]:
        """The split's sequences that are on disk."""

    @abstractmethod
    def clips(self, folder: Path, sequence: str) -> list[Clip]:
        """One sequence's clips. Raises `InputError` if it cannot be read."""

    def locate(self, root: Path) -> Path | None:
        """The dataset's folder: the root, or the nearest one below it."""
        found = nearest_folders(root, self.holds, SEARCH_DEPTH)
        if len(found) > 1:
            raise InputError(f"Both {found[0]} and {found[1]} are laid out like {self.title}. Give one as --root.")
        return found[0] if found else None


@cache
def published_splits(dataset: str) -> dict[str, list[str]]:
    splits: dict[str, list[str]] = yaml.safe_load((files("figtrack.datasets") / "splits.yaml").read_bytes())[dataset]
    return splits
