"""Every chart, drawn once by matplotlib: for files, for Python and for the HTML page."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, MaxNLocator, NullFormatter

from figtrack.core.arrays import Array
from figtrack.core.errors import InputError, log
from figtrack.core.files import replacing
from figtrack.experiments.report.names import shown, style_of, title_of
from figtrack.experiments.score.comparison import comparable, require_comparable
from figtrack.experiments.score.table import Scoreboard
from figtrack.metrics.curves import CURVES, Curve
from figtrack.metrics.scores import headline

COLUMN_WIDTH = 3.25  # inches, in a paper of two columns
MOST_INSIDE = 5  # entries of a legend that can lie on its plot without hiding much
LEGEND_ROW = 0.145  # inches
MARKERS = "osD^vP"
SETTINGS: Any = {
    "text.parse_math": False,  # so that names stay text
    "font.size": 8,
    "legend.fontsize": 7,
    "axes.titlesize": 8,
    "axes.grid": True,
    "grid.color": "#888888",
    "grid.alpha": 0.25,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "figtrack",  # so that the same data gives the same file
}
WITHOUT_DATES: Any = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save figures in our style."""
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def save(figure: Figure, path: Path, dpi: int = 300) -> None:
    with styled(), replacing(path) as draft:
        figure.savefig(draft, dpi=dpi, metadata=WITHOUT_DATES.get(path.suffix[1:].lower()))


def as_svg(figure: Figure) -> str:
    """Return a figure as an element for an HTML page."""
    with styled():
        figure.savefig(text := io.StringIO(), format="svg", metadata=WITHOUT_DATES["svg"], transparent=True)
    return "<svg" + text.getvalue().partition("<svg")[2]


@dataclass(frozen=True, eq=False)
class Line:
    """One tracker's curve, with the score that ranks it."""

    label: str
    score: float
    values: Array


def lines_of(boards: Sequence[Scoreboard], curve: Curve) -> list[Line]:
    """Take the curve of each run that has it and can be compared with the others."""
    known = (board for board in comparable(boards) if board.has(curve.score))
    return [Line(board.label, board.mean(curve.score), board.curve(curve)) for board in known]


def draw_curve(axes: Axes, curve: Curve, lines: Sequence[Line], title: str) -> tuple[list[Line2D], list[str]]:
    """Draw curves in OTB's style. Returns the legend's handles and texts, best first."""
    ranked, handles = sorted(lines, key=lambda line: -line.score), []
    for place, line in enumerate(ranked):
        style = style_of(line.label)
        handles += axes.plot(curve.xs, line.values, color=style.colour, dashes=style.dashes, zorder=3 - place / 1e3)
        handles[-1].set_label(line.label)
    if not lines:
        axes.text(0.5, 0.5, "No result has this score", ha="center", transform=axes.transAxes)
    axes.set(xlim=(0, curve.xs[-1]), ylim=(0, 1.01), xlabel=curve.x_title, ylabel=curve.y_title)
    axes.set_title(title, y=1, wrap=True)
    return handles, [f"{line.label} [{shown(line.score)}]" for line in ranked]


def _figure(size: tuple[float, float], legend_rows: int, title_rows: int) -> tuple[Figure, Axes]:
    """Make a figure with room for a legend below. Fixed margins take half the time of a layout engine."""
    left, right, top, bottom = 0.47, 0.12, 0.1 + 0.14 * title_rows, 0.42 + LEGEND_ROW * legend_rows
    width, height = size[0], size[1] + LEGEND_ROW * legend_rows
    figure = Figure((width, height))
    axes = figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (top + bottom) / height))
    axes.patch.set_gid("area")
    return figure, axes


def _legend_below(figure: Figure, handles: Sequence[Line2D], texts: Sequence[str], columns: int = 1) -> None:
    corner = 0.3 / figure.get_figwidth(), 0
    figure.legend(handles, texts, loc="lower left", bbox_to_anchor=corner, ncols=columns, frameon=False, borderpad=0)


