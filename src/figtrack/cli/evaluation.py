"""eval and score."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from figtrack.cli import options as o
from figtrack.core.errors import TrackerError, log

if TYPE_CHECKING:
    from figtrack.experiments.results import Results
    from figtrack.experiments.run.options import Options


def evaluate(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: o.Trackers = None,
    settings: o.Settings = None,
    init: o.Start = None,
    protocol: o.Protocol = None,
    eao_interval: o.EaoInterval = None,
    experiment: Annotated[Path | None, Option(metavar="FILE", help="A YAML experiment. Options override it.")] = None,
    jobs: o.Jobs = None,
    out: o.Out = o.RUNS,
    fresh: Annotated[bool, Option("--fresh", help="Run again what is already stored.")] = False,
    pictures: Annotated[bool, Option("--pictures", help="Keep the trackers' own pictures, for the player.")] = False,
    report: Annotated[bool, Option(help="Write the HTML report.")] = True,
    as_json: o.Json = False,
    timeout: o.Timeout = o.TIME_LIMIT,
    scheduler: o.Scheduler = None,
    download: Annotated[bool, Option("--download", help="Download the dataset first if it is missing.")] = False,
) -> None:
    """Run trackers over a dataset (by default the demo clips), score them and write a report."""
    from dataclasses import replace

    from figtrack.experiments.api import run_experiment
    from figtrack.experiments.run.options import Options
    from figtrack.experiments.spec import Experiment

    plan = Experiment([], [])
    if experiment:
        from figtrack.experiments.config import read_experiment

        plan = read_experiment(experiment, needs_datasets=not dataset)
    if dataset or not experiment:
        datasets = [o.dataset_spec(dataset, root, split, sequences)]
    else:
        given = {"root": root, "split": split, "sequences": sequences and o.listed(sequences)}
        datasets = [replace(spec, **{key: value for key, value in given.items() if value}) for spec in plan.datasets]  # type: ignore[arg-type]
    specs = o.tracker_specs(trackers, settings, plan.trackers)
    plan = Experiment(
        specs, datasets, [init] if init else plan.inits, protocol or plan.protocol, o.interval(eao_interval)
    )
    if download:
        from figtrack.datasets.download import download as fetch

        for spec in datasets:
            fetch(spec.name, spec.root)
    options = Options(out, jobs, fresh, timeout, scheduler, pictures)
    _present(run_experiment(plan, options), options, as_json, report)


def score(
    dataset: o.DatasetName,
    predictions: Annotated[Path, Option(metavar="DIR", help="Folders of masks, box files, or a toolkit's results.")],
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    label: Annotated[str | None, Option(metavar="NAME", help="The results' name.  [default: the folder's]")] = None,
    init: o.Start = None,
    protocol: o.Protocol = None,
    eao_interval: o.EaoInterval = None,
    jobs: o.Jobs = None,
    out: o.Out = o.RUNS,
    as_json: o.Json = False,
) -> None:
    """Score results that were made elsewhere."""
    from figtrack.experiments import api
    from figtrack.experiments.run.options import Options

    data = o.dataset_spec(dataset, root, split, sequences)
    results = api.score(
        *(predictions, data.name, data.root, data.split, data.sequences),
        label=label,
        init=init or "box",
        protocol=protocol,
        eao_interval=o.interval(eao_interval),
        jobs=jobs,
        out=out,
    )
    _present([results], Options(out, jobs), as_json, report=False)


def _present(comparisons: Iterable[Results], options: Options, as_json: bool, report: bool) -> None:
    """Print each comparison as it is finished, and write its plots and report."""
    finished, stdout = [], sys.stdout
    with redirect_stdout(sys.stderr):  # with --jobs 0, what a tracker prints must not mix with results
        for results in comparisons:
            from figtrack.experiments.loading import with_companions
            from figtrack.experiments.report.outputs import write_outputs

            finished.append(results)
            if not as_json:
                o.emit(f"{results}\n", stdout)
            together = with_companions(results, options)
            folder = write_outputs(together.boards, together.cases if report else None, options)
            hint = f"Report: {folder / 'report.html'}" if report else "`figtrack report` puts them in the HTML report."
            log.info(f"Scores and plots are in {folder}\n{hint}")

    from figtrack.experiments.report import terminal

    if as_json:
        o.emit(terminal.as_json(board for results in finished for board in results.boards), stdout)
    if failures := terminal.failure_report(run for results in finished for run in results.runs):
        raise TrackerError(failures)
