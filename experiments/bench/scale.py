"""Whole commands on large frames, a long clip and many sequences, each beside a smaller job."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from figtrack.datasets.synthetic import Scene
from figtrack.experiments.bench.processes import FIGTRACK, JOBS, compile_trackers, row, table, timed
from figtrack.experiments.bench.trackers import LONG, SIZES

SHORT = replace(SIZES["240p"], length=4)


@dataclass(frozen=True)
class Load:
    name: str
    scene: Scene
    copies: int = 1


SERIES = (  # the first of each is the reference for the rest
    [Load(f"{SIZES[name].length} frames at {name}", SIZES[name]) for name in ("240p", "1080p", "4K")],
    [Load(f"{length} frames", replace(LONG, length=length)) for length in (300, 3000)],
    [Load(f"{copies} sequences", SHORT, copies) for copies in (50, 500)],
)


def at_scale() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        compile_trackers(scratch)
        for least, *larger in SERIES:
            reference = dict(_commands(least, Path(scratch, least.name)))
            for load in larger:
                times = _commands(load, Path(scratch, load.name))
                rows += [row(f"{name}, {load.name}", seconds, least.name, reference[name]) for name, seconds in times]
    return table(f"Whole processes with amct on synthetic clips, at most {JOBS} jobs", rows)


def _commands(load: Load, folder: Path) -> Iterator[tuple[str, float]]:
    clip = folder / "clips" / "0"
    load.scene.save(clip)
    for copy in range(1, load.copies):
        shutil.copytree(clip, clip.with_name(str(copy)))
    data = ["--dataset", "folder", "--root", clip.parent, "--jobs", JOBS]
    commands: dict[str, list[object]] = {
        "eval": [*data, "--trackers", "amct", "--no-report"],
        "report": [],
        "score": [*data, "--predictions", "results/runs/folder/box/amct", "--label", "again"],
    }
    if load.copies == 1:
        commands["track"] = [clip / "frames", "--mask", clip / "masks" / "00000.png", "--out", "tracked"]
    for name, words in commands.items():
        yield name, timed([*FIGTRACK, name, *words], folder).seconds
