"""Running trackers over datasets: reuse what still holds, score again what must be, and track the rest."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from figtrack.core.errors import InputError, TrackerError, log, raise_all
from figtrack.datasets.model import Dataset, Init
from figtrack.experiments.run.cases import Case, checked_cases
from figtrack.experiments.run.identity import Identities, identify
from figtrack.experiments.run.job import Job, track
from figtrack.experiments.run.options import Options
from figtrack.experiments.run.reuse import probes, refuted_batches, unchanged
from figtrack.experiments.run.scoring import as_of_now, scored
from figtrack.experiments.run.watchdog import post_mortem
from figtrack.experiments.run.workers import WorkerDied
from figtrack.experiments.score.predictions import saved_predictions
from figtrack.experiments.spec import Experiment, TrackerSpec
from figtrack.experiments.store.folders import Outputs, RunFolder
from figtrack.experiments.store.inputs import conflicts
from figtrack.experiments.store.placing import placed
from figtrack.experiments.store.queries import Run
from figtrack.experiments.store.schema import Identity, Inputs, Manifest, Record, Scope

MOST_LOCKS = 32  # runs in progress at a time: each lock is an open file


def evaluate(experiment: Experiment, options: Options) -> Iterator[tuple[Dataset, list[Run]]]:
    """Yield each dataset with the trackers' runs, for each start mode. All input is checked before any tracking."""
    datasets = experiment.scan()
    all_cases = checked_cases(datasets, experiment.inits)
    identities = identify(experiment.trackers, options)
    for dataset, cases in zip(datasets, all_cases, strict=True):
        for note in dataset.left_out:
            log.warning(note)
        for init in experiment.inits:
            yield dataset, _Comparison(dataset, cases, init, options).runs(experiment.trackers, identities)


@dataclass
class _Underway:
    """A run whose records are being gathered."""

    spec: TrackerSpec
    folder: RunFolder
    manifest: Manifest
    records: dict[tuple[str, str], Record] = field(default_factory=dict)

    def take(self, record: Record) -> None:
        """Add a record. The stored manifest changes with the first result, so that a failure leaves it as it is."""
        if not record.failure and all(earlier.failure for earlier in self.records.values()):
            self.folder.write_manifest(self.manifest)
        self.records[record.key] = record

    @property
    def is_mixed(self) -> bool:
        """Whether its results come from more than one state of the tracker, which was then edited as it ran."""
        results = [record for record in self.records.values() if not record.failure]
        read: Inputs = {k: v for record in results for k, v in record.inputs.items() if not k.startswith("path:")}
        return len({record.tracker for record in results}) > 1 or any(conflicts(read, r.inputs) for r in results)


