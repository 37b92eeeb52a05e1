"""Deciding which stored results a tracker would give again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from figtrack.core.errors import TrackerError, log
from figtrack.datasets.model import Init
from figtrack.experiments.run.cases import Case
from figtrack.experiments.run.job import Job, repeats
from figtrack.experiments.run.workers import Pool, WorkerDied
from figtrack.experiments.spec import TrackerSpec
from figtrack.experiments.store.folders import RunFolder
from figtrack.experiments.store.inputs import Present, home_of
from figtrack.experiments.store.schema import Manifest, Record

PROBED = 2  # episodes that are run again, of those that one command made


def still_fits(stored: Record, case: Case, init: Init) -> bool:
    """Say whether a stored result is of the frames and the prompts that a case has now. The later truth may differ."""
    wanted = case.record
    if (stored.targets, stored.frames) != (wanted.targets, wanted.frames):
        return False
    if len({stored.frames_data, wanted.frames_data} - {""}) > 1:
        return False
    unknown = stored.is_scored_as(wanted) or not stored.prompts
    return unknown or stored.prompts == case.episode.with_truth(case.clip, init).digest()


def is_intact(stored: Record, folder: RunFolder) -> bool:
    return stored.outputs == folder.outputs(stored.episode).digest(stored)


def unchanged(folder: RunFolder, manifest: Manifest, cases: Sequence[Case]) -> Iterator[tuple[Case, Record]]:
    """Yield the cases whose stored result was made by this tracker, from inputs that are all still the same."""
    present = Present(home_of(manifest.tracker.origin))
    for case in cases:
        stored = folder.stored(case.record)
        if stored is None or not stored.reusable or stored.refuted or stored.tracker != manifest.tracker.key:
            continue
        if not present.changed(stored.inputs) and still_fits(stored, case, manifest.init) and is_intact(stored, folder):
            yield case, stored


def probes(spec: TrackerSpec, init: Init, time_limit: float | None, found: Sequence[tuple[Case, Record]]) -> list[Job]:
    """Choose episodes whose opening a plugin must repeat. Each command's results are put to the test apart."""
    by_batch = defaultdict(list)
    for case, stored in found:
        if stored.opening:
            by_batch[stored.batch].append(replace(case, record=stored))
    shortest = (sorted(cases, key=lambda case: case.record.steps)[:PROBED] for cases in by_batch.values())
    return [Job(spec.anchored(), case, init, time_limit) for cases in shortest for case in cases]


def refuted_batches(jobs: Sequence[Job], pool: Pool) -> set[tuple[str, str]]:
    """Run the probes. Returns the label and the batch of each that did not give what is stored."""
    refuted = set()
    for job, outcome in pool.run(repeats, jobs):
        if isinstance(outcome.exception(), TrackerError | WorkerDied) or not outcome.result():
            refuted.add((job.spec.label, job.case.record.batch))
    for label in sorted({label for label, _ in refuted}):
        log.warning(f"{label} does not repeat its stored results, so it is run again.")
    return refuted
