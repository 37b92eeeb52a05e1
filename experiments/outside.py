"""Scoring results that were made elsewhere."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from figtrack.core.errors import InputError, raise_all
from figtrack.datasets.check import truth_problems
from figtrack.datasets.model import Dataset, Init
from figtrack.experiments.evaluate import blank_record, scoring_code
from figtrack.experiments.listing import find_listing, find_predictions, missing_results
from figtrack.experiments.results import Result
from figtrack.experiments.running.fingerprint import stamp
from figtrack.experiments.running.identity import Identity
from figtrack.experiments.running.records import Record, Scope
from figtrack.experiments.running.scoring import Predictions, score_clip
from figtrack.experiments.running.store import Manifest, RunFolder
from figtrack.experiments.running.workers import Crash, Workers


def score_outside(dataset: Dataset, folder: Path, label: str | None, init: Init, out: Path, jobs: int) -> Result:
    """Score PNG folders in the DAVIS layout or OTB text files, and store the scores beside the trackers' runs."""
    folder = folder.resolve()
    label = label or folder.name
    run = RunFolder.of(out, dataset.name, init, label)
    if run.path.resolve().is_relative_to(folder):
        raise InputError(f"{run.path} would lie inside the predictions. Give an --out that is elsewhere.")
    listing = find_listing(folder, dataset)
    found = [find_predictions(listing, clip) for clip in dataset.clips]
    raise_all([*truth_problems(dataset), *(text for one in found for text in missing_results(listing, one))])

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
    clip = predictions.clip
    try:
        return replace(blank_record(clip, root, scored_by), tables=score_clip(clip, predictions))
    except InputError as error:
        return error
