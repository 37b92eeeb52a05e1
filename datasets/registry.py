"""Datasets by name, and loading one."""

import os
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from figtrack.core.errors import InputError, raise_all, unknown_name
from figtrack.datasets.layout import Layout
from figtrack.datasets.model import Clip, Dataset

GROUP = "figtrack.datasets"
BUILT_IN = {
    "demo": "demo:Demo",
    "davis": "davis:Davis2016",
    "davis2017": "davis:Davis2017",
    "segtrackv2": "segtrack:SegTrack",
    "nr": "amct_archive:Nr",
    "gbs": "amct_archive:Gbs",
    "vs": "amct_archive:Vs",
    "otb": "otb:Otb",
    "folder": "folder:Folder",
}


class DatasetNotFoundError(InputError):
    """The dataset is not on disk at all."""


def known_datasets() -> dict[str, EntryPoint]:
    ours = {name: EntryPoint(name, f"{GROUP}.{home}", GROUP) for name, home in BUILT_IN.items()}
    return ours | {entry.name: entry for entry in entry_points(group=GROUP) if entry.name not in ours}


def layout_of(name: str) -> Layout:
    known = known_datasets()
    if name not in known:
        raise unknown_name("dataset", name, known)
    try:
        layout = known[name].load()()
    except Exception as error:
        raise InputError(f"The dataset plugin {known[name].value} is broken: {error!r}. Fix or remove it.") from error
    if not isinstance(layout, Layout):
        raise InputError(f"{known[name].value} is not a subclass of figtrack.datasets.layout.Layout.")
    return layout


def root_of(name: str, root: str | Path | None) -> Path:
    return Path(root or Path(os.environ.get("FIGTRACK_DATA") or "data", name)).expanduser().absolute()


def load_dataset(
    name: str, root: str | Path | None = None, split: str | None = None, sequences: Iterable[str] | None = None
) -> Dataset:
    """The targets of a dataset that are on disk, perhaps of one split or of named sequences only."""
    dataset = scan_dataset(name, root, split, sequences)
    raise_all(list(dataset.unreadable))
    return dataset


def scan_dataset(name: str, root: str | Path | None, split: str | None, sequences: Iterable[str] | None) -> Dataset:
    """As `load_dataset`, but a sequence that cannot be read is listed in the result."""
    layout, root = layout_of(name), root_of(name, root)
    split = (split or next(iter(layout.splits))).lower().replace("trainval", "all")
    if split not in layout.splits:
        raise unknown_name(f"split of {name}", split, layout.splits)
    folder = layout.locate(root)
    if folder is None:
        raise DatasetNotFoundError(_not_found(name, layout, root))
    on_disk = layout.sequences(folder, split)
    if not on_disk:
        raise InputError(f"{folder} has no sequence of the split {split!r}. Choose another, or add the data.")

    wanted = [sequences] if isinstance(sequences, str) else list(sequences or on_disk)
    present, chosen = set(on_disk), {}
    for choice in wanted:  # a sequence, or one of its clips, as in bmx/2 or Jogging-1
        sequence = choice if choice in present else choice.split("/")[0]
        sequence = sequence if sequence in present else choice.rsplit("-", 1)[0]
        if sequence not in present:
            raise unknown_name(f"sequence in {folder} ({split})", choice, on_disk)
        chosen[choice] = sequence

    clips: dict[str, Clip] = {}
    unreadable, seen = [], set()
    for choice, sequence in chosen.items():
        try:
            found = layout.clips(folder, sequence)
        except InputError as error:
            unreadable.append(str(error))
            continue
        matching = {clip.name: clip for clip in found if choice in (sequence, clip.name)}
        if not matching:
            raise unknown_name("sequence", choice, [clip.name for clip in found])
        clips |= matching
        seen |= {clip.name for clip in found}
    left_out = len(present - set(chosen.values()))
    expected = max(layout.splits[split], len(seen) + left_out)
    whole = max(expected, *layout.splits.values())
    return Dataset(name, layout.title, root, split, layout.rules, (*clips.values(),), expected, whole, (*unreadable,))


def _not_found(name: str, layout: Layout, root: Path) -> str:
    remedy = "Give its folder with --root"
    if layout.source and layout.source.direct:
        remedy += f", or run `figtrack data download {name}`"
    elif layout.source:
        remedy += f", or get it in a browser from {layout.source.address} and unpack it into {root}"
    return f"{layout.title}: not found in {root}, which should hold {layout.looks_like}. {remedy}."
