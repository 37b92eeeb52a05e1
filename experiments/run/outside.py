"""Scoring results that were made elsewhere, and storing their scores beside the trackers' runs."""

import time
from dataclasses import replace
from pathlib import Path

from figtrack.core.digests import digest
from figtrack.core.errors import InputError, raise_all
from figtrack.datasets.check import truth_problems
from figtrack.datasets.model import Dataset, Init
from figtrack.experiments.run.cases import cases_of
from figtrack.experiments.run.options import Options
from figtrack.experiments.run.scoring import scored
from figtrack.experiments.score.listing import Listing
from figtrack.experiments.store.inputs import stamp
from figtrack.experiments.store.placing import placed
from figtrack.experiments.store.queries import Run
from figtrack.experiments.store.schema import Identity, Manifest, Scope


def score_outside(dataset: Dataset, listing: Listing, label: str, init: Init, options: Options) -> Run:
    """Score a folder of results. Raises one `InputError` with all that is missing or wrong, and then stores nothing."""
    folder = listing.folder
    if options.out.resolve().is_relative_to(folder):
        raise InputError(f"{options.out} would lie inside the predictions. Give an --out that is elsewhere.")
    raise_all(truth_problems(dataset))
    cases = cases_of(dataset, with_frames=False)
    work, missing = [], list[str]()
    for case in cases:
        found = listing.results(case.clip, case.episode)
        missing += listing.missing(case.examination, found)
        work += [(case.with_episode(one.episode, case.record.episodes * len(found)), one) for one in found]
    raise_all(missing)

    output = "mask" if any(predictions.has_masks for _, predictions in work) else "box"
    inputs: dict[str, str | None] = {
        f"path:{folder}": stamp(folder)
    }  # so that scores of older files are never mixed in
    identity = Identity(label, "", str(folder), output, inputs=inputs, key=digest(str(folder)))
    made = time.time()
    records = [
        replace(record, tracker=identity.key, inputs=inputs, batch=str(made), made=made)
        for record in scored(work, options)
    ]

    wanted = Manifest(identity, init, Scope.of(dataset), predictions=str(folder))
    [(run, manifest)] = placed(options.out, [wanted], records)
    with run.locked():
        run.write_manifest(manifest)
        for record in records:
            run.commit(record)
    return Run(run, manifest, records)


def default_label(folder: Path) -> str:
    """Name results after their folder. In a VOT workspace, that of the experiment says nothing."""
    return folder.parent.name if folder.name == "baseline" else folder.name
