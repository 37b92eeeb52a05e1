"""track, list and bench."""

import math
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from figtrack.cli import options as o
from figtrack.core.errors import InputError, unknown_name

BENCH_PARTS = ("trackers", "sizes", "long", "harness", "scale", "scorer")


def track(
    video: Annotated[Path, Argument(help="A video file, or a folder of frames.")],
    out: Annotated[Path, Option(metavar="DIR", help="For masks/, boxes.txt and overlay.webm.")],
    box: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="The target in the first frame, in pixels from 0.")
    ] = None,
    mask: Annotated[Path | None, Option(metavar="FILE", help="The target's mask in the first frame.")] = None,
    tracker: Annotated[str, Option(metavar="NAME", help="A name, or file.py:Class.")] = "amct",
    settings: o.Settings = None,
    soft: Annotated[bool, Option("--soft", help="Also write soft/: probabilities, if the tracker has them.")] = False,
) -> None:
    """Follow a target through your own video."""
    from figtrack.core.region import Box
    from figtrack.core.video import open_frames
    from figtrack.experiments.spec import TrackerSpec
    from figtrack.experiments.track_video import first_region, track_video

    if (box is None) == (mask is None):
        raise InputError("Mark the target with either --box X,Y,W,H or --mask FILE.")
    prompt = mask or Box(*_four_numbers(box or ""))
    [spec] = o.tracker_specs(None, settings, [TrackerSpec(tracker)])
    frames = open_frames(video)
    with redirect_stdout(sys.stderr):
        track_video(frames, video.name, first_region(frames, prompt), spec, out, soft)
    print(f"Tracked {len(frames)} frames into {out}")


def _four_numbers(text: str) -> list[float]:
    try:
        numbers = [float(word) for word in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        numbers = []
    if len(numbers) != 4 or not all(map(math.isfinite, numbers)) or min(numbers[2:]) < 1:
        raise InputError(
            f"--box {text}: give four numbers X,Y,W,H, in pixels, with a width and a height of at least 1."
        )
    return numbers


def list_all(tracker: Annotated[str | None, Argument(help="Describe this tracker's parameters.")] = None) -> None:
    """Show the trackers, their parameters and the datasets."""
    from figtrack.experiments import catalogue

    print(catalogue.parameters_of(tracker) if tracker else catalogue.overview())


def bench(
    dataset: o.DatasetName = None,
    root: o.Root = None,
    split: o.Split = None,
    sequences: o.Sequences = None,
    trackers: o.Trackers = None,
    settings: o.Settings = None,
    only: Annotated[str, Option(metavar="A,B", help="The parts to run.")] = ",".join(BENCH_PARTS),
    reference: Annotated[str, Option(metavar="NAME", help="The tracker to compare with.")] = "csrt",
    frames: Annotated[
        int | None, Option(min=1, metavar="N", help="Time only the first N frames of each sequence.")
    ] = None,
    threads: Annotated[int, Option(min=1, metavar="N", help="Threads for each timed tracker.")] = 1,
    vos_python: Annotated[Path | None, Option(metavar="FILE", help="A Python that has vos-benchmark.")] = None,
) -> None:
    """Measure speed and memory, on DAVIS if it is on disk and else on the demo clips."""
    from figtrack.datasets.registry import layout_of, root_of
    from figtrack.experiments.bench import commands
    from figtrack.experiments.bench.scale import at_scale
    from figtrack.experiments.bench.trackers import across_sizes, long_clips, side_by_side
    from figtrack.experiments.running.machine import processor
    from figtrack.experiments.spec import TrackerSpec, distinct

    for part in set(o.listed(only)) - set(BENCH_PARTS):
        raise unknown_name("part", part, BENCH_PARTS)
    dataset = dataset or ("davis" if layout_of("davis").locate(root_of("davis", root)) else None)
    data = o.dataset_spec(dataset, root, split, sequences).scan()
    specs = o.tracker_specs(trackers, settings)
    with_reference = distinct([TrackerSpec(reference), *specs])
    parts: dict[str, Callable[[], str]] = {
        "trackers": lambda: side_by_side(data, with_reference, frames, threads),
        "sizes": lambda: across_sizes(with_reference),
        "long": lambda: long_clips(specs),
        "harness": lambda: commands.harness(data),
        "scale": at_scale,
        "scorer": lambda: commands.scorer(data, vos_python) if vos_python else "The scorer's part needs --vos-python.",
    }
    print(processor())
    for part in o.listed(only):
        print(f"\n{parts[part]()}", flush=True)
