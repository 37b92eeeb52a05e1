"""The files that are written beside a comparison's runs."""

from collections.abc import Sequence
from pathlib import Path

from figtrack.core.errors import InputError
from figtrack.core.files import write_text
from figtrack.datasets.model import Dataset
from figtrack.experiments.reporting.plots import write_plots
from figtrack.experiments.reporting.summary import per_target_csv
from figtrack.experiments.results import Result, comparable_means, widest
from figtrack.experiments.running.records import Scope
from figtrack.experiments.spec import DatasetSpec


def write_per_target(results: Sequence[Result]) -> None:
    for result in results:
        write_text(result.folder.path / "targets.csv", per_target_csv(result))


def write_outputs(results: Sequence[Result], report: bool = True) -> Path:
    """The three plots and perhaps the report. Returns their folder."""
    leading = widest(results)
    folder = leading.folder.path.parent
    write_plots(folder, comparable_means(results), leading.heading)
    if report:
        from figtrack.experiments.reporting.report import write_report

        write_report(folder / "report.html", results, dataset_of(leading.manifest.scope))
    return folder


def dataset_of(scope: Scope) -> Dataset | None:
    """The dataset that a run was made on, if it is still there."""
    try:
        return DatasetSpec(scope.dataset, Path(scope.root), scope.split).scan()
    except InputError:
        return None
