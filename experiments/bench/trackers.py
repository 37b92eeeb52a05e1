"""Trackers' speed and memory, each in a worker with a fixed number of threads."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from figtrack.core.errors import TrackerError
from figtrack.core.region import Region, tight_box
from figtrack.datasets.model import Clip, Dataset
from figtrack.datasets.synthetic import Scene
from figtrack.experiments.reporting.names import shown
from figtrack.experiments.reporting.summary import aligned
from figtrack.experiments.running.tracking import Tracking
from figtrack.experiments.running.workers import Crash, Job, Outcome, Workers
from figtrack.experiments.spec import TrackerSpec
from figtrack.metrics.overlap import mask_iou
from figtrack.trackers.guard import Guarded
from figtrack.trackers.registry import create_tracker
from figtrack.trackers.stages import timed_stages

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
            if isinstance(outcome, Crash):
                raise TrackerError(f"A tracker {outcome} in the benchmark.")
            yield job, outcome


def side_by_side(dataset: Dataset, specs: Sequence[TrackerSpec], frames: int | None, threads: int) -> str:
    """Trackers take turns on each clip, so a slow spell of the machine hits all alike. The first is the reference."""
    totals: dict[str, Counter[str]] = {spec.label: Counter() for spec in specs}
    jobs = [(spec, clip, frames) for clip in dataset.clips for spec in specs]
    for (spec, _, _), timing in _in_one_worker(_time_clip, jobs, threads):
        totals[spec.label].update(timing)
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


def _time_clip(job: tuple[TrackerSpec, Clip, int | None]) -> dict[str, float]:
    spec, clip, limit = job
    tracking = Tracking.over(spec, clip, "box", before_step=lambda _: None)
    tracking.warm_up()
    with timed_stages() as stages:
        frames = sum(len(step.regions) for step in islice(tracking, limit))
    return {**stages, "frames": frames, "total": tracking.seconds}


@dataclass(frozen=True)
class Followed:
    seconds_per_frame: float
    overlaps: list[float]
    peaks: list[float]  # the process's peak memory in MB, after each frame


def _follow(job: tuple[TrackerSpec, Scene]) -> Followed:
    import resource  # not on Windows, where the rest of the benchmark works

    spec, whole = job
    for scene in (replace(whole, length=2), whole):  # the first pass warms up
        tracker = Guarded(create_tracker(spec.name, **spec.parameters), Region(tight_box(scene.render(0)[1])))
        overlaps, peaks = [], []
        for frame, truth in scene:
            overlaps.append(mask_iou(tracker.step(frame).to_mask(frame.shape), truth))
            peaks.append(
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            )
    return Followed(tracker.seconds / whole.length, overlaps, peaks)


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
