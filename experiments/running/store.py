"""A run's folder: one tracker, on one dataset, with one start mode."""

import re
import shutil
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from figtrack.core.errors import InputError
from figtrack.core.files import files_in
from figtrack.datasets.model import Clip, Init
from figtrack.experiments.running.fingerprint import digest
from figtrack.experiments.running.identity import Identity
from figtrack.experiments.running.records import FORMAT, Record, Scope, read_versioned, write_versioned

LONGEST_NAME = 60  # characters; each takes at most four of a file name's 255 bytes


def file_name(text: str) -> str:
    """Any text as a name that every file system takes, and that no other text gets."""
    safe = re.sub(r"[^\w.,=+()-]|^\.|\.$", "_", text)
    return safe if safe == text and len(safe) <= LONGEST_NAME else f"{safe[: LONGEST_NAME - 9]}-{digest(text)[:8]}"


def comparison_folder(out: Path, dataset: str, init: str) -> Path:
    """Holds the runs that can be compared, and their plots and report."""
    return out / file_name(dataset) / init


@dataclass(frozen=True)
class Outputs:
    """A folder of masks and boxes."""

    path: Path

    def masks(self, clip: str) -> Path:
        return self.path / "masks" / clip

    def boxes(self, target: str) -> Path:
        return self.path / "boxes" / f"{target}.txt"

    def digest(self, clip: Clip) -> str:
        """Of the names and sizes of a clip's files, which shows if any was lost."""
        files = [*files_in(self.masks(clip.name), [".png"]), *(self.boxes(target.name) for target in clip.targets)]
        return digest([(path.name, path.stat().st_size) for path in files if path.exists()])


@dataclass(frozen=True)
class Manifest:
    tracker: Identity
    init: Init
    scope: Scope
    predictions: str | None = None  # the folder of results that were made elsewhere


class RunFolder(Outputs):
    """Only the process that holds the lock writes here. Workers write into drafts, which it then moves in."""

    @classmethod
    def of(cls, out: Path, dataset: str, init: str, label: str) -> Self:
        return cls(comparison_folder(out.absolute(), dataset, init) / file_name(label))

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another figtrack to finish with {self.path}", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            shutil.rmtree(self.path / ".drafts", ignore_errors=True)
            lock.release()

    def new_draft(self) -> Path:
        return self.path / ".drafts" / uuid.uuid4().hex

    def manifest(self) -> Manifest | None:
        content = read_versioned(self.path / "run.json", FORMAT) or {}
        try:
            scope = Scope.from_json(content["scope"])
            return Manifest(Identity(**content["tracker"]), content["init"], scope, content["predictions"])
        except (KeyError, TypeError):
            return None

    def begun(self) -> float:
        """When the latest command on this run started."""
        return (self.path / "run.json").stat().st_mtime

    def begin(self, manifest: Manifest) -> None:
        earlier = self.manifest()
        if earlier and (earlier.predictions is None) != (manifest.predictions is None):
            held = "a tracker's run" if earlier.predictions is None else "scored results"
            raise InputError(f"{self.path} already holds {held}. Choose another label, or another --out.")
        content = {"fingerprint": manifest.tracker.code, **asdict(manifest)}
        write_versioned(self.path / "run.json", content, FORMAT, indent=1)

    def _record_path(self, clip: str) -> Path:
        return self.path / "records" / f"{file_name(clip)}.json"

    def record(self, clip: str) -> Record | None:
        return Record.read(self._record_path(clip))

    def records(self) -> list[Record]:
        return [record for path in files_in(self.path / "records", [".json"]) if (record := Record.read(path))]

    def commit(self, record: Record, draft: Outputs | None = None) -> None:
        """Store a clip's record, with new masks and boxes if there is a draft. The record goes last."""
        path = self._record_path(record.clip)
        if draft is not None:
            path.unlink(missing_ok=True)
            shutil.rmtree(self.masks(record.clip), ignore_errors=True)
            for target in record.targets:
                self.boxes(target).unlink(missing_ok=True)
            for source, place in zip(_paths(draft, record), _paths(self, record), strict=True):
                if source.exists():
                    place.parent.mkdir(parents=True, exist_ok=True)
                    source.rename(place)
            shutil.rmtree(draft.path, ignore_errors=True)
        record.write(path)


def _paths(outputs: Outputs, record: Record) -> Sequence[Path]:
    return [outputs.masks(record.clip), *map(outputs.boxes, record.targets)]
