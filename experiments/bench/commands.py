"""Whole commands on a dataset."""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from figtrack.datasets.model import Dataset
from figtrack.experiments.bench.processes import (
    FIGTRACK,
    JOBS,
    Timed,
    best_of,
    compile_trackers,
    row,
    seconds_inside,
    table,
    timed,
)
from figtrack.experiments.report.page import CACHE

REPORTED = "amct,crf,meanshift,csrt,static"
VOS_BENCHMARK = """import sys
from vos_benchmark.benchmark import benchmark
benchmark([sys.argv[1]], [sys.argv[2]], num_processes=int(sys.argv[3]))"""


def _choice(dataset: Dataset) -> list[object]:
    names = ",".join(clip.name for clip in dataset.clips)
    return ["--dataset", dataset.name, "--root", dataset.root, "--split", dataset.split, "--sequences", names]


def _table(dataset: Dataset, rows: list[list[str]]) -> str:
    frames = sum(len(clip.frames) for clip in dataset.clips)
    return table(f"Whole processes on {dataset.heading}, {frames} frames", rows)


def harness(dataset: Dataset) -> str:
    frames = sum(len(target.frames) for target in dataset)
    with tempfile.TemporaryDirectory() as scratch:

        def evaluation(trackers: str, jobs: int, *more: str) -> Timed:
            words = ["--trackers", trackers, "--jobs", jobs, "--json", *more]
            return timed([*FIGTRACK, "eval", *_choice(dataset), *words], scratch)

        compile_trackers(scratch)
        alone = evaluation("amct", 1, "--no-report").seconds
        together = evaluation("amct", JOBS, "--fresh", "--no-report").seconds
        evaluation("amct", JOBS)
        reused = evaluation("amct", JOBS).seconds
        both = evaluation("amct,crf", JOBS, "--fresh", "--no-report")
        inside = seconds_inside(both.printed, frames) / JOBS
        evaluation(REPORTED, JOBS, "--no-report")
        for kept in Path(scratch).rglob(CACHE):
            shutil.rmtree(kept)
        report = timed(
            [*FIGTRACK, "report", "--dataset", dataset.name, "--jobs", JOBS, "--trackers", REPORTED], scratch
        )
        megabytes = Path(report.printed.splitlines()[-1]).stat().st_size / 1e6
        help_time, numpy_time = best_of(5, [[*FIGTRACK, "--help"], [sys.executable, "-c", "import numpy"]], scratch)
    rows = [
        row(f"eval amct, {JOBS} jobs, no report", together, "1 job", alone, faster=True),
        row("eval amct, all reused", reused, "fresh, no report", together),
        row("eval amct,crf, no report", both.seconds, "inside the trackers, per worker", inside),
        row(f"report of five trackers, {megabytes:.0f} MB", report.seconds, "eval amct, no report", together),
        row("--help", help_time, "import numpy", numpy_time),
    ]
    return _table(dataset, rows)


def scorer(dataset: Dataset, vos_python: Path) -> str:
    """Both score the same files: each frame's prediction is the truth of the frame before."""
    with tempfile.TemporaryDirectory() as scratch:
        truth, predicted = Path(scratch, "truth"), Path(scratch, "predicted")
        for clip in dataset.clips:
            masks = list(clip.masks.values())
            for folder, sources in ((truth, masks), (predicted, masks[:1] + masks[:-1])):
                (folder / clip.name).mkdir(parents=True)
                for source, mask in zip(sources, masks, strict=True):
                    _copy_plainly(source, folder / clip.name / mask.name)
        ours = [*FIGTRACK, "score", *_choice(dataset), "--predictions", predicted, "--jobs", JOBS]
        theirs = [vos_python.absolute(), "-c", VOS_BENCHMARK, truth, predicted, JOBS]
        our_time, their_time = best_of(2, [ours, theirs], scratch)
    return _table(dataset, [row(f"score, {JOBS} jobs", our_time, "vos-benchmark", their_time, faster=True)])


def _copy_plainly(source: Path, place: Path) -> None:
    with Image.open(source) as image:
        if image.mode == "LA":  # vos-benchmark cannot read these
            image.convert("L").save(place)
        else:
            shutil.copyfile(source, place)
