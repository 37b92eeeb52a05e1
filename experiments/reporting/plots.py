"""Success and precision plots as image files."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figtrack.core.files import replacing
from figtrack.experiments.reporting.curves import CURVES, Curve
from figtrack.experiments.reporting.names import style_of
from figtrack.metrics.scores import Scores

MOST_INSIDE = 4  # entries of a legend that can lie on its plot without hiding a curve


@contextmanager
def figure(size: tuple[float, float], *paths: Path) -> Iterator[Figure]:
    """A figure that is saved when the block ends. Names in it stay text, and the same data gives the same file."""
    settings: Any = {
        "text.parse_math": False,
        "font.size": 9,
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawing = Figure(size, dpi=130)
        yield drawing
        for path in paths:
            with replacing(path) as draft:
                drawing.savefig(draft, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)


def _draw(axes: Axes, curve: Curve, means: Mapping[str, Scores], heading: str) -> None:
    lines = curve.lines(means)
    handles = [
        axes.plot(curve.thresholds, line.values, color=style.colour, dashes=style.dashes, linewidth=1.8)[0]
        for line in lines
        for style in [style_of(line.label)]
    ]
    if lines:
        beside = (1, 1) if len(lines) > MOST_INSIDE else None
        place: Any = "upper left" if beside else "best"
        axes.legend(handles, [line.legend for line in lines], loc=place, bbox_to_anchor=beside, fontsize=8)
    else:
        axes.text(0.5, 0.5, "No result has this score", ha="center", transform=axes.transAxes)
    axes.set(xlim=(0, curve.thresholds[-1]), ylim=(0, 1.01), xlabel=curve.x_title, ylabel=curve.y_title)
    axes.set_title(f"{curve.title}\n{heading}", fontsize=10, y=1)
    axes.grid(alpha=0.25)


def write_plots(folder: Path, means: Mapping[str, Scores], heading: str) -> None:
    """One PNG for each curve."""
    for curve in CURVES:
        crowded = len(means) > MOST_INSIDE
        with figure((6.5 if crowded else 5, 4), folder / f"{curve.name}.png") as drawing:
            drawing.set_layout_engine("constrained" if crowded else None)  # it draws everything twice
            _draw(drawing.add_subplot(), curve, means, heading)


def write_figure6(path: Path, rows: Sequence[tuple[str, Mapping[str, Scores]]]) -> None:
    """The three curves side by side, with a row for each heading, as PNG and PDF."""
    with figure((15, 3.8 * len(rows)), path.with_suffix(".png"), path.with_suffix(".pdf")) as drawing:
        drawing.set_layout_engine("constrained")
        for panels, (heading, means) in zip(drawing.subplots(len(rows), 3, squeeze=False), rows, strict=True):
            for axes, curve in zip(panels, CURVES, strict=True):
                _draw(axes, curve, means, heading)
