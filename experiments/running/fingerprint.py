"""Digests of values and data, by which a stored run is known to be current."""

import hashlib
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from figtrack.datasets.model import Clip

MOST_STAMPED = 100_000  # files


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def files_digest(paths: Iterable[Path]) -> str:
    """Of the files' names and contents, wherever they lie."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(path.name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def stamp(path: Path) -> str:
    """Of the sizes and times of a file, or of a folder's files: for what is too large to read each time."""
    files = [file for file in (path, *islice(path.rglob("*"), MOST_STAMPED)) if file.is_file()]
    return digest(sorted((file.name, (found := file.stat()).st_size, found.st_mtime_ns) for file in files))


def truth_digest(clip: Clip) -> str:
    boxes = {index: box and tuple(box) for index, box in clip.boxes.items()}
    return digest(list(clip.frames.names), list(clip.masks), files_digest(clip.masks.values()), boxes, clip.objects)
