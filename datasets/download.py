"""Fetching a dataset from its makers."""

import shutil
import sys
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

import pooch
from filelock import FileLock

from figtrack.core.errors import InputError
from figtrack.datasets.registry import layout_of, root_of

SCRATCH = ".download"  # hidden, so that loaders never take an unfinished download for the dataset


def download(name: str, root: Path | None = None, address: str | None = None) -> Path:
    """Put a dataset under its root unless it is there, and return its folder. `address` names a mirror."""
    layout, root = layout_of(name), root_of(name, root)
    if folder := layout.locate(root):
        return folder
    source = layout.source
    if source is None:
        raise InputError(f"{name} has no download. Put the sequences in {root}.")
    by_hand = f"Get it in a browser from {source.address} and unpack it into {root}."
    if not (source.direct or address):
        raise InputError(f"{layout.title} cannot be fetched by a program. {by_hand}")

    address = address or source.address
    licence = f"Licence: {source.licence}." if source.licence else "See its makers' site for the terms of use."
    print(f"Downloading {layout.title} from {address}\n{licence}", file=sys.stderr)
    root.mkdir(parents=True, exist_ok=True)
    scratch = root / SCRATCH
    with FileLock(root / f"{SCRATCH}.lock"):
        if folder := layout.locate(root):  # another process got there first
            return folder
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            pooch.get_logger().setLevel("ERROR")
            archive = pooch.retrieve(address, source.checksum, "archive.zip", scratch, progressbar=True)
            _unpack(Path(archive), scratch / "unpacked")
            folder = layout.locate(scratch / "unpacked")
            if folder is None:
                raise ValueError(f"the archive does not hold {layout.looks_like}")
            return folder.rename(root / (name if folder.name == "unpacked" else folder.name))
        except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"Could not download {layout.title}: {error}\n{by_hand}") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as contents:
        for name in contents.namelist():
            path = PureWindowsPath(name)  # splits on both kinds of slash
            if path.anchor or ".." in path.parts:
                raise ValueError(f"the archive's entry {name!r} points outside its folder")
        needed = sum(entry.file_size for entry in contents.infolist())
        if needed > shutil.disk_usage(archive.parent).free:
            raise ValueError(f"unpacking needs {needed / 1e9:.1f} GB, more than the disk has free")
        contents.extractall(folder)
