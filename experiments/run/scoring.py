"""Scoring files in workers: results from elsewhere, and stored runs whose scores are out of date."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError, raise_all
from figtrack.experiments.run.cases import Case, scoring_code
from figtrack.experiments.run.options import Options
from figtrack.experiments.run.reuse import is_intact, still_fits
from figtrack.experiments.run.workers import WorkerDied
from figtrack.experiments.score.listing import predictions_of
from figtrack.experiments.score.predictions import Predictions
from figtrack.experiments.store.queries import Run
from figtrack.experiments.store.schema import Record

OLDER_CODE = "scored by older code"
OLDER_DATA = "the data has changed since"


def scored(work: Sequence[tuple[Case, Predictions]], options: Options) -> list[Record]:
    """Return each case's record with its table, or raise one `InputError` with every file that is wrong."""
    tables, problems = {}, []
    longest_first = sorted(enumerate(work), key=lambda item: -item[1][0].record.steps)
    if work:
        with options.local_pool(len(work)) as pool:
            outcomes = pool.run(_table, longest_first)
            for (place, (case, _)), outcome in tqdm(outcomes, total=len(work), unit="sequence", disable=None):
                try:
                    tables[place] = outcome.result()
                except WorkerDied as death:
                    problems.append(f"Scoring {case.clip.name} {death}.")
                except InputError as error:
                    problems.append(str(error))
    raise_all(sorted(problems))
    return [replace(case.record, table=tables[place]) for place, (case, _) in enumerate(work)]


def _table(job: tuple[int, tuple[Case, Predictions]]) -> Array:
    case, predictions = job[1]
    return predictions.table(case.examination)


def as_of_now(stored: Record, case: Case) -> Case:
    """Make a case whose record is a stored one, with what the dataset says today."""
    now = case.record
    record = replace(stored, attributes=now.attributes, sequence=now.sequence, root=now.root)
    return replace(case, record=replace(record, truth_data=now.truth_data, scoring_code=now.scoring_code))


def up_to_date(run: Run, cases: Sequence[Case], options: Options) -> Run:
    """Score a stored run's files again where the truth or the scoring code has changed.

    Without `cases`, the dataset is gone. What cannot be scored again stays as it is, and the run gets a caveat.
    """
    by_clip = {case.clip.name: case for case in cases}
    by_key = {case.record.key: case for case in cases}
    work = []
    for stored in run.records:
        case = by_key.get(stored.key) or (by_clip.get(stored.clip) if run.manifest.predictions else None)
        if case and not stored.failure and not stored.is_scored_as(case.record) and _can_be_scored(run, stored, case):
            work.append((as_of_now(stored, case), predictions_of(run, case.clip, case.episode, stored.episode)))
    fresh = {}
    with suppress(InputError):  # the files are no longer as they were scored
        fresh = {record.key: record for record in scored(work, options)}
    _keep(run, list(fresh.values()))
    records = [fresh.get(record.key, record) for record in run.records]
    finished, code = [record for record in records if not record.failure], scoring_code()
    caveats = {
        OLDER_CODE: any(record.scoring_code != code for record in finished),
        OLDER_DATA: any(r.clip in by_clip and r.is_on_other_data(by_clip[r.clip].record) for r in finished),
    }
    return replace(run, records=records, caveats=tuple(caveat for caveat, holds in caveats.items() if holds))


def _can_be_scored(run: Run, stored: Record, case: Case) -> bool:
    if run.manifest.predictions:
        there = Path(run.manifest.predictions).is_dir() and run.is_current
    else:
        there = is_intact(stored, run.folder)
    return there and still_fits(stored, case, run.manifest.init)


def _keep(run: Run, records: Sequence[Record]) -> None:
    """Store records that were scored again, unless the store is read-only or a newer run has replaced them."""
    if records:
        with suppress(OSError), run.folder.locked():
            for record in records:
                if (stored := run.folder.stored(record)) and stored.made == record.made:
                    run.folder.commit(record)
