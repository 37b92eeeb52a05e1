"""Running what the tables lack, and writing them."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from figtrack.core.files import write_text
from figtrack.datasets.registry import DatasetNotFoundError
from figtrack.experiments.config import read_experiment
from figtrack.experiments.evaluate import Options, blank_records, evaluate
from figtrack.experiments.reporting.plots import write_figure6
from figtrack.experiments.results import Result, stored_results
from figtrack.experiments.running.identity import current_version
from figtrack.experiments.running.store import comparison_folder
from figtrack.experiments.spec import Experiment
from figtrack.experiments.tables.figure7 import write_figure7
from figtrack.experiments.tables.formats import FORMATS
from figtrack.experiments.tables.measurements import Measurement, Measurements
from figtrack.experiments.tables.table import ROWS, SUBJECTS, Table, build_table
from figtrack.metrics.scores import Scores
from figtrack.trackers.registry import missing_extras

DEFAULT_EXPERIMENTS = ("tables-from-box.yaml", "tables-from-mask.yaml")


def regenerate(paths: Sequence[Path], folder: Path, options: Options, run: bool) -> tuple[list[Table], list[Result]]:
    """Write the tables and figures. Returns the tables, and the results of whatever was run."""
    paths = paths or [Path(str(files("figtrack.experiments") / name)) for name in DEFAULT_EXPERIMENTS]
    experiments = [read_experiment(path) for path in paths]
    store, ran = Measurements(folder / "targets"), []
    datasets = list(dict.fromkeys(spec.name for experiment in experiments for spec in experiment.datasets))
    versions: dict[str, dict[str, str]] = {"box": {}, "mask": {}}
    for experiment in experiments:
        current = {spec.label: current_version(spec, options.time_limit) for spec in experiment.trackers}
        for init in experiment.inits:
            versions[init] |= current
        for missing in _missing(experiment, store, current) if run else ():
            for result in next(evaluate(missing, options)):
                store.keep(_of_whole_dataset(result))
                ran.append(result)

    stored = {
        (name, init): stored_results(comparison_folder(options.out, name, init))
        for name in datasets
        for init in versions
    }
    for result in (result for results in stored.values() for result in results if result.manifest.predictions):
        store.keep(_of_whole_dataset(result))

    tables = [build_table(subject, store, datasets, versions[subject.init]) for subject in SUBJECTS]
    for table in tables:
        for suffix, render in FORMATS.items():
            write_text(folder / f"table{table.subject.number}{suffix}", render(table))
    from_box = {name: store.of(name, "box") for name in datasets}
    if rows := [row for name in datasets for row in _curve_rows(name, list(from_box[name].values()))]:
        write_figure6(folder / "figure6", rows)
    in_tables = [[result for result in stored[name, "box"] if result.label in from_box[name]] for name in datasets]
    write_figure7(options.out / "figure7", in_tables)
    return tables, ran


def _missing(experiment: Experiment, store: Measurements, versions: dict[str, str]) -> list[Experiment]:
    """The runs that can be made here and would add to what is kept."""
    runnable, found = [], []
    for spec in experiment.trackers:
        if command := missing_extras(spec.name):
            print(f"{spec.label} is not run here. It needs: {command}", file=sys.stderr)
        else:
            runnable.append(spec)
    for source in experiment.datasets:
        try:
            dataset = source.scan()
        except DatasetNotFoundError as error:
            print(error, file=sys.stderr)
            continue
        whole = len(dataset.clips) >= dataset.whole
        data = {name: blank.data for blank in blank_records(dataset) for name in blank.targets}
        for init in experiment.inits:
            done = {
                label
                for label, kept in store.of(source.name, init).items()
                if kept.complete and (not whole or (kept.version, kept.data) == (versions.get(label), data))
            }
            if trackers := [spec for spec in runnable if spec.label not in done]:
                found.append(Experiment(trackers, [source], [init]))
    return found


def _of_whole_dataset(result: Result) -> Result:
    """A table's row is a whole dataset, so there a split is partial."""
    return replace(result, manifest=replace(result.manifest, scope=result.manifest.scope.widened()))


def _curve_rows(dataset: str, kept: Sequence[Measurement]) -> list[tuple[str, dict[str, Scores]]]:
    """The measurements that cover most of a dataset, if there are any."""
    if not kept:
        return []
    widest = max(kept, key=lambda measurement: len(measurement.data))
    means = {m.label: scores for m in kept if len(m.data) == len(widest.data) and (scores := m.scores())}
    return [(ROWS.get(dataset, dataset) + ("" if widest.complete else f" ({widest.status})"), means)]
