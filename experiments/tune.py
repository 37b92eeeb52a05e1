"""Fitting any tracker's parameters with CMA-ES (Hansen, 2016), seeded."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from cmaes import CMA

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError, TrackerError, log, unknown_name
from figtrack.experiments.run.cases import checked_cases
from figtrack.experiments.run.identity import identify
from figtrack.experiments.run.job import Job, measure
from figtrack.experiments.run.options import Options
from figtrack.experiments.run.workers import Pool, WorkerDied
from figtrack.experiments.score.table import Scoreboard
from figtrack.experiments.spec import Experiment, TrackerSpec, Tuning
from figtrack.experiments.store.folders import RunFolder
from figtrack.experiments.store.queries import Run
from figtrack.experiments.store.schema import Identity, Manifest, Scope
from figtrack.metrics.scores import score_named

FIRST_STEP = 0.15  # of each parameter's range


@dataclass(frozen=True)
class Trial:
    """A clip with its start mode: what a candidate is scored on."""

    jobs: Sequence[Job]  # one for each episode, whatever its tracker
    manifest: Manifest


@dataclass(frozen=True)
class Axis:
    """Maps a parameter's range to positions from 0 to 1, on a logarithmic scale if the range is all positive."""

    low: float
    high: float
    whole: bool  # the parameter is an integer

    def _scale(self, value: float) -> float:
        return math.log(value) if self.low > 0 else value

    def position(self, value: float) -> float:
        """Return a value's position. A value outside the range gets the nearer end."""
        low, high = self._scale(self.low), self._scale(self.high)
        return (self._scale(min(max(value, self.low), self.high)) - low) / (high - low)

    def value(self, position: float) -> float:
        """Return the value at a position, as an integer or with three significant digits."""
        scaled = self._scale(self.low) + position * (self._scale(self.high) - self._scale(self.low))
        value = math.exp(scaled) if self.low > 0 else scaled
        return round(value) if self.whole else float(f"{value:.3g}")


def tune(experiment: Experiment, options: Options) -> list[dict[str, Any]]:
    """Return, for each tracker with a `search`, its fitted parameters and its score before and after."""
    score_named(experiment.tuning.score)  # refuses an unknown one before anything is run
    specs = [spec for spec in experiment.trackers if spec.search]
    if not specs:
        raise InputError("No tracker has a `search`. Add ranges, as in `search: {margin: [0.2, 1]}`.")
    trials = _trials(experiment, specs[0], options)
    identities, fitted = identify(specs, options), []
    for spec in specs:
        identity = identities.of(spec)
        with options.pool(experiment.tuning.population * len(trials), identity.uses_gpu) as pool:
            fitted.append(_Search(spec, identity.parameters, experiment.tuning, pool).fit(trials))
    return fitted


def _trials(experiment: Experiment, any_spec: TrackerSpec, options: Options) -> list[Trial]:
    """Make a trial of each clip from each start mode. Each candidate will take the place of `any_spec`."""
    datasets, trials = experiment.scan(), []
    for dataset, cases in zip(datasets, checked_cases(datasets, experiment.inits), strict=True):
        scope = Scope.of(dataset)
        for _, group in groupby(cases, key=lambda case: case.clip.name):
            of_clip = list(group)
            for init in experiment.inits:
                jobs = [Job(any_spec, case, init, options.time_limit, shares_clip=len(of_clip) > 1) for case in of_clip]
                trials.append(Trial(jobs, Manifest(Identity("", "", ""), init, scope)))
    return trials


class _Search:
    """The search for one tracker's parameters, which starts from the values in `start`."""

    def __init__(self, spec: TrackerSpec, start: Mapping[str, Any], tuning: Tuning, pool: Pool) -> None:
        self._spec, self._start, self._tuning, self._pool = spec, start, tuning, pool
        for name in spec.search:
            if not isinstance(self._start.get(name), int | float):
                numbers = [key for key, value in self._start.items() if isinstance(value, int | float)]
                raise unknown_name(f"numeric parameter of {spec.name}", name, numbers)
        self._axes = {name: Axis(*ends, isinstance(self._start[name], int)) for name, ends in spec.search.items()}

    def fit(self, trials: Sequence[Trial]) -> dict[str, Any]:
        """Run the search, and return the fitted parameters with the score over all trials before and after.

        Each generation meets a few clips only, so the answer is the mean over the last third of the generations.
        """
        tuning = self._tuning
        start = np.array([axis.position(self._start[name]) for name, axis in self._axes.items()])
        start = np.pad(start, (0, max(2 - len(start), 0)), constant_values=0.5)  # CMA-ES needs two dimensions
        bounds = np.tile((0.0, 1.0), (len(start), 1))
        strategy = CMA(start, FIRST_STEP, bounds, seed=tuning.seed, population_size=tuning.population)
        random, means = np.random.default_rng(tuning.seed), []
        order = np.concatenate([random.permutation(len(trials)) for _ in range(tuning.generations)])
        size = min(tuning.batch, len(trials))
        for generation in range(tuning.generations):
            points = [strategy.ask() for _ in range(tuning.population)]
            batch = [trials[index] for index in order[generation * size : (generation + 1) * size]]
            scores = self._scores([self._at(point) for point in points], batch)
            strategy.tell(list(zip(points, -scores, strict=True)))
            means.append(strategy.mean.clip(0, 1))
            log.info(f"{self._spec.short_name}: generation {generation + 1} of {tuning.generations}")
        fitted = self._at(np.mean(means[-math.ceil(len(means) / 3) :], axis=0))
        before, after = self._scores([self._spec, fitted], trials).round(4).tolist()
        if after < before:  # the search followed noise, so the start is the better answer
            kept = {name: self._start[name] for name in self._axes}
            fitted, after = replace(self._spec, parameters={**self._spec.parameters, **kept}), before
        return {
            "name": fitted.name,
            "parameters": fitted.parameters,
            tuning.score: {"before": self._sign * before, "after": self._sign * after},
        }

    def _at(self, point: Array) -> TrackerSpec:
        """Return the tracker with the parameters at a point of the search space."""
        values = {name: axis.value(at) for (name, axis), at in zip(self._axes.items(), point, strict=False)}
        return replace(self._spec, parameters={**self._spec.parameters, **values})

    def _scores(self, candidates: Sequence[TrackerSpec], trials: Sequence[Trial]) -> Array:
        """Give each candidate's mean score over the trials, with its sign turned where lower is better."""
        jobs = [[[replace(job, spec=spec) for job in trial.jobs] for trial in trials] for spec in candidates]
        flat = [job for of_candidate in jobs for of_trial in of_candidate for job in of_trial]
        records = {}
        for job, outcome in self._pool.run(measure, sorted(flat, key=lambda job: -job.case.record.steps)):
            if isinstance(death := outcome.exception(), WorkerDied):
                raise TrackerError(f"{job.spec.label} {death} on {job.case.clip.name}.")
            records[id(job)] = outcome.result()

        def score_of(trial: Trial, own: Sequence[Job]) -> float:
            run = Run(RunFolder(Path()), trial.manifest, [records[id(job)] for job in own])
            return Scoreboard(run).mean(self._tuning.score)

        scores = np.array([list(map(score_of, trials, of_candidate, strict=True)) for of_candidate in jobs]).mean(
            axis=1
        )
        if np.isnan(scores).any():
            raise InputError(f"{self._tuning.score} does not apply to {self._spec.label} here. Choose another score.")
        return np.asarray(scores * self._sign)

    @property
    def _sign(self) -> int:
        return 1 if score_named(self._tuning.score).higher_is_better else -1