@dataclass
class _Comparison:
    """Trackers on one dataset, from one start mode."""

    dataset: Dataset
    cases: Sequence[Case]
    init: Init
    options: Options
    batch: str = field(default_factory=lambda: uuid.uuid4().hex[:16])

    def runs(self, specs: Sequence[TrackerSpec], identities: Identities) -> list[Run]:
        done = self._attempt(specs, identities)
        if mixed := [spec for spec in specs if done[spec.label].is_mixed]:
            log.warning(
                f"{', '.join(spec.label for spec in mixed)} changed while running, so older results are redone."
            )
            again = replace(self, options=replace(self.options, fresh=False))
            done |= again._attempt(mixed, identify(mixed, self.options))
            for spec in mixed:
                if done[spec.label].is_mixed:
                    log.warning(f"What {spec.label} reads keeps changing, so its results are of more than one state.")
        return [
            Run(one.folder, one.manifest, [one.records[case.record.key] for case in self.cases])
            for one in done.values()
        ]

    def _attempt(self, specs: Sequence[TrackerSpec], identities: Identities) -> dict[str, _Underway]:
        scope, here = Scope.of(self.dataset), str(Path.cwd())
        known = (identities.known.get(spec.label) or Identity(spec.label, spec.name, spec.origin) for spec in specs)
        manifests = [Manifest(identity, self.init, scope, working_folder=here) for identity in known]
        places = placed(self.options.out, manifests, [case.record for case in self.cases])
        runs = {
            spec.label: _Underway(replace(spec, given_label=manifest.tracker.label).anchored(), folder, manifest)
            for spec, (folder, manifest) in zip(specs, places, strict=True)
        }
        for label, failure in identities.failures.items():
            runs[label].records = {case.record.key: replace(case.record, failure=failure) for case in self.cases}
        # In one order, so that two commands cannot wait for each other.
        loadable = sorted((run for run in runs.values() if not run.records), key=lambda run: run.folder.path)
        for start in range(0, len(loadable), MOST_LOCKS):
            with ExitStack() as locks:
                for run in (some := loadable[start : start + MOST_LOCKS]):
                    locks.enter_context(run.folder.locked())
                self._reuse(some)
                self._track(some)
        return runs

    def _reuse(self, runs: Sequence[_Underway]) -> None:
        """Take up the stored records that still hold, and score again those that were scored otherwise."""
        wanted = [run for run in runs if not self.options.fresh and (run.spec.is_built_in or self.options.jobs != 0)]
        found = {run.spec.label: list(unchanged(run.folder, run.manifest, self.cases)) for run in wanted}
        refuted: set[tuple[str, str]] = set()
        for group in _sharing_workers(wanted):
            limit = self.options.time_limit
            if jobs := [job for run in group for job in probes(run.spec, self.init, limit, found[run.spec.label])]:
                with self.options.pool(1, group[0].manifest.tracker.uses_gpu) as pool:
                    refuted |= refuted_batches(jobs, pool)
        owners, work = [], []
        for run in wanted:
            if batches := {batch for label, batch in refuted if label == run.spec.label}:
                for record in run.folder.records():
                    if record.batch in batches and not record.failure:
                        run.folder.commit(replace(record, refuted=True))
            for case, stored in found[run.spec.label]:
                if stored.batch in batches or (self.options.pictures and stored.pictures is None):
                    continue
                if stored.is_scored_as(case.record):
                    run.take(as_of_now(stored, case).record)
                else:
                    owners.append(run)
                    saved = saved_predictions(run.folder.outputs(stored.episode), case.clip, case.episode)
                    work.append((as_of_now(stored, case), saved))
        for run, record in zip(owners, scored(work, self.options), strict=True):
            run.folder.commit(record)
            run.take(record)
        if reused := sum(len(run.records) for run in runs):
            what = "sequences" if self.dataset.rules.protocol == "one-pass" else "episodes"
            log.info(f"Reusing {reused} of {len(runs) * len(self.cases)} finished {what}; --fresh runs them again.")

    def _track(self, runs: Sequence[_Underway]) -> None:
        by_label, problems = {run.spec.label: run for run in runs}, []
        groups = [(group[0].manifest.tracker, jobs) for group in _sharing_workers(runs) if (jobs := self._jobs(group))]
        total = sum(job.case.record.steps for _, jobs in groups for job in jobs)
        with tqdm(total=total, unit="frame", disable=None if total else True, smoothing=0) as progress:
            for identity, jobs in groups:
                with self.options.pool(len(jobs), identity.uses_gpu) as pool:
                    for job, outcome in pool.run(track, jobs):
                        progress.update(job.case.record.steps)
                        if isinstance(outcome.exception(), InputError):
                            problems.append(str(outcome.exception()))
                            continue
                        record, draft = _record_of(job, outcome)
                        record, run = replace(record, batch=self.batch, made=time.time()), by_label[job.spec.label]
                        run.take(record)
                        run.folder.commit(record, draft)
        raise_all(problems)

    def _jobs(self, runs: Iterable[_Underway]) -> list[Job]:
        """List what is left to track, long clips and episodes first, so that the workers finish together.

        A clip's jobs stay together, so that a worker can keep what it has decoded.
        """
        cases = sorted(self.cases, key=_longest_first)
        left = [(case, run) for case in cases for run in runs if case.record.key not in run.records]
        per_clip = Counter(case.clip.name for case, _ in left)
        return [
            Job(
                run.spec,
                case,
                self.init,
                self.options.time_limit,
                draft=run.folder.new_draft(),
                attached=[] if self.options.pictures else None,
                shares_clip=per_clip[case.clip.name] > 1,
            )
            for case, run in left
        ]


def _longest_first(case: Case) -> tuple[int, str, int]:
    return -len(case.clip.frames) * len(case.clip.names), case.clip.name, -case.record.steps


def _sharing_workers(runs: Iterable[_Underway]) -> list[list[_Underway]]:
    """Group runs by their workers. Each plugin has its own, so that it cannot disturb another tracker."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.spec.is_built_in or run.spec.name, run.manifest.tracker.uses_gpu].append(run)
    return list(groups.values())


def _record_of(job: Job, outcome: Future[tuple[Record, Outputs]]) -> tuple[Record, Outputs | None]:
    try:
        return outcome.result()
    except TrackerError as error:
        failure = str(error)
    except WorkerDied as death:
        assert job.log is not None
        frame, cause = post_mortem(job.log, death, job.time_limit)
        failure = f"{job.failure}, frame {frame}: {cause}"
    return replace(job.case.record, failure=failure), None
