"""Figure 7: frames with each tracker's outline and IoU. It shows the datasets' pictures."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.collections import PolyCollection

from figtrack.experiments.reporting.names import shown, style_of
from figtrack.experiments.reporting.outputs import dataset_of
from figtrack.experiments.reporting.plots import figure
from figtrack.experiments.reporting.stills import Still, stills
from figtrack.experiments.results import Result

ROWS_PER_DATASET = 4
PANEL = 2.4  # inches across


def _rows(results: Sequence[Result]) -> list[tuple[str, Still]]:
    """The middle frame of evenly spaced targets: chosen by place, never by score."""
    dataset = dataset_of(results[0].manifest.scope)
    targets = [target for target in dataset or () if all(target.name in result.targets for result in results)]
    return [
        (target.name, still)
        for target in targets[:: max(len(targets) // ROWS_PER_DATASET, 1)][:ROWS_PER_DATASET]
        for still in stills(target, results, [target.clip.annotated[len(target.truth) // 2]], 480)
    ]


def write_figure7(path: Path, comparisons: Sequence[Sequence[Result]]) -> None:
    """Nothing is written if no run's frames are on disk."""
    rows = [row for results in comparisons if results for row in _rows(results)]
    labels = sorted({label for _, still in rows for label in still.outlines})
    if not rows:
        return
    with figure(
        (PANEL * (len(labels) + 1), 0.65 * PANEL * len(rows)), path.with_suffix(".png"), path.with_suffix(".pdf")
    ) as drawing:
        drawing.set_layout_engine("constrained")
        grid = drawing.subplots(len(rows), len(labels) + 1, squeeze=False)
        for panels, (name, still) in zip(grid, rows, strict=True):
            panels[0].set_ylabel(name)
            marks = [
                (still.truth, "white"),
                *((still.outlines.get(label, []), style_of(label).colour) for label in labels),
            ]
            for axes, (outline, colour), label in zip(panels, marks, [None, *labels], strict=True):
                height, width = still.picture.shape[:2]
                axes.imshow(still.picture, extent=(0, width, height, 0))
                for edge, thickness in (("white", 2.4), (colour, 1.5)):
                    axes.add_collection(PolyCollection(outline, facecolor="none", edgecolor=edge, linewidth=thickness))
                if label and label in still.overlaps:
                    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
                    axes.text(
                        0.03, 0.95, shown(still.overlaps[label]), va="top", transform=axes.transAxes, bbox=backing
                    )
                axes.set(xticks=[], yticks=[], xlim=(0, width), ylim=(height, 0), frame_on=False)
        for axes, title in zip(grid[0], ["truth", *labels], strict=True):
            axes.set_title(title)
