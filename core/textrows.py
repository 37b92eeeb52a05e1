"""Tables of numbers in text files, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError
from figtrack.core.files import read_text

_TO_SPACES = str.maketrans(dict.fromkeys(",;|\"'[]()\u00a0\u202f\u3000", " "))
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*(e[-+]?\d+)?|\.\d+|nan|inf)", re.IGNORECASE)
_COMMA_IN_NUMBER = re.compile(r"\d+,\d+")
_FAULT = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?)")  # a spreadsheet's cell, and no comment
_COMMENT = re.compile(rf'[ \t"]*(?!{_FAULT.pattern})#')
_THOUSANDS = re.compile(r"[1-9],\d{3}")


def words_in(line: str) -> list[str]:
    """Split a line at any separator."""
    return line.translate(_TO_SPACES).split()


def separator_of(line: str) -> str:
    """Find the character that parts a line's cells. A space stands for any run of blanks."""
    unquoted = re.sub(r'"[^"]*"', "", line)
    return next((mark for mark in ";\t|," if unquoted.count(mark) >= 3), " ")


def cells_of(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Split lines at one separator, so that cells may be empty or hold other separators."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    rows = csv.reader((line.strip("[]()") for line in lines), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


@dataclass(frozen=True)
class TextRows:
    """A file's lines: those above its first row of numbers, and the rest without empty ones and comments."""

    path: Path
    lines: list[str]
    above: list[str]
    body: list[str]

    @classmethod
    def read(cls, path: Path, wanted: str) -> "TextRows":
        """Read a file that should hold what `wanted` describes."""
        text = read_text(path).replace("\u2212", "-")
        if "\0" in text:
            raise InputError(f"{path} is not UTF-8 text. Save it as CSV, or as plain text in UTF-8.")
        lines = text.splitlines()
        filled = [line for line in lines if line.strip(' \t,;|"')]
        start = next((at for at, line in enumerate(filled) if _is_data(line)), None)
        if start is None:
            raise InputError(f"{path} holds no {wanted}.")
        return cls(path, lines, filled[:start], [line for line in filled[start:] if not _COMMENT.match(line)])

    def refusal(self, line: str, cause: str) -> InputError:
        """Make the error for one of the file's lines."""
        return InputError(f"{self.path}, line {self.lines.index(line) + 1}: {line.strip()[:60]!r} {cause}")

    def plain_numbers(self, widths: Collection[int], cause: str) -> tuple[Array, Array]:
        """Read rows of nothing but numbers into one flat array, with each row's count, which must be among `widths`.

        Any separator will do. Beside semicolons or tabs, a comma is a decimal mark.
        """
        text = "\n".join(self.body)
        if separator_of(self.body[0]) in ";\t|" and ", " not in text:
            text = self._with_decimal_points(text)
        text = text.translate(_TO_SPACES)
        codes = np.frombuffer(f"\n{text}".encode(), np.uint8)
        word_starts = np.flatnonzero((codes[:-1] <= ord(" ")) & (codes[1:] > ord(" ")))
        counts = np.diff(np.searchsorted(word_starts, np.flatnonzero(codes == ord("\n"))), append=len(word_starts))
        if (odd := np.flatnonzero(~np.isin(counts, list(widths)))).size:
            raise self.refusal(self.body[odd[0]], cause)
        with suppress(ValueError):
            if not np.isinf(values := np.loadtxt([text.replace("\n", " ")], comments=None)).any():
                return values, counts
        return self.numbers(list(map(str.split, text.split("\n"))), cause), counts  # which names the line at fault

    def numbers(self, rows: Sequence[Sequence[str]], cause: str) -> Array:
        """Convert cells, one list for each row of the body, into one flat array. An empty cell gives NaN."""
        cells = self._with_decimal_points("\n".join(cell or "nan" for row in rows for cell in row)).split("\n")
        owners = (line for line, row in zip(self.body, rows, strict=True) for _ in row)
        for cell, line in zip(cells, owners, strict=True):
            if not _NUMBER.fullmatch(cell) or np.isinf(float(cell)):
                raise self.refusal(line, cause)
        return np.array(cells, float)

    def _with_decimal_points(self, text: str) -> str:
        found = _COMMA_IN_NUMBER.findall(text)
        if found and all(map(_THOUSANDS.fullmatch, found)):
            line = next(line for line in self.body if found[0] in line)
            raise self.refusal(line, f"has {found[0]}, in which the comma may mark thousands. Save it without.")
        return text.replace(",", ".")


def _is_data(line: str) -> bool:
    """A row of data is all numbers, or has at least four. A title may have a few."""
    words = words_in(line)
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return not _COMMENT.match(line) and (numbers >= 4 or 0 < numbers == len(words) or bool(_FAULT.search(line)))


def read_numbers(path: Path, columns: Sequence[str]) -> Array:
    """Read a table that has exactly these columns, whatever stands above it."""
    names = f"the {len(columns)} numbers {' '.join(columns)}"
    text = TextRows.read(path, f"rows of {names}")
    return text.plain_numbers([len(columns)], f"is not {names}.")[0].reshape(-1, len(columns))


def read_series(path: Path, length: int | None = None) -> Array:
    """Read one number for each frame, in a row or in a column. With a `length`, any other count is refused."""
    words = words_in(read_text(path))
    try:
        values = np.fromiter(map(float, words), float)
    except ValueError as error:
        raise InputError(f"{path} should hold one number for each frame, and nothing else ({error}).") from None
    if length is not None and len(values) != length:
        raise InputError(f"{path} has {len(values)} values for {length} frames. It needs one for each frame.")
    return values
