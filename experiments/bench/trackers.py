"""Trackers' speed and memory, each in a worker with a fixed number of threads."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil

from figtrack.core.arrays import Frame, Mask
from figtrack.core.defaults import TIME_LIMIT
from figtrack.core.errors import TrackerError
from figtrack.core.region import Region, tight_box
from figtrack.datasets.model import Dataset
from figtrack.datasets.synthetic import Scene
from figtrack.experiments.episodes import Episode, Prompt
from figtrack.experiments.report.names import shown
from figtrack.experiments.report.text import aligned
from figtrack.experiments.run import job as running
from figtrack.experiments.run.cases import cases_of
from figtrack.experiments.run.loop import follow
from figtrack.experiments.run.workers import Job, Outcome, WorkerDied, Workers
from figtrack.experiments.spec import TrackerSpec
from figtrack.metrics.overlap import mask_iou
from figtrack.trackers.common.stages import timed_stages

ORDINARY = Scene(seed=11, length=40, size=(854, 480), photograph="astronaut.png")
SIZES = {
    "480p": ORDINARY,
    "240p": replace(ORDINARY, size=(426, 240)),
    "1080p": replace(ORDINARY, size=(1920, 1080)),
    "4K": replace(ORDINARY, size=(3840, 2160)),
    "480p, tiny target": replace(ORDINARY, height=0.03),
    "480p, target fills the frame": replace(ORDINARY, height=2.2),
}
LONG = Scene(seed=12, length=3000, photograph="ihc.png", outfit=((20, 50, 130), (110, 20, 30)))
LONG_SCENES = {
    "360×240": LONG,
    "360×240, grey": replace(LONG, grey=True),
    "360×240, grey, camouflaged": Scene(seed=12, length=3000, grey=True),  # the figure has the ground's greys
    "1080p": replace(LONG, size=(1920, 1080)),
}
STRETCH = 300  # frames at each end of a long clip


def _in_one_worker(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], threads: int = 1
) -> Iterator[tuple[Job, Outcome]]:
    with Workers(1, threads) as workers:
        for job, outcome in workers.run(work, jobs):
            if isinstance(death := outcome.exception(), WorkerDied):
                raise TrackerError(f"A tracker {death} in the benchmark.")
            yield job, outcome.result()


def side_by_side(dataset: Dataset, specs: Sequence[TrackerSpec], frames: int | None, threads: int) -> str:
    """Trackers take turns on each clip, so a slow spell of the machine hits all alike. The first is the reference."""
    totals: dict[str, Counter[str]] = {spec.label: Counter() for spec in specs}
    cases = cases_of(dataset, with_frames=False)
    jobs = [(running.Job(spec, case, "box", TIME_LIMIT), frames) for case in cases for spec in specs]
    for (job, _), timing in _in_one_worker(_time_clip, jobs, threads):
        totals[job.spec.label].update(timing)
    rates, breakdown = {}, []
    for label, total in totals.items():
        count, seconds = total.pop("frames"), total.pop("total")
        rates[label] = count / seconds
        stages = [*total.most_common(), ("other", seconds - sum(total.values()))]
        if total:
            breakdown.append(
                f"{label}, ms per frame: " + ", ".join(f"{name} {1000 * t / count:.1f}" for name, t in stages)
            )
    reference = specs[0].label
    rows = [
        [label, f"{1000 / rate:.1f}", shown(rate, "fps"), f"{rate / rates[reference]:.2f}×"]
        for label, rate in rates.items()
    ]
    heading = f"{dataset.heading}, {count} frames, {threads} thread(s) each"
    return "\n".join([heading, aligned(rows, ["tracker", "ms per frame", "fps", f"against {reference}"]), *breakdown])


def _time_clip(work: tuple[running.Job, int | None]) -> dict[str, float]:
    job, limit = work
    episode = job.case.episode.opening(limit) if limit else job.case.episode
    with job.running() as steps:
        job.warm_up(steps)
        with timed_stages() as stages:
            [last] = deque(steps(episode), maxlen=1)
    return {**stages, "frames": episode.steps, "total": last.seconds}


@dataclass(frozen=True)
class Followed:
    seconds_per_frame: float
    overlaps: list[float]
    peaks: list[float]  # the process's peak memory in MB, after each frame


def _follow(job: tuple[TrackerSpec, Scene]) -> Followed:
    spec, whole = job
    first = Prompt(0, 1, Region(tight_box(whole.render(0)[1])))
    for scene in (replace(whole, length=2), whole):  # the first pass warms up
        episode, overlaps, peaks = Episode("", range(scene.length), (first,)), [], list[float]()
        truths: list[Mask] = []
        for step in follow(spec.make, _frames(scene, truths), episode, failure=f"{spec.label} failed"):
            overlaps.append(mask_iou(step.regions[1].to_mask(step.frame.shape), truths.pop()))
            peaks.append(max([_peak_megabytes(), *peaks[-1:]]))
    return Followed(step.seconds / whole.length, overlaps, peaks)


def _frames(scene: Scene, truths: list[Mask]) -> Iterator[Frame]:
    """Yield a scene's frames, and put each one's truth aside as it is drawn."""
    for frame, truth in scene:
        truths.append(truth)
        yield frame


def _peak_megabytes() -> float:
    """Read this process's own peak. `ru_maxrss` would start from its parent's. On macOS, this is the present size."""
    status = Path("/proc/self/status")
    if status.exists() and (kilobytes := re.search(r"VmHWM:\s*(\d+)", status.read_text())):
        return int(kilobytes[1]) * 1024 / 1e6
    memory = psutil.Process().memory_info()
    return float(getattr(memory, "peak_wset", memory.rss) / 1e6)


def across_sizes(specs: Sequence[TrackerSpec]) -> str:
    jobs = [(spec, scene) for scene in SIZES.values() for spec in specs]
    times = {
        (spec.label, scene): followed.seconds_per_frame for (spec, scene), followed in _in_one_worker(_follow, jobs)
    }
    rows = [
        [
            name,
            *(
                f"{1000 * times[s.label, scene]:.1f} ({times[s.label, scene] / times[s.label, ORDINARY]:.2f}×)"
                for s in specs
            ),
        ]
        for name, scene in SIZES.items()
    ]
    return "Synthetic clips, one thread: ms per frame, and against 480p\n" + aligned(
        rows, ["clip", *(s.label for s in specs)]
    )


def long_clips(specs: Sequence[TrackerSpec]) -> str:
    rows = []
    for spec in specs:
        for name, scene in LONG_SCENES.items():
            [(_, followed)] = _in_one_worker(_follow, [(spec, scene)])  # a new process, for its own peak
            ends = (shown(float(np.mean(part))) for part in (followed.overlaps[:STRETCH], followed.overlaps[-STRETCH:]))
            rows.append([spec.label, name, *ends, f"{followed.peaks[STRETCH - 1]:.0f}", f"{followed.peaks[-1]:.0f}"])
    headers = [
        "tracker",
        "clip",
        f"IoU, first {STRETCH}",
        f"IoU, last {STRETCH}",
        f"peak MB at {STRETCH}",
        "at the end",
    ]
    return f"Synthetic clips of {LONG.length} frames, from a box\n" + aligned(rows, headers, labels=2)
