"""Finding the files of results that were made elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from figtrack.core.boxfile import BOX_SUFFIXES
from figtrack.core.errors import InputError
from figtrack.core.files import files_in, folders_in, loosely, nearest_folders, number_in
from figtrack.datasets.model import Clip, Dataset
from figtrack.datasets.reading import pair_by_name
from figtrack.experiments.running.scoring import Predictions

SEARCH_DEPTH = 2


class Listing:
    """A results folder's mask folders and box files, by loose name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        children = folders_in(folder)
        self.masks = {self._key(path): path for child in children for path in (child, *folders_in(child))}
        texts = (path for home in (folder, *children) for path in files_in(home, BOX_SUFFIXES))
        self.boxes = {self._key(path.with_suffix("")): path for path in texts}

    def _key(self, path: Path) -> str:
        return loosely(path.relative_to(self.folder).as_posix())

    def has(self, clip: Clip) -> bool:
        return loosely(clip.name) in self.masks or loosely(clip.targets[0].name) in self.boxes


def find_listing(folder: Path, dataset: Dataset) -> Listing:
    """The folder itself, or the one below it that holds the results, as after unpacking an archive."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the results.")
    found = nearest_folders(folder, lambda one: any(map(Listing(one).has, dataset.clips)), SEARCH_DEPTH)
    found = [one for one in found if one.name == "masks"] or found  # one of our own runs
    if len(found) > 1:
        raise InputError(f"Both {found[0]} and {found[1]} hold results. Give one as --predictions.")
    return Listing(found[0] if found else folder)


def find_predictions(listing: Listing, clip: Clip) -> Predictions:
    if folder := listing.masks.get(loosely(clip.name)):
        pairing = pair_by_name(clip.frames.names, folder)
        if pairing.masks or loosely(clip.targets[0].name) not in listing.boxes:
            return Predictions(clip, pairing.masks)
    found = (listing.boxes.get(loosely(target.name)) for target in clip.targets)
    return Predictions(clip, {}, [path for path in found if path])


def missing_results(listing: Listing, predictions: Predictions) -> Iterator[str]:
    clip, names = predictions.clip, predictions.clip.frames.names
    folder = listing.masks.get(loosely(clip.name))
    if not (predictions.masks or len(predictions.box_files) == len(clip.targets)):
        yield f"{listing.folder / clip.name} has no results. Add its masks or boxes, or choose with --sequences."
    elif predictions.masks and folder:
        for index in clip.annotated:
            if 0 < index < len(names) - 1 and index not in predictions.masks:
                yield f"{folder / names[index]}.png is missing. Only the first and last frames may be left out."
        first, last = (number_in(name) or 0 for name in (names[0], names[-1]))
        for stray in pair_by_name(names, folder).strays:  # with the other end missing, every mask is off by one
            other_end = {last + 1: 0, first - 1: len(names) - 1}.get(number_in(stray.stem) or 0)
            if other_end is not None and other_end not in predictions.masks:
                yield f"{stray} is outside the frames {names[0]}–{names[-1]}. Number the masks as the frames are."
