"""Whole commands on a dataset."""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from figtrack.datasets.model import Dataset
from figtrack.experiments.bench.processes import FIGTRACK, JOBS, compile_trackers, row, seconds_inside, table, timed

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

        def evaluation(trackers: str, jobs: int, *more: str) -> tuple[float, str]:
            return timed(
                [*FIGTRACK, "eval", *_choice(dataset), "--trackers", trackers, "--jobs", jobs, "--json", *more], scratch
            )

        compile_trackers(scratch)
        alone, together = evaluation("amct", 1)[0], evaluation("amct", JOBS, "--fresh")[0]
        cached = evaluation("amct", JOBS)[0]
        both, printed = evaluation("amct,crf", JOBS, "--fresh")
        inside = seconds_inside(printed, frames) / JOBS
        help_time, numpy_time = (
            min(timed(command, scratch)[0] for _ in range(5))
            for command in ([*FIGTRACK, "--help"], [sys.executable, "-c", "import numpy"])
        )
    rows = [
        row(f"eval amct, {JOBS} jobs", together, "1 job", alone, faster=True),
        row("eval amct, all cached", cached, f"fresh, {JOBS} jobs", together),
        row(f"eval amct,crf, {JOBS} jobs", both, "inside the trackers, per worker", inside),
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
        times = [[timed(command, scratch)[0] for command in (ours, theirs)] for _ in range(2)]
    our_time, their_time = map(min, zip(*times, strict=True))
    return _table(dataset, [row(f"score, {JOBS} jobs", our_time, "vos-benchmark", their_time, faster=True)])


def _copy_plainly(source: Path, place: Path) -> None:
    with Image.open(source) as image:
        if image.mode == "LA":  # vos-benchmark cannot read these
            image.convert("L").save(place)
        else:
            shutil.copyfile(source, place)
