"""The self-contained HTML report."""

import base64
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from figtrack.core.arrays import Frame
from figtrack.core.files import write_text
from figtrack.datasets.model import Dataset, Target
from figtrack.experiments.reporting import charts, names
from figtrack.experiments.reporting.charts import Chart
from figtrack.experiments.reporting.comparison import Duel, duel, has, main_score, score_interval, targets_by_attribute
from figtrack.experiments.reporting.curves import CURVES
from figtrack.experiments.reporting.stills import Still, overlaps_over_time, stills
from figtrack.experiments.results import Result, comparable_means, widest
from figtrack.metrics.series import mean

THUMBNAIL = 280  # pixels on the longer side
MOST_COMPARED = 12  # trackers in the paired differences and the filmstrips: the best ones
ATTRIBUTES = {
    "AC": "appearance change", "BC": "background clutter", "CS": "camera shake", "DB": "dynamic background",
    "DEF": "deformation", "EA": "edge ambiguity", "FM": "fast motion", "HO": "heterogeneous object",
    "IO": "interacting objects", "LR": "low resolution", "MB": "motion blur", "OCC": "occlusion",
    "OV": "out of view", "ROT": "rotation", "SC": "shape complexity", "SV": "scale variation",
    "IV": "illumination variation", "IPR": "in-plane rotation", "OPR": "out-of-plane rotation",
}  # fmt: skip


@dataclass(frozen=True)
class Strip:
    name: str
    chart: Chart
    stills: list[Still]
    worst: dict[str, int]  # each tracker's worst frame


def write_report(path: Path, results: Sequence[Result], dataset: Dataset | None) -> None:
    """Without the dataset there are no filmstrips."""
    score = main_score(results)
    ranked = sorted(results, key=lambda result: _rank(result, score))
    scores = {result.label: score if has(result, score) else main_score([result]) for result in ranked}
    leaders = ranked[:MOST_COMPARED]
    duels = {frozenset((a.label, b.label)): d for a, b in combinations(leaders, 2) if (d := duel(a, b))}
    on_disk = {target.name: target for target in dataset or ()}
    targets = list(dict.fromkeys(name for result in ranked for record in result.records for name in record.targets))
    with ThreadPoolExecutor() as threads:
        strips = list(threads.map(lambda name: _strip(name, on_disk.get(name), leaders), targets))

    templates = Environment(
        loader=PackageLoader("figtrack.experiments.reporting", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"shown": names.shown, "path": charts.path, "jpeg": _jpeg, "nan": math.isnan}
    order = {result.label: position for position, result in enumerate(ranked)}
    templates.globals |= {"names": names, "order": order, "quarters": charts.QUARTERS, "attribute_names": ATTRIBUTES}
    page = templates.get_template("report.html").render(
        heading=widest(ranked).heading,
        results=ranked,
        leaders=leaders,
        score=score,
        scores=scores,
        intervals={result.label: score_interval(result, score) for result in ranked},
        duels=_featured(duels, ranked),
        duel_of=lambda a, b: duels.get(frozenset((a.label, b.label))),
        curves=_curve_charts(ranked),
        speeds=_speed_charts(ranked, score),
        attributes=_attribute_rows(ranked, scores),
        strips=strips,
        changed={result.label for result in ranked if not result.manifest.tracker.is_current()},
    )
    write_text(path, page)


def _rank(result: Result, score: str) -> tuple[float, ...]:
    """Results on fewer sequences are not ranked against those on more."""
    by_score = (-np.nan_to_num(result.summary[name], nan=-1) for name in (score, "box_overlap"))
    return bool(result.failures), -len(result.records), *by_score


def _featured(duels: dict[frozenset[str], Duel], ranked: Sequence[Result]) -> list[Duel]:
    """The two papers' trackers, and the two best."""
    pairs = dict.fromkeys([frozenset(("amct", "crf")), frozenset(result.label for result in ranked[:2])])
    return [duels[pair] for pair in pairs if pair in duels]


def _curve_charts(ranked: Sequence[Result]) -> list[Chart]:
    means = comparable_means(ranked)
    found = []
    for curve in CURVES:
        chart = Chart(
            curve.title, curve.x_title, {tick: f"{tick:g}" for tick in np.linspace(0, curve.thresholds[-1], 6)}
        )
        for line in curve.lines(means):
            chart.add_line(line.label, curve.thresholds, line.values)
            chart.legend.append((line.label, line.legend))
        found.append(chart)
    return [chart for chart in found if chart.lines]


def _speed_charts(ranked: Sequence[Result], score: str) -> list[Chart]:
    """On the targets that all have, so that the points can be compared."""
    timed = [result for result in ranked if has(result, "fps") and result.manifest.tracker.name != "static"]
    shared = [name for name in (timed[0].targets if timed else ()) if all(name in r.targets for r in timed)]
    found = []
    for name in dict.fromkeys((score, "box_overlap")):
        points = [(r.label, r.summary["fps"], _mean(r, shared, name)) for r in timed]
        if points := [point for point in points if not math.isnan(point[2])]:
            found.append(charts.speed_chart(f"{names.TITLES[name]} on the {len(shared)} shared targets", points))
    return found


def _mean(result: Result, targets: Sequence[str], score: str) -> float:
    """NaN unless the result has every one of these targets."""
    if not all(name in result.targets for name in targets):
        return math.nan
    values = np.array([result.targets[name].scores.values[score] for name in targets])
    return mean(values[~np.isnan(values)])


def _attribute_rows(ranked: Sequence[Result], scores: dict[str, str]) -> list[tuple[str, int, list[float]]]:
    groups = targets_by_attribute(ranked[0])
    return [(name, len(group), [_mean(r, group, scores[r.label]) for r in ranked]) for name, group in groups.items()]


def _strip(name: str, target: Target | None, results: Sequence[Result]) -> Strip:
    results = [result for result in results if name in result.targets]
    last = max((result.targets[name].record.frames for result in results), default=1) - 1
    chart = Chart("", "frame", {tick: str(tick) for tick in (0, last // 2, last)}, width=250, height=130)
    worst, spread = {}, set()
    for result in results:
        frames, overlaps = overlaps_over_time(result.targets[name].table)
        if len(frames):
            chart.add_line(result.label, frames, overlaps)
            worst[result.label] = int(frames[overlaps.argmin()])
            spread = {int(frames[index]) for index in (0, len(frames) // 2, -1)}
    shown = [index for index in {*spread, *worst.values()} if target and index in target.clip.annotated]
    return Strip(name, chart, stills(target, results, shown, THUMBNAIL) if target else [], worst)


def _jpeg(picture: Frame) -> str:
    encoded = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 65))[1]
    return "data:image/jpeg;base64," + base64.b64encode(encoded.data).decode()
