"""Whole commands, timed from outside as a user would meet them."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from PIL import Image

from figtrack.core.errors import TrackerError
from figtrack.datasets.model import Dataset
from figtrack.experiments.reporting.summary import aligned

FIGTRACK = (sys.executable, "-m", "figtrack")
VOS_BENCHMARK = """import sys
from vos_benchmark.benchmark import benchmark
benchmark([sys.argv[1]], [sys.argv[2]], num_processes=int(sys.argv[3]))"""
JOBS = 2


def _timed(command: Sequence[object], folder: str) -> tuple[float, str]:
    began = perf_counter()
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise TrackerError(f"A benchmarked command failed:\n{done.stderr}")
    return perf_counter() - began, done.stdout


def _choice(dataset: Dataset) -> list[object]:
    names = ",".join(clip.name for clip in dataset.clips)
    return ["--dataset", dataset.name, "--root", dataset.root, "--split", dataset.split, "--sequences", names]


def _row(what: str, seconds: float, reference: str, against: float, faster: bool = False) -> list[str]:
    ratio = f"{against / seconds:.2f}× as fast" if faster else f"{seconds / against:.2f}× the time"
    return [what, reference, f"{seconds:.2f}", f"{against:.2f}", ratio]


def _table(dataset: Dataset, rows: list[list[str]]) -> str:
    frames = sum(len(clip.frames) for clip in dataset.clips)
    heading = f"Whole processes on {dataset.heading}, {frames} frames"
    return heading + "\n" + aligned(rows, ["command", "reference", "seconds", "reference's", "ratio"], labels=2)


def harness(dataset: Dataset) -> str:
    frames = sum(len(target.frames) for target in dataset)
    with tempfile.TemporaryDirectory() as scratch:

        def evaluation(trackers: str, jobs: int, *more: str) -> tuple[float, str]:
            return _timed(
                [*FIGTRACK, "eval", *_choice(dataset), "--trackers", trackers, "--jobs", jobs, "--json", *more], scratch
            )

        _timed([*FIGTRACK, "eval", "--sequences", "walk"], scratch)  # compiles
        alone, together = evaluation("amct", 1)[0], evaluation("amct", JOBS, "--fresh")[0]
        cached = evaluation("amct", JOBS)[0]
        both, printed = evaluation("amct,crf", JOBS, "--fresh")
        inside = sum(frames / result["summary"]["fps"] for result in json.loads(printed)["results"]) / JOBS
        help_time, numpy_time = (
            min(_timed(command, scratch)[0] for _ in range(5))
            for command in ([*FIGTRACK, "--help"], [sys.executable, "-c", "import numpy"])
        )
    rows = [
        _row(f"eval amct, {JOBS} jobs", together, "1 job", alone, faster=True),
        _row("eval amct, all cached", cached, f"fresh, {JOBS} jobs", together),
        _row(f"eval amct,crf, {JOBS} jobs", both, "inside the trackers, per worker", inside),
        _row("--help", help_time, "import numpy", numpy_time),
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
        times = [[_timed(command, scratch)[0] for command in (ours, theirs)] for _ in range(2)]
    our_time, their_time = map(min, zip(*times, strict=True))
    return _table(dataset, [_row(f"score, {JOBS} jobs", our_time, "vos-benchmark", their_time, faster=True)])


def _copy_plainly(source: Path, place: Path) -> None:
    with Image.open(source) as image:
        if image.mode == "LA":  # vos-benchmark cannot read these
            image.convert("L").save(place)
        else:
            shutil.copyfile(source, place)
