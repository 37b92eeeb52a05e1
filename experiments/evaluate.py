"""Running trackers over a dataset, and reusing what is still current."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from figtrack.core.errors import InputError, raise_all
from figtrack.datasets.check import quick_problems
from figtrack.datasets.model import Clip, Dataset, Init
from figtrack.experiments.results import Result
from figtrack.experiments.running import scoring
from figtrack.experiments.running.cluster import Cluster
from figtrack.experiments.running.fingerprint import digest, files_digest, truth_digest
from figtrack.experiments.running.identity import Identity, identify
from figtrack.experiments.running.job import Job, crashed, run_job
from figtrack.experiments.running.records import Record, Scope
from figtrack.experiments.running.sources import code_of
from figtrack.experiments.running.store import Manifest, Outputs, RunFolder
from figtrack.experiments.running.workers import Crash, Workers, all_cores
from figtrack.experiments.spec import Experiment, TrackerSpec
from figtrack.trackers.registry import is_built_in


@dataclass(frozen=True)
class Options:
    out: Path
    jobs: int
    fresh: bool
    time_limit: float  # seconds for one frame
    scheduler: str | None


@dataclass
class _Run:
    spec: TrackerSpec
    folder: RunFolder
    manifest: Manifest
    records: dict[str, Record] = field(default_factory=dict)


def evaluate(experiment: Experiment, options: Options) -> Iterator[list[Result]]:
    """The trackers' results for each dataset and start mode. All input is checked before anything is tracked."""
    datasets = [spec.scan() for spec in experiment.datasets]
    raise_all([text for data in datasets for init in experiment.inits for text in quick_problems(data, init)])
    trackers = [(spec, identify(spec, options.time_limit)) for spec in experiment.trackers]
    for dataset in datasets:
        blanks = blank_records(dataset)
        for init in experiment.inits:
            yield _evaluate(dataset, blanks, init, trackers, options)


def scoring_code() -> str:
    """A digest of the code that scores. Not for use in threads: Python 3.11's parser is not safe there."""
    return digest(code_of([scoring.__name__])[0])


def blank_record(clip: Clip, root: Path, scored_by: str) -> Record:
    """What a record says before there is a tracker."""
    targets = [target.name for target in clip.targets]
    record = Record(clip.name, clip.sequence, targets, clip.attributes, len(clip.frames), str(root), tracker="")
    return replace(record, truth_data=truth_digest(clip), scoring_code=scored_by)


def blank_records(dataset: Dataset) -> list[Record]:
    """For each clip, with the digest of its frames too."""
    scored_by = scoring_code()

    def blank(clip: Clip) -> Record:
        return replace(blank_record(clip, dataset.root, scored_by), frames_data=files_digest(clip.frames.files))

    with ThreadPoolExecutor(all_cores()) as threads:
        return list(threads.map(blank, dataset.clips))


def _evaluate(
    dataset: Dataset,
    blanks: Sequence[Record],
    init: Init,
    trackers: Sequence[tuple[TrackerSpec, Identity | str]],
    options: Options,
) -> list[Result]:
    runs: dict[str, _Run] = {}
    jobs: list[Job] = []
    for spec, identity in trackers:
        manifest = Manifest(
            Identity(spec.label, spec.name) if isinstance(identity, str) else identity, init, Scope.of(dataset)
        )
        runs[spec.label] = _Run(spec, RunFolder.of(options.out, dataset.name, init, spec.label), manifest)
    with ExitStack() as locks:
        for label in sorted(runs):  # in one order, so that two commands cannot wait for each other
            locks.enter_context(runs[label].folder.locked())
        for spec, identity in trackers:
            run = runs[spec.label]
            if isinstance(identity, str):  # it cannot even be imported; what is stored stays as it is
                run.records = {blank.clip: replace(blank, failure=identity) for blank in blanks}
                continue
            run.folder.begin(run.manifest)
            jobs += _plan(run, dataset.clips, blanks, init, options)
        if reused := sum(not record.failure for run in runs.values() for record in run.records.values()):
            print(
                f"Reusing {reused} of {len(runs) * len(blanks)} finished sequences; --fresh runs them again.",
                file=sys.stderr,
            )
        _execute(jobs, runs, options)
    return [Result(run.folder, run.manifest, [run.records[blank.clip] for blank in blanks]) for run in runs.values()]


def _plan(run: _Run, clips: Sequence[Clip], blanks: Sequence[Record], init: Init, options: Options) -> Iterator[Job]:
    """Take up the stored records that are current, and give a job for each other clip."""
    key = run.manifest.tracker.key
    for clip, blank in zip(clips, blanks, strict=True):
        stored = None if options.fresh else run.folder.record(clip.name)
        job = Job(
            run.spec, clip, init, replace(blank, tracker=key), Outputs(run.folder.new_draft()), options.time_limit
        )
        if stored is None or not _is_of(stored, job.record) or stored.outputs != run.folder.digest(clip):
            yield job
        elif stored.scoring_code != blank.scoring_code:
            yield replace(job, record=replace(stored, scoring_code=blank.scoring_code), outputs=run.folder, track=False)
        else:
            run.records[clip.name] = replace(stored, attributes=blank.attributes)


def _is_of(stored: Record, wanted: Record) -> bool:
    return not stored.failure and stored.tracker == wanted.tracker and stored.is_on_data_of(wanted)


def _execute(jobs: Sequence[Job], runs: dict[str, _Run], options: Options) -> None:
    groups: dict[str, list[Job]] = {}  # each plugin has workers to itself, so it cannot disturb another tracker
    for job in sorted(jobs, key=lambda job: -_size(job)):  # long clips first, so that workers finish together
        shared = options.scheduler or is_built_in(job.spec.name)
        groups.setdefault("" if shared else job.spec.name, []).append(replace(job, spec=job.spec.anchored()))
    problems = []
    with tqdm(total=sum(map(_size, jobs)), unit="frame", disable=None if jobs else True, smoothing=0) as progress:
        for group in groups.values():
            with Cluster(options.scheduler) if options.scheduler else Workers(min(options.jobs, len(group))) as workers:
                for job, outcome in workers.run(run_job, group):
                    progress.update(_size(job))
                    if isinstance(outcome, InputError):
                        problems.append(str(outcome))
                        continue
                    record, outputs = crashed(job, outcome) if isinstance(outcome, Crash) else outcome
                    runs[job.spec.label].folder.commit(record, outputs if job.track else None)
                    runs[job.spec.label].records[record.clip] = record
    raise_all(problems)


def _size(job: Job) -> int:
    return len(job.clip.frames) * len(job.record.targets)
