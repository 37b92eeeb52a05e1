"""Results as a table for the terminal, as JSON, and as the CSV of each target's scores."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from figtrack.experiments.report.names import rules_of, shown, title_of
from figtrack.experiments.report.text import aligned
from figtrack.experiments.score.comparison import widest
from figtrack.experiments.score.table import Scoreboard
from figtrack.experiments.store.queries import Run
from figtrack.metrics.scores import SCORES, headline


def shown_scores(boards: Sequence[Scoreboard]) -> list[str]:
    """Choose the columns to show: the headline scores that any run has, and the speed."""
    usual = [*headline(boards[0].rules), "fps"]
    had = [score for score in usual if any(board.has(score) for board in boards)]
    if had in ([], ["fps"]):  # as for a box tracker on a benchmark of masks
        had = [score for score in ("box_overlap", "box_auc") if any(board.has(score) for board in boards)] + had
    return had or usual


def remarks(run: Run) -> list[str]:
    """List what a reader must know before comparing a run's scores with another's."""
    changed = "files have changed since" if run.manifest.predictions else "code has changed since"
    return [*filter(None, [run.status]), *run.caveats, *([] if run.is_current else [changed])]


def terminal_table(boards: Sequence[Scoreboard]) -> str:
    scores, leading = shown_scores(boards), widest(boards).run
    rows = [
        [b.label, *("failed" if b.run.failures else shown(b.mean(score), score) for score in scores)] for b in boards
    ]
    unlike = (b.run for b in boards if b.run.failures or b.run.caveats or b.run.heading != leading.heading)
    notes = [f"{run.label}: {'; '.join(remarks(run)) or run.heading}" for run in unlike]
    table = aligned(rows, ["tracker", *map(title_of, scores)])
    return "\n".join([leading.heading, "", table, *notes, "", "Scores are in percent.", *rules_of(scores)])


def failure_report(runs: Iterable[Run]) -> str:
    """Give each failure. One whose cause has been shown before gets its first line only."""
    lines, seen = [], set()
    for failure in dict.fromkeys(record.failure for run in runs for record in run.records if record.failure):
        heading, _, details = failure.partition("\n")
        lines.append(f"{heading} (As above.)" if details and details in seen else failure)
        seen.add(details)
    return "\n".join(lines)


def as_json(boards: Iterable[Scoreboard]) -> str:
    return json.dumps({"results": [_entry(board) for board in boards]}, indent=1, allow_nan=False)


def _entry(board: Scoreboard) -> dict[str, Any]:
    run = board.run
    return {
        "tracker": run.label,
        "dataset": run.scope.dataset,
        "root": run.scope.root,
        "split": run.scope.split,
        "init": run.manifest.init,
        "protocol": run.scope.rules.protocol,
        "complete": run.complete,
        "status": run.status or "complete",
        "summary": _nullable(board.summary),
        "targets": {name: _nullable(values) for name, values in board.per_target.to_dict("index").items()},
        "failures": run.failures,
    }


def _nullable(values: Mapping[Any, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in values.items()}


def per_target_table(board: Scoreboard, status: str | None = None) -> pd.DataFrame:
    """Give each target's scores, with what they are of and what made them."""
    run, records = board.run, board.run.targets.values()
    scores = [*(name for name, score in SCORES.items() if score.applies(board.rules)), "fps"]
    table = board.per_target[scores].round(6).reset_index()
    about = {"tracker": run.label, "dataset": run.scope.dataset, "split": run.scope.split, "init": run.manifest.init}
    return (
        pd.DataFrame(about, table.index)
        .join(table)
        .assign(
            status=["failed" if name in run.failures else status or run.status or "complete" for name in run.targets],
            version=[record.version for record in records],
            data=[record.data for record in records],
            scoring=[record.scoring_code for record in records],
        )
    )
