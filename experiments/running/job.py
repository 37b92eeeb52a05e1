"""A worker's job: track a clip into a draft folder, and score it."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from figtrack.core.boxfile import as_saved, box_line
from figtrack.core.errors import InputError, TrackerError
from figtrack.core.masks import write_labels, write_mask
from figtrack.core.region import Region
from figtrack.datasets.model import Clip, Init
from figtrack.experiments.running.machine import processor
from figtrack.experiments.running.records import Record
from figtrack.experiments.running.scoring import Prediction, Predictions, score_clip
from figtrack.experiments.running.store import Outputs
from figtrack.experiments.running.tracking import Step, Tracking, failure_heading
from figtrack.experiments.running.workers import Crash, watchdog
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers import guard


@dataclass(frozen=True)
class Job:
    spec: TrackerSpec
    clip: Clip
    init: Init
    record: Record  # what is known beforehand
    outputs: Outputs
    time_limit: float
    track: bool = True  # or else only score the outputs again

    @property
    def log(self) -> Path:
        return self.outputs.path.with_suffix(".log")


def stored_predictions(outputs: Outputs, clip: Clip) -> Predictions:
    folder = outputs.masks(clip.name)
    masks = {index: folder / f"{name}.png" for index, name in enumerate(clip.frames.names)} if folder.is_dir() else {}
    return Predictions(clip, masks, [outputs.boxes(target.name) for target in clip.targets])


def run_job(job: Job) -> tuple[Record, Outputs] | InputError:
    """The finished or failed record with its files, or what was wrong with the data."""
    record, outputs, clip = job.record, job.outputs, job.clip
    try:
        if job.track:
            # A cluster may run a job again while its first attempt lingers, so each has a folder of its own.
            outputs.path.mkdir(parents=True, exist_ok=True)
            outputs = Outputs(Path(tempfile.mkdtemp(dir=outputs.path)))
            with watchdog(job.log, job.time_limit) as before_step:
                tracking = Tracking.over(job.spec, clip, job.init, before_step)
                tracking.warm_up()
                tables = score_clip(clip, _saved(tracking, clip, outputs))
            record = replace(record, seconds=tracking.seconds, processor=processor())
        else:
            tables = score_clip(clip, stored_predictions(outputs, clip))
        return replace(record, tables=tables, outputs=outputs.digest(clip)), outputs
    except TrackerError as error:
        return replace(record, failure=str(error)), job.outputs
    except InputError as error:
        return error


def _saved(tracking: Tracking, clip: Clip, outputs: Outputs) -> Iterator[Prediction]:
    """Save each frame's regions, and give them as their files would."""
    outputs.boxes(clip.targets[0].name).parent.mkdir(parents=True)
    with ExitStack() as stack:
        box_files = [stack.enter_context(outputs.boxes(target.name).open("w")) for target in clip.targets]
        for step in tracking:
            _save_masks(step, outputs.masks(clip.name) / f"{clip.frames.names[step.index]}.png")
            for file, region in zip(box_files, step.regions, strict=True):
                file.write(box_line(region.box))
            yield Prediction(step.index, [Region(as_saved(region.box), region.mask) for region in step.regions])


def _save_masks(step: Step, path: Path) -> None:
    if (mask := step.regions[0].mask) is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_mask(path, mask) if step.labels is None else write_labels(path, step.labels)


def crashed(job: Job, crash: Crash) -> tuple[Record, Outputs]:
    """The record of a job whose process died, from what its watchdog left."""
    step, _, trace = (job.log.read_text(errors="replace") if job.log.exists() else "").partition("\n")
    timed_out = trace.startswith("Timeout")
    cause = f"took longer than the time limit of {job.time_limit:g} s (--timeout)" if timed_out else str(crash)
    own_frames = trace.rpartition("(most recent call first):\n")[2].partition(f'  File "{guard.__file__}"')[0]
    where = f"\nStack, innermost call first:\n{own_frames.rstrip()}" if own_frames else ""
    failure = f"{failure_heading(job.spec, job.clip.name, int(step or 0))}: it {cause}.{where}"
    return replace(job.record, failure=failure), job.outputs
