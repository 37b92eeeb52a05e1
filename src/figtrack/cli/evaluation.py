"""eval, score and report."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from figtrack.cli import options as o
from figtrack.core.errors import TrackerError

if TYPE_CHECKING:
    from figtrack.experiments.results import Result


def evaluate(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: o.Trackers = None,
    settings: o.Settings = None,
    init: o.Start = None,
    experiment: Annotated[
        Path | None, Option(metavar="FILE", help="A YAML experiment. Other options override it.")
    ] = None,
    jobs: o.Jobs = None,
    out: o.Out = o.RUNS,
    fresh: Annotated[bool, Option("--fresh", help="Run again what is already stored.")] = False,
    as_json: o.Json = False,
    timeout: o.Timeout = o.TIME_LIMIT,
    scheduler: o.Scheduler = None,
    download: Annotated[bool, Option("--download", help="Download the dataset first if it is missing.")] = False,
) -> None:
    """Run trackers over a dataset (by default the demo clips), score them and write a report."""
    from dataclasses import replace

    from figtrack.experiments import evaluate as running
    from figtrack.experiments.config import read_experiment
    from figtrack.experiments.spec import Experiment

    plan = read_experiment(experiment) if experiment else Experiment([], [])
    if dataset or not experiment:
        datasets = [o.dataset_spec(dataset, root, split, sequences)]
    else:
        given = {"root": root, "split": split, "sequences": sequences and o.listed(sequences)}
        datasets = [replace(spec, **{key: value for key, value in given.items() if value}) for spec in plan.datasets]  # type: ignore[arg-type]
    plan = Experiment(o.tracker_specs(trackers, settings, plan.trackers), datasets, [init] if init else plan.inits)
    if download:
        from figtrack.datasets.download import download as fetch

        for spec in datasets:
            fetch(spec.name, spec.root)
    groups = running.evaluate(plan, o.run_options(out, jobs, timeout, scheduler, fresh))
    _finish([result for results in groups for result in _present(results, as_json, report=True)], as_json)


def score(
    dataset: o.DatasetName,
    predictions: Annotated[Path, Option(metavar="DIR", help="PNG folders in the DAVIS layout, or OTB text files.")],
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    label: Annotated[str | None, Option(metavar="NAME", help="The results' name.  [default: the folder's]")] = None,
    init: o.Start = None,
    jobs: o.Jobs = None,
    out: o.Out = o.RUNS,
    as_json: o.Json = False,
) -> None:
    """Score results that were made elsewhere."""
    from figtrack.experiments.outside import score_outside
    from figtrack.experiments.running.workers import all_cores

    data = o.dataset_spec(dataset, root, split, sequences).scan()
    result = score_outside(data, predictions, label, init or "box", out, jobs or all_cores())
    _finish(_present([result], as_json, report=False), as_json)


def report(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: Annotated[str | None, Option(metavar="A,B", help="Only the runs with these labels.")] = None,
    init: o.Start = None,
    out: o.Out = o.RUNS,
) -> None:
    """Write the HTML report and the plots from stored runs, for each dataset and start mode."""
    from figtrack.experiments.reporting.outputs import write_outputs
    from figtrack.experiments.selection import Selection, stored_comparisons

    selection = Selection(dataset, init, trackers, root, split, None if sequences is None else o.listed(sequences))
    for results in stored_comparisons(out, selection):
        print(write_outputs(results) / "report.html")


def _present(results: Sequence["Result"], as_json: bool, report: bool) -> Sequence["Result"]:
    from figtrack.experiments.reporting.outputs import write_outputs, write_per_target
    from figtrack.experiments.reporting.summary import terminal_table
    from figtrack.experiments.results import with_companions

    if not as_json:
        print(terminal_table(results), end="\n\n", flush=True)
    write_per_target(results)
    folder = write_outputs(with_companions(results), report)
    hint = f"Report: {folder / 'report.html'}" if report else "`figtrack report` puts them in the HTML report."
    print(f"Scores and plots are in {folder}\n{hint}", file=sys.stderr)
    return results


def _finish(results: Sequence["Result"], as_json: bool) -> None:
    from figtrack.experiments.reporting import summary

    if as_json:
        print(summary.as_json(results))
    if failures := summary.failure_report(results):
        raise TrackerError(failures)
