"""A table as Markdown, LaTeX and CSV. Names stay text in each."""

import re
from collections.abc import Callable
from itertools import groupby

from figtrack.experiments.reporting.summary import as_csv
from figtrack.experiments.tables.table import CHANGED, Cell, Table

LATEX_SPECIALS = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        '"': "''",
        "\n": " ",
        CHANGED: r"\dag{}",
    }
)


def _latex_text(text: str) -> str:
    return text.translate(LATEX_SPECIALS)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text).replace("\n", " ")


def _body(table: Table, text: Callable[[str], str], marks: dict[int | None, str], partial: str) -> list[list[str]]:
    def shown(cell: Cell) -> str:
        figure = marks.get(cell.place, "%s") % cell.text + text(CHANGED * cell.changed)
        return partial % (figure, text(cell.status)) if cell.status else figure

    return [
        [text(name), *map(shown, cells)]
        for name, *cells in zip(table.rows, *(column.cells for column in table.columns), strict=True)
    ]


def markdown(table: Table) -> str:
    header = ["Dataset", *(f"{_markdown_text(column.method)} ({column.kind})" for column in table.columns)]
    rule = [":--", *["--:"] * len(table.columns)]
    rows = [header, rule, *_body(table, _markdown_text, {1: "**%s**", 2: "<ins>%s</ins>"}, "%s (%s)")]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"## Table {table.subject.number}: {table.subject.caption}", grid, *table.notes]) + "\n"


def latex(table: Table) -> str:
    methods = [
        rf"\multicolumn{{{len(list(group))}}}{{c}}{{{_latex_text(method)}}}"
        for method, group in groupby(column.method for column in table.columns)
    ]
    rows = [["", *methods], ["Dataset", *(rf"{{\scriptsize {column.kind}}}" for column in table.columns)]]
    rows += _body(table, _latex_text, {1: r"\textbf{%s}", 2: r"\underline{%s}"}, r"\shortstack{%s\\{\tiny %s}}")
    lines = ["{}" + " & ".join(row) + r" \\" for row in rows]
    return "\n".join(
        [
            "% Needs the packages booktabs and graphicx; for names in other scripts, XeLaTeX and a font that has them.",
            r"\begin{table*}",
            rf"\caption{{{table.subject.caption}.}}\label{{tab:figtrack-{table.subject.number}}}",
            r"\centering\resizebox{\linewidth}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * len(table.columns)}}}",
            *(r"\toprule", *lines[:2], r"\midrule", *lines[2:], r"\bottomrule"),
            r"\end{tabular}}",
            rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {_latex_text(' '.join(table.notes))}}}",
            "\\end{table*}\n",
        ]
    )


def csv(table: Table) -> str:
    """One row for each cell, so that numbers stay numbers."""
    rows = [
        [name, column.method, column.kind, cell.text, cell.place, _note(cell)]
        for row, name in enumerate(table.rows)
        for column in table.columns
        for cell in [column.cells[row]]
    ]
    return as_csv([["dataset", "method", "kind", table.subject.score, "place", "note"], *rows])


def _note(cell: Cell) -> str:
    return " ".join(filter(None, ["code has changed" * cell.changed, cell.status and f"({cell.status})"]))


FORMATS = {".md": markdown, ".tex": latex, ".csv": csv}
