"""`Results`: what `evaluate`, `score` and `load_results` return."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import pandas as pd

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.files import write_text
from figtrack.core.names import as_names
from figtrack.datasets.model import Dataset
from figtrack.experiments.report.export import TABLE_FORMATS, By, ScoreTable
from figtrack.experiments.report.names import shown, title_of
from figtrack.experiments.report.terminal import failure_report, remarks, shown_scores, terminal_table
from figtrack.experiments.run.cases import Case, cases_on_disk
from figtrack.experiments.run.options import Options
from figtrack.experiments.score.comparison import Difference, difference, reservations, widest
from figtrack.experiments.score.table import Scoreboard, score_names
from figtrack.experiments.store.queries import Run
from figtrack.metrics.curves import CURVES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = (".pdf", ".svg", ".png")


class Results:
    """Trackers' scores on one dataset, from one start mode and under one protocol.

    Printing it, or leaving it as a notebook cell's last line, shows the dataset's headline scores in percent.
    In the data frames, scores are in 0–1, and NaN where there is none.

    Example:
        >>> results = figtrack.evaluate(["amct", "crf"], "demo")
        >>> results.summary.loc["amct", "j_mean"]
        >>> print(results.compare("amct", "crf"))
    """

    def __init__(self, runs: Sequence[Run], dataset: Dataset | None, options: Options) -> None:
        self.runs, self.dataset, self._options = list(runs), dataset, options
        self.boards = [Scoreboard(run) for run in runs]

    @property
    def heading(self) -> str:
        """What the scores are of, as in "DAVIS 2016 val, from a box"."""
        return widest(self.boards).run.heading

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each tracker, and a column for each score. A tracker that failed anywhere has no means."""
        return pd.DataFrame([board.summary for board in self.boards], pd.Index(self._labels, name="tracker"))

    @cached_property
    def targets(self) -> pd.DataFrame:
        """The same columns, with a row for each tracker and target."""
        return pd.concat({board.label: board.per_target for board in self.boards}, names=["tracker"])

    @cached_property
    def frames(self) -> pd.DataFrame:
        """The score table, with a row for each tracker, target, episode and annotated frame."""
        tables = {board.label: board.frames for board in self.boards if not board.frames.empty}
        table = pd.concat(tables or {"": self.boards[0].frames}, names=["tracker"]).reset_index(level="tracker")
        return table.reset_index(drop=True).astype(dict.fromkeys(["tracker", "target", "episode"], "category"))

    @property
    def failures(self) -> dict[str, dict[str, str]]:
        """For each tracker that failed, the message for each target on which it did."""
        return {run.label: run.failures for run in self.runs if run.failures}

    @property
    def _labels(self) -> list[str]:
        return [run.label for run in self.runs]

    @cached_property
    def cases(self) -> list[Case]:
        """The dataset's episodes that these runs cover, as far as they are on disk."""
        return cases_on_disk(self.dataset, self.runs)

    def _chosen(self, trackers: str | Sequence[str] | None) -> list[Scoreboard]:
        by_label = dict(zip(self._labels, self.boards, strict=True))
        wanted = as_names(trackers, by_label) if trackers else self._labels
        for label in set(wanted) - by_label.keys():
            raise unknown_name("tracker", label, by_label)
        return [by_label[label] for label in wanted]

    def compare(self, first: str, second: str, score: str | None = None) -> Difference:
        """Compare two trackers target by target.

        Args:
            first: A tracker's label.
            second: The label of the tracker whose score is subtracted.
            score: The score's name. By default the dataset's own, or else the best that both have.

        Returns:
            The difference, with `mean`, `low` and `high` for its 95% interval. Printing it gives a verdict.

        Raises:
            InputError: If the two have no such score on the same targets.
        """
        one, other = self._chosen([first, second])
        return difference(one, other, score)

    def plot(self, name: str | None = None, trackers: str | Sequence[str] | None = None) -> "Figure":
        """Draw a curve for each tracker, in OTB's style and at the width of a paper's column.

        Args:
            name: `"success-mask"`, `"success-box"`, `"precision"`, `"normalised-precision"` or `"eao"`. By default,
                the first that the results have.
            trackers: Only these labels.

        Returns:
            A matplotlib figure.

        Raises:
            InputError: If no tracker has the curve, or the trackers did not finish the same sequences.
        """
        from figtrack.experiments.report.plots import paper_figure  # matplotlib is slow to import

        if name is not None and name not in CURVES:
            raise unknown_name("plot", name, CURVES)
        return paper_figure(self._chosen(trackers), name)

    def export(
        self,
        path: str | Path,
        scores: str | Sequence[str] | None = None,
        *,
        trackers: str | Sequence[str] | None = None,
        by: By = "tracker",
        intervals: bool = False,
        plot: str | None = None,
    ) -> Path:
        """Write a table, a plot or an archive for a benchmark's server. The file's ending says which.

        Args:
            path: A table as `.tex`, `.md` or `.csv`; a plot as `.pdf`, `.svg` or `.png`; or one tracker's `.zip`.
            scores: A table's columns. By default the dataset's headline scores.
            trackers: Only these labels, in this order.
            by: `"tracker"` for the means; `"target"` or `"attribute"` for a group of rows for each of those.
            intervals: Whether a table gives 95% intervals.
            plot: The plot's name, as for `plot`.

        Returns:
            The path.

        Raises:
            InputError: If a choice does not fit the file, or the runs are not complete enough for it.

        Example:
            >>> results.export("table.tex", scores=["jf_mean", "fps"], intervals=True)
        """
        path, boards = Path(path).expanduser(), self._chosen(trackers)
        ending = path.suffix.lower()
        if ending not in (*TABLE_FORMATS, *PLOT_FORMATS, ".zip"):
            raise unknown_name("kind of file", ending or path.name, [*TABLE_FORMATS, *PLOT_FORMATS, ".zip"])
        if (plot and ending not in PLOT_FORMATS) or (
            (scores or intervals or by != "tracker") and ending not in TABLE_FORMATS
        ):
            raise InputError(
                f"{path.name} does not fit these choices. Scores, intervals and `by` are for a table "
                f"({', '.join(TABLE_FORMATS)}), and a plot is for {', '.join(PLOT_FORMATS)}."
            )
        if ending in PLOT_FORMATS:
            from figtrack.experiments.report.plots import save

            save(self.plot(plot, trackers), path)
        elif ending == ".zip":
            from figtrack.experiments.report.submission import write_submission

            write_submission(path, [board.run for board in boards], self.dataset)
        else:
            columns = as_names(scores) if scores else shown_scores(boards)
            for name in set(columns) - set(score_names()):
                raise unknown_name("score", name, score_names())
            if by not in get_args(By):
                raise unknown_name("grouping", by, get_args(By))
            write_text(path, TABLE_FORMATS[ending](ScoreTable.of(boards, columns, by, intervals)))
        return path

    def report(self, path: str | Path | None = None) -> Path:
        """Write the HTML report, which is one file that works offline.

        Args:
            path: The file. By default `report.html`, beside the runs.

        Returns:
            The path.
        """
        from figtrack.experiments.report.page import write_report

        path = Path(path).expanduser() if path else self.runs[0].folder.path.parent / "report.html"
        write_report(path, self.boards, self.cases, self._options, whole=False)
        return path

    def notes(self) -> list[str]:
        """Say why any score is missing, leaves targets out, or is too good to be true."""
        notes = reservations(self.boards, shown_scores(self.boards))
        if unscored := [name for name in widest(self.boards).targets if name in widest(self.boards).unscored]:
            names = ", ".join(unscored[:3]) + (f" and {len(unscored) - 3} more" if len(unscored) > 3 else "")
            notes.append(f"No scores for {names}: only the first frame is annotated, and a tracker is given that one.")
        for board in self.boards:
            overlap = "j_mean" if board.has("j_mean") else "box_overlap"
            if board.run.manifest.predictions and board.mean(overlap) > 1 - 1e-9:
                notes.append(
                    f"Warning: {board.label} equals the truth in every scored frame. Were the annotations given as "
                    "results? Even so, an AUC is at most 95.2, since no IoU is above the last of its 21 thresholds."
                )
        return notes

    def __repr__(self) -> str:
        return terminal_table(self.boards)

    def _repr_html_(self) -> str:
        cells = {title_of(name): [shown(b.mean(name), name) for b in self.boards] for name in shown_scores(self.boards)}
        table = pd.DataFrame(cells, pd.Index(self._labels))
        lines = [f"{run.label}: {'; '.join(remarks(run))}" for run in self.runs if run.caveats] + self.notes()
        below = "\n".join(filter(None, [*lines, failure_report(self.runs)]))
        return f"<p>{escape(self.heading)}, in percent</p>{table.to_html()}" + (
            f"<pre>{escape(below)}</pre>" if below else ""
        )
