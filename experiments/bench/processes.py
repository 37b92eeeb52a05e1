"""Timing a whole process from outside, as a user would meet it."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from figtrack.core.errors import TrackerError
from figtrack.experiments.reporting.summary import aligned

FIGTRACK = (sys.executable, "-m", "figtrack")
JOBS = 2


def timed(command: Sequence[object], folder: str | Path) -> tuple[float, str]:
    """The seconds that a command takes, and what it prints."""
    began = perf_counter()
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise TrackerError(f"A benchmarked command failed:\n{done.stderr}")
    return perf_counter() - began, done.stdout


def compile_trackers(folder: str | Path) -> None:
    timed([*FIGTRACK, "eval", "--sequences", "walk"], folder)


def seconds_inside(printed: str, frames: int) -> float:
    """The trackers' own time, from what `eval --json` printed."""
    return float(sum(frames / result["summary"]["fps"] for result in json.loads(printed)["results"]))


def row(what: str, seconds: float, reference: str, against: float, faster: bool = False) -> list[str]:
    ratio = f"{against / seconds:.2f}× as fast" if faster else f"{seconds / against:.2f}× the time"
    return [what, reference, f"{seconds:.2f}", f"{against:.2f}", ratio]


def table(heading: str, rows: list[list[str]]) -> str:
    return heading + "\n" + aligned(rows, ["command", "reference", "seconds", "reference's", "ratio"], labels=2)
