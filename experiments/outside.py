"""Scoring results that were made elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from figtrack.core.errors import InputError, raise_all
from figtrack.core.files import files_in, folders_in, loosely, number_in
from figtrack.datasets.check import truth_problems
from figtrack.datasets.model import Clip, Dataset, Init
from figtrack.datasets.reading import pair_by_name
from figtrack.experiments.evaluate import blank_record, scoring_code
from figtrack.experiments.results import Result
from figtrack.experiments.running.fingerprint import stamp
from figtrack.experiments.running.identity import Identity
from figtrack.experiments.running.records import Record, Scope
from figtrack.experiments.running.scoring import Predictions, score_clip
from figtrack.experiments.running.store import Manifest, RunFolder
from figtrack.experiments.running.workers import Crash, Workers

SEARCH_DEPTH = 2


class Listing:
    """A results folder's mask folders and box files, by loose name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        children = folders_in(folder)
        self.masks = {self._key(path): path for child in children for path in (child, *folders_in(child))}
        texts = (path for home in (folder, *children) for path in files_in(home, (".txt", ".csv", ".tsv")))
        self.boxes = {self._key(path.with_suffix("")): path for path in texts}

    def _key(self, path: Path) -> str:
        return loosely(path.relative_to(self.folder).as_posix())

    def has(self, clip: Clip) -> bool:
        return loosely(clip.name) in self.masks or loosely(clip.targets[0].name) in self.boxes


def find_listing(folder: Path, dataset: Dataset) -> Listing:
    """The folder itself, or the one below it that holds the results, as after unpacking an archive."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the results.")
    level = [folder]
    for _ in range(SEARCH_DEPTH + 1):
        found = [listing for listing in map(Listing, level) if any(map(listing.has, dataset.clips))]
        found = [listing for listing in found if listing.folder.name == "masks"] or found  # one of our own runs
        if len(found) > 1:
            raise InputError(f"Both {found[0].folder} and {found[1].folder} hold results. Give one as --predictions.")
        if found:
            return found[0]
        level = [child for parent in level for child in folders_in(parent)]
    return Listing(folder)


def find_predictions(listing: Listing, clip: Clip) -> Predictions:
    if folder := listing.masks.get(loosely(clip.name)):
        pairing = pair_by_name(clip.frames.names, folder)
        if pairing.masks or loosely(clip.targets[0].name) not in listing.boxes:
            return Predictions(clip, pairing.masks)
    found = (listing.boxes.get(loosely(target.name)) for target in clip.targets)
    return Predictions(clip, {}, [path for path in found if path])


def _missing(listing: Listing, predictions: Predictions) -> Iterator[str]:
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


def score_outside(dataset: Dataset, folder: Path, label: str | None, init: Init, out: Path, jobs: int) -> Result:
    """Score PNG folders in the DAVIS layout or OTB text files, and store the scores beside the trackers' runs."""
    folder = folder.resolve()
    label = label or folder.name
    run = RunFolder.of(out, dataset.name, init, label)
    if run.path.resolve().is_relative_to(folder):
        raise InputError(f"{run.path} would lie inside the predictions. Give an --out that is elsewhere.")
    listing = find_listing(folder, dataset)
    found = [find_predictions(listing, clip) for clip in dataset.clips]
    raise_all([*truth_problems(dataset), *(text for predictions in found for text in _missing(listing, predictions))])

    output = "mask" if any(predictions.masks for predictions in found) else "box"
    # As parameters, so that scores of another folder, or of this one before it changed, are never mixed in.
    source = {"predictions": str(listing.folder)}
    identity = Identity(label, "", output, source, files={"predictions": stamp(listing.folder)})
    records, problems = {}, []
    longest_first = sorted(found, key=lambda predictions: -len(predictions.clip.frames))
    with Workers(min(jobs, len(found))) as workers:
        outcomes = workers.run(partial(_score, dataset.root, scoring_code()), longest_first)
        for predictions, outcome in tqdm(outcomes, total=len(found), unit="sequence", disable=None):
            if isinstance(outcome, Record):
                records[outcome.clip] = replace(outcome, tracker=identity.key)
            elif isinstance(outcome, Crash):
                problems.append(f"Scoring {predictions.clip.name} {outcome}.")
            else:
                problems.append(str(outcome))
    raise_all(sorted(problems))

    manifest = Manifest(identity, init, Scope.of(dataset), str(listing.folder))
    with run.locked():
        run.begin(manifest)
        for record in records.values():
            run.commit(record)
    return Result(run, manifest, [records[clip.name] for clip in dataset.clips])


def _score(root: Path, scored_by: str, predictions: Predictions) -> Record | InputError:
    try:
        return replace(blank_record(predictions.clip, root, scored_by), tables=score_clip(predictions))
    except InputError as error:
        return error
