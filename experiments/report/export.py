"""A table for the user's own paper: trackers as rows, and chosen scores as columns."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from figtrack.core.errors import InputError
from figtrack.experiments.report.names import attribute_title, rules_of, shown, title_of
from figtrack.experiments.report.text import aligned, as_csv, latex_tabular, latex_text, markdown_text
from figtrack.experiments.score.comparison import require_comparable, reservations, widest
from figtrack.experiments.score.table import Scoreboard
from figtrack.metrics.means import Interval
from figtrack.metrics.scores import score_named

By = Literal["tracker", "target", "attribute"]
LONGEST_FLOAT = 45  # rows of a LaTeX table that fit on a page


@dataclass(frozen=True)
class Cell:
    """One tracker's mean of one score."""

    score: str
    value: float
    interval: Interval | None
    is_best: bool

    def text(self, bold: str, with_interval: str) -> str:
        """Write the cell, given patterns for a bold figure and for a figure with its interval."""
        figure = (bold if self.is_best else "%s") % shown(self.value, self.score)
        ends = self.interval and (shown(self.interval.low, self.score), shown(self.interval.high, self.score))
        return with_interval % (figure, *ends) if ends else figure


@dataclass(frozen=True)
class ScoreTable:
    """Rows of names and cells. With `by` other than tracker, each target or attribute has a row for each tracker."""

    heading: str
    names: list[str]  # of the columns before the scores
    scores: Sequence[str]
    rows: list[tuple[list[str], list[Cell]]]
    with_intervals: bool
    notes: Sequence[str]  # sentences for the caption

    @classmethod
    def of(cls, boards: Sequence[Scoreboard], scores: Sequence[str], by: By, intervals: bool) -> ScoreTable:
        """Build the table. Raises `InputError` for runs whose means cannot stand side by side."""
        leading = widest(boards)
        if by != "target":
            require_comparable(boards)
        groups: dict[str, list[str]] = {"": leading.targets}
        if by == "target":
            groups = {name: [name] for board in boards for name in board.targets}
        elif by == "attribute":
            groups = {f"{attribute_title(key)} ({len(names)})": names for key, names in leading.attributes.items()}
            if not groups:
                raise InputError(f"{leading.run.scope.title} has no attributes. Export by tracker or by target.")
        intervals = intervals and by != "target"  # one video has nothing to resample
        rows = [
            ([group, label] if by != "tracker" else [label], cells)
            for group, targets in groups.items()
            for label, cells in _rows(boards, scores, targets, intervals)
        ]
        notes = [] if by == "target" else reservations(boards, scores)
        return cls(leading.run.heading, list(dict.fromkeys([by, "tracker"])), scores, rows, intervals, notes)

    @property
    def caption(self) -> str:
        units = "Scores are in percent" + (" and speed is in frames per second" if "fps" in self.scores else "")
        if any(cell.is_best for _, cells in self.rows for cell in cells):
            units += ", and the best is bold"
        sentences = [f"{self.heading}.", f"{units}.", *self.notes]
        if self.with_intervals:
            sentences.append("Brackets hold 95% bootstrap intervals over videos.")
        return " ".join(sentences)

    def _grid(self, text: Callable[[str], str], bold: str, interval: str) -> tuple[list[list[str]], list[str]]:
        rows, above = [], None
        for names, cells in self.rows:
            first = "" if len(names) > 1 and names[0] == above else names[0]
            rows.append([*map(text, [first, *names[1:]]), *(cell.text(bold, interval) for cell in cells)])
            above = names[0]
        return rows, [text(title[0].upper() + title[1:]) for title in [*self.names, *map(title_of, self.scores)]]

    def markdown(self) -> str:
        grid = aligned(*self._grid(markdown_text, "**%s**", "%s [%s, %s]"), len(self.names), "pipe")
        return f"{grid}\n\n{markdown_text(' '.join([self.caption, *rules_of(self.scores)]))}\n"

    def latex(self) -> str:
        rows, headers = self._grid(latex_text, r"\textbf{%s}", r"%s {\scriptsize [%s, %s]}")
        starts = range(0, len(rows), LONGEST_FLOAT)
        tables = [
            "\\begin{table}\n\\centering\\small\n"
            f"\\caption{{{latex_text(self.caption if start == 0 else f'{self.heading}, continued.')}}}\n"
            f"{latex_tabular(rows[start : start + LONGEST_FLOAT], headers, len(self.names))}\\end{{table}}\n"
            for start in starts
        ]
        notes = "".join(f"% {line}\n" for line in ["Needs the package booktabs.", *rules_of(self.scores)])
        return notes + "\\clearpage\n".join(tables)

    def csv(self) -> str:
        """Write scores in 0–1, with a column for each end of an interval."""
        records = []
        for names, cells in self.rows:
            record: dict[str, object] = dict(zip(self.names, names, strict=True))
            for cell in cells:
                record[cell.score] = cell.value
                if self.with_intervals:
                    ends = (cell.interval.low, cell.interval.high) if cell.interval else (math.nan, math.nan)
                    record[f"{cell.score}_low"], record[f"{cell.score}_high"] = ends
            records.append(record)
        return as_csv(pd.DataFrame(records))


def _rows(
    boards: Sequence[Scoreboard], scores: Sequence[str], targets: Sequence[str], intervals: bool
) -> Iterator[tuple[str, list[Cell]]]:
    """Yield each tracker's label with its cells over these targets, in which each score's best is marked."""
    values = {score: [board.mean(score, targets) for board in boards] for score in scores}
    best = {}
    for score, column in values.items():
        known = [value for value in column if not math.isnan(value)]
        choose = max if score == "fps" or score_named(score).higher_is_better else min
        best[score] = shown(choose(known), score) if known and len(boards) > 1 else None  # a tie as printed is a tie
    for row, board in enumerate(boards):
        cells = []
        for score, column in values.items():
            interval = board.interval(score, targets) if intervals and score != "fps" else None
            cells.append(Cell(score, column[row], interval, shown(column[row], score) == best[score]))
        yield board.label, cells


TABLE_FORMATS = {".tex": ScoreTable.latex, ".md": ScoreTable.markdown, ".csv": ScoreTable.csv}
