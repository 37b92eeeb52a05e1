"""Results as a terminal table, JSON and CSV."""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from figtrack.experiments.reporting.names import RULES, TITLES, shown
from figtrack.experiments.results import COLUMNS, Result

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def aligned(rows: Sequence[Sequence[str]], headers: Sequence[str], labels: int = 1) -> str:
    """A table whose first columns are text and whose others are numbers."""
    alignment = ["left"] * labels + ["right"] * (len(headers) - labels)
    return tabulate(rows, headers, disable_numparse=True, colalign=alignment)


def terminal_table(results: Sequence[Result]) -> str:
    rows = [
        [result.label, *("failed" if result.failures else shown(result.summary[name], name) for name in TITLES)]
        for result in results
    ]
    failed = [f"{result.label}: {result.status}" for result in results if result.failures]
    return "\n".join([results[0].heading, "", aligned(rows, ["tracker", *TITLES.values()]), *failed, "", *RULES])


def failure_report(results: Sequence[Result]) -> str:
    """Each failure. One whose cause has been shown before gets its first line only."""
    lines, seen = [], set()
    for failure in dict.fromkeys(text for result in results for text in result.failures.values()):
        heading, _, details = failure.partition("\n")
        lines.append(f"{heading} (As above.)" if details and details in seen else failure)
        seen.add(details)
    return "\n".join(lines)


def as_json(results: Iterable[Result]) -> str:
    return json.dumps({"results": [_entry(result) for result in results]}, indent=1, allow_nan=False)


def _entry(result: Result) -> dict[str, Any]:
    return {
        "tracker": result.label,
        "dataset": result.manifest.scope.dataset,
        "split": result.manifest.scope.split,
        "init": result.manifest.init,
        "complete": result.complete,
        "status": result.status or "complete",
        "summary": _nullable(result.summary),
        "targets": {name: _nullable(values) for name, values in _per_target(result).items()},
        "failures": result.failures,
    }


def _nullable(values: Mapping[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(values[name]) else values[name] for name in COLUMNS}


def _per_target(result: Result) -> dict[str, dict[str, float]]:
    unknown = dict.fromkeys(COLUMNS, math.nan)
    names = (name for record in result.records for name in record.targets)
    return {name: result.targets[name].values if name in result.targets else unknown for name in names}


def per_target_csv(result: Result) -> str:
    manifest, values = result.manifest, _per_target(result)
    rows = [
        [
            *(result.label, manifest.scope.dataset, manifest.scope.split, manifest.init, name),
            *(None if value is None else round(value, 6) for value in _nullable(values[name]).values()),
            *("failed" if record.failure else result.status or "complete", manifest.tracker.version, record.data),
        ]
        for record in result.records
        for name in record.targets
    ]
    return as_csv([["tracker", "dataset", "split", "init", "target", *COLUMNS, "status", "version", "data"], *rows])


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()
