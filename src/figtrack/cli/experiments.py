"""tables, regress and tune."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from figtrack.cli import options as o
from figtrack.core.errors import InputError, TrackerError, log


def tables(
    experiments: Annotated[list[Path] | None, Argument(help="YAML experiments.  [default: the paper's]")] = None,
    results: Annotated[Path, Option(metavar="DIR", help="Where the tables and per-target CSVs are.")] = Path("results"),
    out: Annotated[Path | None, Option(metavar="DIR", help="The run store.  [default: RESULTS/runs]")] = None,
    run: Annotated[bool, Option(help="Run what is missing or out of date, where its data is on disk.")] = True,
    jobs: o.Jobs = None,
    timeout: o.Timeout = o.TIME_LIMIT,
    scheduler: o.Scheduler = None,
) -> None:
    """Regenerate the AMCT paper's Tables 1-3 and Figures 6 and 7."""
    from figtrack.experiments.paper.formats import markdown
    from figtrack.experiments.paper.regenerate import regenerate
    from figtrack.experiments.report.terminal import failure_report
    from figtrack.experiments.run.options import Options

    built, ran = regenerate(
        experiments or [], results, Options(out or results / "runs", jobs, timeout=timeout, scheduler=scheduler), run
    )
    o.emit("\n".join(map(markdown, built)))
    log.info(f"Tables and figures are in {results}")
    if failures := failure_report(ran):
        raise TrackerError(failures)


def regress(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: o.Trackers = None,
    settings: o.Settings = None,
    init: o.Start = None,
    baseline: Annotated[Path | None, Option(metavar="FILE", help="[default: results/baselines/DATASET.json]")] = None,
    tolerance: Annotated[
        float | None, Option(min=0, max=1, help="How far a score in 0-1 may fall.  [default: 0.03]")
    ] = None,
    update: Annotated[bool, Option("--update", help="Rewrite the baseline with these scores.")] = False,
    jobs: o.Jobs = None,
    timeout: o.Timeout = o.TIME_LIMIT,
) -> None:
    """Check per-clip scores against a baseline. The trackers, clips and tolerance are the baseline's unless given."""
    from dataclasses import replace

    from figtrack.experiments.regress import DEFAULT_TOLERANCE, Baseline, changes, is_worse, run_afresh
    from figtrack.experiments.run.options import Options
    from figtrack.experiments.spec import Experiment

    path = baseline or Path("results/baselines", f"{dataset or 'demo'}.json")
    old = None if update and not path.exists() else Baseline.read(path)
    if old:
        if (dataset or old.dataset, init or old.init) != (old.dataset, old.init):
            raise InputError(f"{path} is of {old.dataset}, from a {old.init}. Name another file with --baseline.")
        dataset, split, init = old.dataset, split or old.split, old.init
    data = o.dataset_spec(dataset, root, split, sequences)
    if old and not sequences and not (update and dataset == "folder"):  # an update takes up the user's new clips
        data = replace(data, sequences=old.clips)  # so that a clip that has gone is an error
    specs = o.tracker_specs(trackers, settings, old.specs if old else ())
    if tolerance is None:
        tolerance = old.tolerance if old else DEFAULT_TOLERANCE
    results = run_afresh(Experiment(specs, [data], [init or "box"]), Options(jobs=jobs, timeout=timeout))
    if update or old is None:
        new = Baseline.of(specs, results, tolerance)
        (new.over(old) if old and (trackers or sequences) else new).write(path)
        print(f"Wrote the scores of {', '.join(spec.label for spec in specs)} to the baseline {path}.")
        return
    compared = changes(old, results)
    worse = [change for change in compared if is_worse(change, tolerance)]
    print(*(f"Worse: {change}\n" for change in worse), sep="", end="")
    print(f"{results.heading}: {len(worse)} of {len(compared)} scores fell by over {100 * tolerance:g} points.")
    if worse:
        raise Exit(1)


def tune(
    experiment: Annotated[Path, Argument(help="A YAML experiment whose trackers have `search` ranges.")],
    jobs: o.Jobs = None,
    timeout: o.Timeout = o.TIME_LIMIT,
) -> None:
    """Fit a tracker's parameters, and print them as YAML."""
    import yaml

    from figtrack.experiments.config import read_experiment
    from figtrack.experiments.run.options import Options
    from figtrack.experiments.tune import tune as fit

    print(
        yaml.safe_dump(fit(read_experiment(experiment), Options(jobs=jobs, timeout=timeout)), sort_keys=False), end=""
    )
