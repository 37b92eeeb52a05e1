"""The geometry of the report's SVG charts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.region import Box
from figtrack.metrics.overlap import box_iou

MOST_POINTS = 300  # in a line
LABEL_HEIGHT = 12
LETTER_WIDTH = 6.2
QUARTERS = {0.0: "0", 0.25: "25", 0.5: "50", 0.75: "75", 1.0: "100"}


@dataclass
class Chart:
    """A plot area whose y runs from 0 to 1. Marks are kept in the area's own pixels."""

    title: str
    x_title: str
    x_ticks: Mapping[float, str]  # the first and the last are the axis's ends
    width: int = 300
    height: int = 210
    lines: list[tuple[str, str]] = field(default_factory=list)  # tracker, points
    dots: list[tuple[str, float, float, Box]] = field(default_factory=list)  # tracker, x, y, its name's place
    legend: list[tuple[str, str]] = field(default_factory=list)  # tracker, text

    def x(self, value: float) -> float:
        low, high = min(self.x_ticks), max(self.x_ticks)
        return round(float(value - low) / (high - low or 1) * self.width, 1)

    def y(self, value: float) -> float:
        return round(float(1 - value) * self.height, 1)

    def add_line(self, label: str, xs: Array, ys: Array) -> None:
        """A long line keeps the lowest point of each stretch, so that no failure is smoothed away."""
        kept: Iterable[int] = range(len(xs))
        if len(xs) > MOST_POINTS:
            kept = [part[ys[part].argmin()] for part in np.array_split(np.arange(len(xs)), MOST_POINTS)]
        self.lines.append((label, " ".join(f"{self.x(xs[i]):g},{self.y(ys[i]):g}" for i in kept)))


def speed_chart(title: str, points: Sequence[tuple[str, float, float]]) -> Chart:
    """Scores against frames per second, on a logarithmic axis, from (tracker, fps, score)."""
    decades = [math.log10(fps) for _, fps, _ in points]
    ticks = range(math.floor(min(decades)), math.ceil(max(decades) + 0.3) + 1)
    chart = Chart(title, "frames per second, one thread", {tick: f"{10.0**tick:,.10g}" for tick in ticks}, 470, 240)
    places = [(chart.x(math.log10(fps)), chart.y(score)) for _, fps, score in points]
    taken = [Box(x, y, 0, 0).grown(5, 5) for x, y in places]
    for (label, _, _), (x, y) in zip(points, places, strict=True):
        taken.append(_free_spot(x, y, LETTER_WIDTH * len(label), taken))
        chart.dots.append((label, x, y, taken[-1]))
    return chart


def _free_spot(x: float, y: float, width: float, taken: Sequence[Box]) -> Box:
    """Where a dot's name covers least: to its right, above, below or to its left."""
    corners = ((x + 8, y - 6), (x - width / 2, y - 20), (x - width / 2, y + 8), (x - 8 - width, y - 6))
    spots = [Box(left, top, width, LABEL_HEIGHT) for left, top in corners]
    return min(spots, key=lambda spot: sum(box_iou(spot, other) for other in taken))


def path(polygons: Sequence[Array]) -> str:
    """Closed polygons as SVG path data."""
    return "".join(
        "M" + " ".join(map(str, np.rint(polygon).astype(int).ravel().tolist())) + "Z" for polygon in polygons
    )