def curve_figure(curve: Curve, lines: Sequence[Line], heading: str = "", for_page: bool = False) -> Figure:
    """Draw one curve for each tracker, at the width of a paper's column."""
    inside = len(lines) <= MOST_INSIDE and not for_page and all(len(line.label) < 24 for line in lines)
    columns = 1 if for_page or any(len(line.label) > 14 for line in lines) else 2
    with styled():
        rows = 0 if inside else math.ceil(len(lines) / columns)
        figure, axes = _figure((COLUMN_WIDTH, 2.6), rows, title_rows=1 + math.ceil(len(heading) / 48))
        handles, texts = draw_curve(axes, curve, lines, "\n".join(filter(None, [curve.title, heading])))
        if lines:
            axes.legend(handles, texts) if inside else _legend_below(figure, handles, texts, columns)
    return figure


def paper_figure(boards: Sequence[Scoreboard], name: str | None) -> Figure:
    """Draw a curve by its name, or else the most telling one. Raises `InputError` if it would mislead or be empty."""
    require_comparable(boards)
    own = headline(boards[0].rules)
    curves = [CURVES[name]] if name else sorted(CURVES.values(), key=lambda curve: curve.score not in own)
    for curve in curves:
        if lines := lines_of(boards, curve):
            if without := [board.label for board in boards if not board.has(curve.score)]:
                log.warning(f"Not in the plot, for want of {title_of(curve.score)}: {', '.join(without)}.")
            return curve_figure(curve, lines, boards[0].run.heading)
    raise InputError(f"None of these results has {f'the curve {name}' if name else 'a curve'}.")


def ruled_frame(frame: Array) -> Figure:
    """Draw a frame with axes in pixels, from which a box can be read off."""
    height, width = frame.shape[:2]
    with styled():
        figure = Figure((10, 10 * min(max(height / width, 0.3), 1.5) + 0.4), layout="constrained")
        axes = figure.add_subplot(xlabel="x (pixels)", ylabel="y (pixels)")
        axes.imshow(frame, extent=(0, width, height, 0))
        axes.locator_params(nbins=16, steps=[1, 2, 5, 10], integer=True)
        axes.grid(color="white", alpha=0.5)
        axes.tick_params(top=True, right=True, labeltop=True, labelright=True)
    return figure


def speed_figure(boards: Sequence[Scoreboard], score: str) -> Figure | None:
    """Draw a score against the speed, or return None if no run has both. `static` is too fast to share an axis."""
    timed = [b for b in comparable(boards) if b.has("fps") and b.has(score) and b.run.manifest.tracker.name != "static"]
    if not timed:
        return None
    with styled():
        figure, axes = _figure((COLUMN_WIDTH, 2.6), len(timed), title_rows=1)
        handles = []
        for place, board in enumerate(timed):
            marker, colour = MARKERS[place % len(MARKERS)], style_of(board.label).colour
            handles += axes.plot(board.mean("fps"), 100 * board.mean(score), marker, color=colour, clip_on=False)
            handles[-1].set_label(board.label)
        decades = [math.log10(board.mean("fps")) for board in timed]
        axes.set(xscale="log", xlim=(10.0 ** math.floor(min(decades)), 10.0 ** math.floor(max(decades) + 1)))
        axes.set(ylim=(0, 100), xlabel="Frames per second, on one thread", ylabel=f"{title_of(score)} (%)")
        axes.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
        axes.set_title("Accuracy against speed", y=1)
        _legend_below(figure, handles, [board.label for board in timed])
    return figure


def timeline_figure(length: int, series: Sequence[tuple[str, str, Array, Array]]) -> Figure:
    """Draw IoU over a clip's frames. Each series is an id for the page, a tracker, its frames and its IoUs."""
    with styled():
        figure, axes = _figure((4.2, 1.9), 0, title_rows=0)
        for gid, label, frames, overlaps in reversed(series):
            style = style_of(label)
            axes.plot(frames, overlaps, color=style.colour, dashes=style.dashes, linewidth=1.1, gid=gid)
        axes.set(xlim=(0, max(length - 1, 1)), ylim=(-0.03, 1.03), yticks=(0, 0.5, 1), xlabel="Frame", ylabel="IoU")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure
