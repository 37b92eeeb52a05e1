"""Boxes as text, in OTB's format: one 1-based x,y,w,h for each frame."""

import math
import re
from pathlib import Path

from figtrack.core.errors import InputError
from figtrack.core.files import read_text
from figtrack.core.region import Box

BOX_SUFFIXES = (".txt", ".csv", ".tsv")
OTB_COLUMNS = ("x", "y", "w", "h")
_SPELLINGS = {"width": "w", "height": "h", "left": "x", "top": "y"}


def read_rows(path: Path, columns: tuple[str, ...]) -> list[list[float]]:
    """The rows of a table of numbers. Empty rows, comments and a title or header above it are passed over."""
    rows: list[list[float]] = []
    order = list(range(len(columns)))
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        cells = _cells(line)
        if not cells or cells[0].startswith("#"):
            continue
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            row = []
        if len(row) == len(columns) and not any(map(math.isinf, row)):
            rows.append([row[index] for index in order])
        elif rows or re.fullmatch(r"[-+\d.]+", cells[0]) or not line.replace("\t", "").isprintable():
            raise InputError(
                f"{path}, line {number}: {line.strip()[:60]!r} is not the {len(columns)} numbers "
                f"{','.join(columns)}. Correct it, and save the file as UTF-8 text."
            )
        elif sorted(header := [_SPELLINGS.get(cell, cell) for cell in cells]) == sorted(columns):
            order = [header.index(column) for column in columns]
        elif {"x2", "xmax", "x_max", "right"} & set(header) - set(columns):
            raise InputError(f"{path}, line {number}: these boxes are corners. Write them as {','.join(columns)}.")
    if not rows:
        raise InputError(f"{path} holds no boxes. Write one {','.join(columns)} on each line, as UTF-8 text.")
    return rows


def _cells(line: str) -> list[str]:
    line = line.lower().replace("\u2212", "-")
    if len(re.findall(r"[;\t]", line.strip())) >= 3 and not re.search(r",\s", line):
        line = line.replace(",", ".")  # beside another separator, a comma is a decimal mark
    return re.findall(r"""[^\s,;|"'\[\]()]+""", line)


def box_or_absent(x: float, y: float, width: float, height: float) -> Box | None:
    """A 1-based box as a 0-based one. NaN, or no width or height, says that the target is absent."""
    return Box(x - 1, y - 1, width, height) if width > 0 and height > 0 and not math.isnan(x + y) else None


def read_boxes(path: Path) -> list[Box | None]:
    return [box_or_absent(*row) for row in read_rows(path, OTB_COLUMNS)]


def box_line(box: Box | None) -> str:
    values = (0, 0, 0, 0) if box is None else (box.x + 1, box.y + 1, box.width, box.height)
    return ",".join(f"{value:.12g}" for value in values) + "\n"


def as_saved(box: Box | None) -> Box | None:
    """A box as it reads back from its line, rounding included."""
    return box_or_absent(*map(float, box_line(box).split(",")))
