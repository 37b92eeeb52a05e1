"""Fitting any tracker's parameters with CMA-ES (Hansen, 2016), seeded."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from cmaes import CMA

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError, TrackerError, raise_all, unknown_name
from figtrack.core.rules import Rules
from figtrack.datasets.check import quick_problems
from figtrack.datasets.model import Clip, Init
from figtrack.experiments.running.identity import identify
from figtrack.experiments.running.scoring import Prediction, score_clip
from figtrack.experiments.running.tracking import Tracking
from figtrack.experiments.running.workers import Crash, Workers, watchdog
from figtrack.experiments.spec import Experiment, TrackerSpec, Tuning
from figtrack.metrics.scores import SCORE_NAMES, average, score_target

FIRST_STEP = 0.15  # of each parameter's range


@dataclass(frozen=True)
class Case:
    clip: Clip
    init: Init
    rules: Rules


@dataclass(frozen=True)
class Trial:
    candidate: int
    spec: TrackerSpec
    case: Case
    score: str
    time_limit: float


@dataclass(frozen=True)
class Axis:
    """A parameter's range as 0–1: logarithmic if it is all positive."""

    low: float
    high: float
    whole: bool

    def _scale(self, value: float) -> float:
        return math.log(value) if self.low > 0 else value

    def position(self, value: float) -> float:
        low, high = self._scale(self.low), self._scale(self.high)
        return (self._scale(min(max(value, self.low), self.high)) - low) / (high - low)

    def value(self, position: float) -> float:
        scaled = self._scale(self.low) + position * (self._scale(self.high) - self._scale(self.low))
        value = math.exp(scaled) if self.low > 0 else scaled
        return round(value) if self.whole else float(f"{value:.3g}")


def tune(experiment: Experiment, jobs: int, time_limit: float) -> list[dict[str, Any]]:
    """For each tracker with a `search`: its fitted parameters, and its score before and after."""
    if experiment.tuning.score not in SCORE_NAMES:
        raise unknown_name("score", experiment.tuning.score, SCORE_NAMES)
    if not any(spec.search for spec in experiment.trackers):
        raise InputError("No tracker has a `search`. Add ranges, as in `search: {margin: [0.2, 1]}`.")
    datasets = [spec.scan() for spec in experiment.datasets]
    raise_all([text for dataset in datasets for init in experiment.inits for text in quick_problems(dataset, init)])
    cases = [Case(clip, init, data.rules) for data in datasets for clip in data.clips for init in experiment.inits]
    fitted = []
    for spec in experiment.trackers:
        if spec.search:
            with Workers(jobs) as workers:
                fitted.append(_Search(spec, experiment.tuning, workers, time_limit).fit(cases))
    return fitted


class _Search:
    def __init__(self, spec: TrackerSpec, tuning: Tuning, workers: Workers, time_limit: float) -> None:
        self._spec, self._tuning, self._workers, self._time_limit = spec, tuning, workers, time_limit
        identity = identify(spec, time_limit)
        if isinstance(identity, str):
            raise TrackerError(identity)
        self._start = identity.parameters
        for name in spec.search:
            if not isinstance(self._start.get(name), int | float):
                numbers = [key for key, value in self._start.items() if isinstance(value, int | float)]
                raise unknown_name(f"numeric parameter of {spec.name}", name, numbers)
        self._axes = {name: Axis(*ends, isinstance(self._start[name], int)) for name, ends in spec.search.items()}

    def fit(self, cases: Sequence[Case]) -> dict[str, Any]:
        """Each generation meets a few clips only, so the answer is the mean over the last third of them."""
        tuning = self._tuning
        start = np.array([axis.position(self._start[name]) for name, axis in self._axes.items()])
        start = np.pad(start, (0, max(2 - len(start), 0)), constant_values=0.5)  # CMA-ES needs two dimensions
        bounds = np.tile((0.0, 1.0), (len(start), 1))
        strategy = CMA(start, FIRST_STEP, bounds, seed=tuning.seed, population_size=tuning.population)
        random, means = np.random.default_rng(tuning.seed), []
        order = np.concatenate([random.permutation(len(cases)) for _ in range(tuning.generations)])
        size = min(tuning.batch, len(cases))
        for generation in range(tuning.generations):
            points = [strategy.ask() for _ in range(tuning.population)]
            batch = [cases[index] for index in order[generation * size : (generation + 1) * size]]
            scores = self._scores([self._at(point) for point in points], batch)
            strategy.tell(list(zip(points, -scores, strict=True)))
            means.append(strategy.mean.clip(0, 1))
            print(f"{self._spec.short_name}: generation {generation + 1} of {tuning.generations}", file=sys.stderr)
        fitted = self._at(np.mean(means[-math.ceil(len(means) / 3) :], axis=0))
        before, after = self._scores([self._spec, fitted], cases).round(4).tolist()
        if after < before:  # the search followed noise, so the start is the better answer
            kept = {name: self._start[name] for name in self._axes}
            fitted, after = replace(self._spec, parameters={**self._spec.parameters, **kept}), before
        return {"name": fitted.name, "parameters": fitted.parameters, tuning.score: {"before": before, "after": after}}

    def _at(self, point: Array) -> TrackerSpec:
        values = {name: axis.value(at) for (name, axis), at in zip(self._axes.items(), point, strict=False)}
        return replace(self._spec, parameters={**self._spec.parameters, **values})

    def _scores(self, candidates: Sequence[TrackerSpec], cases: Sequence[Case]) -> Array:
        trials = [
            Trial(index, spec, case, self._tuning.score, self._time_limit)
            for case in sorted(cases, key=lambda case: -len(case.clip.frames))
            for index, spec in enumerate(candidates)
        ]
        scores: list[list[float]] = [[] for _ in candidates]
        for trial, outcome in self._workers.run(_score, trials):
            if isinstance(outcome, Crash):
                raise TrackerError(f"{trial.spec.label} {outcome} on {trial.case.clip.name}.")
            scores[trial.candidate].append(outcome)
        if np.isnan(scores).any():
            raise InputError(f"{self._tuning.score} does not apply to {self._spec.label} here. Choose another score.")
        return np.array([math.fsum(row) / len(row) for row in scores])  # exact, so the order cannot matter


def _score(trial: Trial) -> float:
    clip = trial.case.clip
    with watchdog(None, trial.time_limit) as before_step:
        tracking = Tracking.over(trial.spec, clip, trial.case.init, before_step)
        tables = score_clip(clip, (Prediction(step.index, step.regions) for step in tracking))
    return average(score_target(table, len(clip.frames), trial.case.rules) for table in tables).values[trial.score]
