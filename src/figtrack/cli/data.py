"""data check and data download."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from figtrack.cli import options as o
from figtrack.core.errors import InputError, raise_all

Name = Annotated[str | None, Argument(help="The dataset, if --dataset is not given.")]


def _either(name: str | None, dataset: str | None) -> str:
    if not (chosen := name or dataset):
        raise InputError("Name a dataset, such as davis. `figtrack list` shows them.")
    return chosen


def check(
    name: Name = None,
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
) -> None:
    """Read every file of a dataset, say what was understood, and list all its problems."""
    from figtrack.datasets.check import all_problems, understanding

    data = o.dataset_spec(_either(name, dataset), root, split, sequences).scan()
    for clip in data.clips:
        with suppress(InputError):  # it is among the problems
            print(understanding(clip))
    for note in (*data.left_out, *(note for clip in data.clips for note in clip.notes)):
        print(f"Note: {note}")
    raise_all(all_problems(data))
    frames = sum(len(clip.frames) for clip in data.clips)
    print(f"{data.heading} in {data.root}: {len(data)} targets, {frames} frames, no problems.")


def download(
    name: Name = None,
    dataset: o.DatasetName = None,
    root: o.Root = None,
    url: Annotated[str | None, Option(metavar="ADDRESS", help="A mirror of the makers' archive.")] = None,
) -> None:
    """Get davis, davis2017 or segtrackv2 from its makers, unless it is there."""
    from figtrack.datasets.download import download as fetch

    print(fetch(_either(name, dataset), root, url))
