"""The paper's tables as Markdown, LaTeX and CSV. Names stay text in each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from figtrack.experiments.paper.table import CHANGED, Cell, Column, Table
from figtrack.experiments.report.text import aligned, as_csv, latex_tabular, latex_text, markdown_text


@dataclass(frozen=True)
class Markup:
    """How a language writes text, and the best and second best figure."""

    text: Callable[[str], str]
    places: dict[int | None, str]

    def figure(self, cell: Cell) -> str:
        return self.places.get(cell.place, "%s") % cell.text + self.text(CHANGED * cell.changed)


MARKDOWN = Markup(markdown_text, {1: "**%s**", 2: "<ins>%s</ins>"})
LATEX = Markup(latex_text, {1: r"\textbf{%s}", 2: r"\underline{%s}"})


@dataclass(frozen=True)
class Grid:
    number: str
    caption: str
    headers: list[str]
    rows: list[list[str]]
    notes: list[str]


def _grids(table: Table, markup: Markup) -> Iterator[Grid]:
    """Yield the paper's own table; then, if there are any, one of further trackers and one of partial runs."""
    subject, text = table.subject, markup.text
    published = {column.method: column for column in table.columns if column.kind == "published"}
    measured = {column.method: column for column in table.columns if column.kind == "measured"}

    def beside(method: str, row: int) -> str:
        ours = measured[method].cells[row] if method in measured else None
        figures = [markup.figure(ours)] if ours and ours.value is not None else []
        return " ".join([*figures, f"({markup.figure(published[method].cells[row])})"])

    def measurements(columns: list[Column], wanted: Callable[[Cell], bool]) -> tuple[list[str], list[list[str]]]:
        """Lay out a row for each tracker, and a column for each dataset on which any has a wanted cell."""
        columns = [column for column in columns if any(map(wanted, column.cells))]
        places = sorted({(row, cell.status) for c in columns for row, cell in enumerate(c.cells) if wanted(cell)})
        headers = [text(table.rows[row] + (f" ({status})" if status else "")) for row, status in places]
        cells = [
            [c.cells[row] if c.cells[row].status == status else Cell("") for row, status in places] for c in columns
        ]
        rows = [
            [text(c.method), *(markup.figure(cell) if wanted(cell) else "" for cell in own)]
            for c, own in zip(columns, cells, strict=True)
        ]
        return ["Tracker", *headers], rows

    in_paper = [
        row for row in range(len(table.rows)) if any(c.cells[row].value is not None for c in published.values())
    ]
    rows = [[text(table.rows[row]), *(beside(method, row) for method in published)] for row in in_paper]
    caption = f"{subject.caption}: measured (published)"
    yield Grid(str(subject.number), caption, ["Dataset", *map(text, published)], rows, table.notes)

    # A method of the paper's stands here too if it was measured on a dataset that the paper lacks.
    further = [
        column
        for method, column in measured.items()
        if method not in published
        or any(c.value is not None for row, c in enumerate(column.cells) if row not in in_paper)
    ]
    headers, rows = measurements(further, lambda cell: cell.value is not None)
    if rows:
        yield Grid(f"{subject.number}a", "Further trackers, measured", headers, rows, [])
    headers, rows = measurements(list(measured.values()), lambda cell: bool(cell.status))
    if rows:
        note = "These cover a part of a dataset, and cannot be compared with its published figures."
        yield Grid(f"{subject.number}b", "Partial runs, measured", headers, rows, [note])


def markdown(table: Table) -> str:
    parts = [
        [f"## Table {grid.number}: {grid.caption}", aligned(grid.rows, grid.headers, form="pipe"), *grid.notes]
        for grid in _grids(table, MARKDOWN)
    ]
    return "\n\n".join(part for of_grid in parts for part in of_grid) + "\n"


def latex(table: Table) -> str:
    lines = [
        "% Needs the packages booktabs and graphicx; for names in other scripts, XeLaTeX and a font that has them."
    ]
    lines += [
        r"\begin{table*}",
        rf"\caption{{{latex_text(table.subject.caption)}.}}\label{{tab:figtrack-{table.subject.number}}}",
    ]
    lines.append(r"\centering\small")
    for grid in _grids(table, LATEX):
        tabular = latex_tabular(grid.rows, grid.headers).rstrip()
        if grid.number.isdigit():
            lines.append(rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{tabular}}}")
        else:
            lines.append(rf"\par\medskip ({grid.number[-1]}) {grid.caption}\par\smallskip{tabular}")
        if grid.notes:
            lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {latex_text(' '.join(grid.notes))}}}")
    return "\n".join([*lines, "\\end{table*}\n"])


def csv(table: Table) -> str:
    """Write a row for each figure, so that numbers stay numbers."""
    rows = [
        [name, column.method, column.kind, cell.text, str(cell.place or ""), _note(cell)]
        for row, name in enumerate(table.rows)
        for column in table.columns
        for cell in [column.cells[row]]
    ]
    return as_csv(pd.DataFrame(rows, columns=["dataset", "method", "kind", table.subject.score, "place", "note"]))


def _note(cell: Cell) -> str:
    notes = ["code has changed" if cell.changed else "", f"({cell.status})" if cell.status else ""]
    return " ".join(filter(None, notes))


FORMATS = {".md": markdown, ".tex": latex, ".csv": csv}
