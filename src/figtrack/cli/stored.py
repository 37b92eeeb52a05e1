"""report and export: the commands that read the run store."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from figtrack.cli import options as o

Labels = Annotated[str | None, Option(metavar="A,B", help="Only the runs with these labels.")]


def report(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: Annotated[
        str | None, Option(metavar="A,B", help="Only these sequences, with every frame in the player.")
    ] = None,
    trackers: Labels = None,
    init: o.Start = None,
    protocol: o.Protocol = None,
    eao_interval: o.EaoInterval = None,
    jobs: o.Jobs = None,
    out: o.Out = o.RUNS,
) -> None:
    """Write the HTML report and the plots from stored runs, for each dataset, start mode and protocol."""
    from figtrack.experiments.loading import Selection, opened, stored_comparisons
    from figtrack.experiments.report.outputs import write_outputs
    from figtrack.experiments.run.options import Options

    clips, options = None if sequences is None else o.listed(sequences), Options(out, jobs)
    selection = Selection(dataset, init, protocol, trackers, root, split, clips, o.interval(eao_interval))
    for runs in stored_comparisons(selection, options):
        results = opened(runs, selection, options)
        o.emit(str(write_outputs(results.boards, results.cases, options, whole=bool(clips)) / "report.html"))


def export(
    to: Annotated[Path, Option(metavar="FILE", help="A table (.tex .md .csv), a plot (.pdf .svg .png) or a .zip.")],
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: Labels = None,
    init: o.Start = None,
    protocol: o.Protocol = None,
    eao_interval: o.EaoInterval = None,
    scores: Annotated[str | None, Option(metavar="S,T", help="A table's columns.  [default: the dataset's]")] = None,
    by: Annotated[Literal["tracker", "target", "attribute"], Option(help="What a table's rows are of.")] = "tracker",
    intervals: Annotated[bool, Option("--intervals", help="Give 95% intervals in a table.")] = False,
    plot: Annotated[
        str | None, Option(metavar="NAME", help="success-mask, success-box, precision, normalised-precision or eao.")
    ] = None,
    out: o.Out = o.RUNS,
) -> None:
    """Write a table or a plot for your paper, or one tracker's archive for a benchmark's server."""
    from figtrack.experiments.api import load_results

    interval = o.interval(eao_interval)
    results = load_results(
        out, dataset, root, split, sequences, trackers=trackers, init=init, protocol=protocol, eao_interval=interval
    )
    o.emit(str(results.export(to, scores, by=by, intervals=intervals, plot=plot)))
