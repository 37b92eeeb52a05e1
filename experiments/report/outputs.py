"""The files that are written beside a comparison's runs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pandas as pd

from figtrack.core.digests import digest, files_stamp
from figtrack.core.files import write_text
from figtrack.experiments.report.terminal import per_target_table, remarks
from figtrack.experiments.report.text import as_csv
from figtrack.experiments.run.cases import Case
from figtrack.experiments.run.options import Options
from figtrack.experiments.score.comparison import widest
from figtrack.experiments.score.table import Scoreboard
from figtrack.experiments.store.owncode import package_stamp
from figtrack.experiments.store.queries import Run, stored_run
from figtrack.metrics.curves import CURVES, USUAL_CURVES
from figtrack.metrics.scores import headline


def write_per_target(board: Scoreboard) -> None:
    """Write `targets.csv`, with a row for every target in the run's folder, whichever command tracked it."""
    run, tables = board.run, [per_target_table(board)]
    if run.folder.count() > sum(not record.failure for record in run.records) and (stored := stored_run(run.folder)):
        current = {record.key for record in stored.records if not record.failure}
        older = [record for record in run.folder.records() if record.key not in current and not record.failure]
        tables = [per_target_table(Scoreboard(stored))]
        if (outdated := stored.with_records(older)).records:
            tables.append(per_target_table(Scoreboard(outdated), status="outdated"))
    if any(record.made for record in run.records):  # a tracker that could not be imported has changed nothing
        write_text(run.folder.path / "targets.csv", as_csv(pd.concat(tables)))


def write_outputs(
    boards: Sequence[Scoreboard], cases: Sequence[Case] | None, options: Options, whole: bool = False
) -> Path:
    """Write the plots and, unless `cases` is None, the report. Returns their folder.

    They take seconds to make, so they are left as they are if they were made of the same results.
    """
    leading = widest(boards)
    folder, own = leading.run.folder.path.parent, headline(leading.rules)
    curves = [curve for curve in CURVES.values() if curve.name in USUAL_CURVES or curve.score in own]
    paths = [folder / f"{curve.name}.png" for curve in curves] + ([] if cases is None else [folder / "report.html"])
    assets = sorted(Path(str(files(__package__) / "assets")).iterdir())
    source = [_described(board.run) for board in boards], package_stamp(), files_stamp(assets), len(cases or ()), whole
    with suppress(OSError):
        if (folder / ".outputs").read_text() == digest(source, files_stamp(paths)):
            return folder

    from figtrack.experiments.report.plots import curve_figure, lines_of, save  # matplotlib is slow to import

    for curve, path in zip(curves, paths, strict=False):
        save(curve_figure(curve, lines_of(boards, curve), leading.run.heading), path, dpi=200)
    if cases is not None:
        from figtrack.experiments.report.page import write_report

        write_report(folder / "report.html", boards, cases, options, whole)
    write_text(folder / ".outputs", digest(source, files_stamp(paths)))
    return folder


def _described(run: Run) -> object:
    records = [(r.key, r.made, r.failure, r.data, r.scoring_code, r.attributes) for r in run.records]
    return run.label, replace(run.scope, clips=[]), remarks(run), sorted(records, key=lambda record: record[0])
