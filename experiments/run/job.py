"""A worker's job: track an episode into a draft folder, and score it on the way."""

import bdb
import hashlib
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from figtrack.core.arrays import Frame
from figtrack.core.boxfile import as_saved, box_line
from figtrack.core.files import in_folder
from figtrack.core.masks.writing import write_labels, write_mask
from figtrack.core.region import Region
from figtrack.datasets.model import Init
from figtrack.experiments.episodes import Episode, region_digest
from figtrack.experiments.run.cases import Case
from figtrack.experiments.run.identity import identity_here, observer_of
from figtrack.experiments.run.loop import Step, follow
from figtrack.experiments.run.machine import processor
from figtrack.experiments.run.rereading import Kept, KeptMasks, kept_of
from figtrack.experiments.run.watchdog import watchdog
from figtrack.experiments.score.measuring import Examination, Prediction
from figtrack.experiments.spec import TrackerSpec
from figtrack.experiments.store.folders import Outputs
from figtrack.experiments.store.schema import Identity, Record
from figtrack.trackers.pictures import Attached, collecting, painted

WARM_UP = 2  # frames that are run once in a worker, untimed, to load models and compile
OPENING = 8  # frames that are run again before a plugin's results are reused

_warmed: dict[str, Identity] = {}  # each tracker that this worker has loaded, by label


@dataclass(frozen=True)
class Job:
    """One tracker on one episode."""

    spec: TrackerSpec
    case: Case
    init: Init
    time_limit: float | None  # None in the user's own process
    draft: Path | None = None
    attached: list[Attached] | None = None  # collects each frame's pictures, if they are to be kept
    shares_clip: bool = False  # with other jobs for the same workers, which then decode it only once

    @property
    def log(self) -> Path | None:
        return self.draft and self.draft.with_suffix(".log")

    @property
    def lane(self) -> object:
        """Equal for the jobs that share a clip."""
        return self.case.clip.name if self.shares_clip else object()

    @property
    def failure(self) -> str:
        """How the message of its failure begins."""
        episode = self.case.episode.name
        return f"{self.spec.label} failed on {self.case.clip.name}" + (f" ({episode})" if episode else "")

    @contextmanager
    def running(self) -> Iterator[Callable[[Episode], Iterator[Step]]]:
        """Watch over the job. Yields a function that runs the tracker over an episode of its clip."""
        clip, observer = self.case.clip, observer_of(self.spec)
        with watchdog(self.log, self.time_limit) as before_step:

            @contextmanager
            def around(index: int) -> Iterator[None]:
                before_step(index)
                listening = observer.listening() if observer else nullcontext()
                with listening, nullcontext() if self.attached is None else collecting(self.attached):
                    yield

            def steps(episode: Episode) -> Iterator[Step]:
                if observer:
                    observer.begin_episode()
                return follow(
                    self.spec.make,
                    self._frames(episode),
                    episode.with_truth(clip, self.init),
                    failure=self.failure,
                    one_map=bool(clip.objects),
                    around=around,
                    passed_on=() if self.time_limit else (KeyboardInterrupt, bdb.BdbQuit),
                )

            yield steps

    def _frames(self, episode: Episode) -> Iterator[Frame]:
        frames = self.case.clip.frames
        return self._kept.frames(frames, episode.frames) if self.shares_clip else frames.read(episode.frames)

    @property
    def examination(self) -> Examination:
        """The case's examination, which reads the masks that are kept if the clip is shared."""
        examination, clip = self.case.examination, self.case.clip
        if not (self.shares_clip and clip.masks):
            return examination
        return replace(examination, clip=replace(clip, reader=KeptMasks(self._kept, clip.mask_reader)))

    @property
    def _kept(self) -> Kept:
        record = self.case.record
        return kept_of((record.root, record.clip, record.frames_data, record.truth_data))

    def warm_up(self, steps: Callable[[Episode], Iterator[Step]]) -> Identity:
        """Load the tracker and run it a little, unless this worker has. Returns the identity of what was loaded."""
        if self.spec.label not in _warmed:
            identity = identity_here(self.spec, in_worker=self.time_limit is not None)
            deque(steps(self.case.episode.opening(WARM_UP)), maxlen=0)
            _warmed[self.spec.label] = identity
        return _warmed[self.spec.label]


def cool_down() -> None:
    """Forget the loaded trackers and frames. Unlike a worker, the user's own process outlives a command."""
    kept_of.cache_clear()
    _warmed.clear()


def track(job: Job) -> tuple[Record, Outputs]:
    """Return the finished record with its files. Raises `TrackerError`, or `InputError` for bad data."""
    assert job.draft is not None
    case, observer = job.case, observer_of(job.spec)
    # A cluster may run a job again while its first attempt lingers, so each has a folder of its own.
    job.draft.mkdir(parents=True, exist_ok=True)
    outputs, trace = Outputs(Path(tempfile.mkdtemp(dir=job.draft))), _Trace(digesting=observer is not None)
    episode = case.episode.with_truth(case.clip, job.init)
    with job.running() as steps:
        identity = job.warm_up(steps)
        pictures: dict[str, None] = {}
        taken = _with_pictures_saved(trace.of(steps(episode)), job, outputs, pictures)
        table = job.examination.table(_saved(taken, case, outputs))
    record = replace(
        case.record,
        tracker=identity.key,
        version=identity.version,
        inputs=identity.inputs | (observer.inputs() if observer else {}),
        prompts=episode.digest(),
        outputs=outputs.digest(case.record),
        # What another program reads cannot be seen, so such a plugin is held to a whole episode.
        opening=trace.opening(len(episode.frames) if observer.ran_programs else OPENING) if observer else None,
        pictures=None if job.attached is None else list(pictures),
        reusable=observer is None or job.time_limit is not None,  # the user's process may hold older code
        processor=processor(),
        seconds=trace.seconds,
        table=table,
    )
    return record, outputs


def measure(job: Job) -> Record:
    """Track an episode only to score it, and save nothing."""
    with job.running() as steps:
        table = job.examination.table(Prediction(step.index, step.regions) for step in steps(job.case.episode))
    return replace(job.case.record, table=table)


def repeats(job: Job) -> bool:
    """Say whether a plugin still gives the regions that the opening of the job's record was made of."""
    assert job.case.record.opening is not None
    length, trace = job.case.record.opening[0], _Trace(digesting=True)
    with job.running() as steps:
        deque(trace.of(steps(job.case.episode.opening(length))), maxlen=0)
    return trace.opening(length) == job.case.record.opening


class _Trace:
    """Keeps the time that a tracker has taken, and a digest of its regions up to each frame."""

    def __init__(self, digesting: bool) -> None:
        self._digesting, self.seconds = digesting, 0.0
        self._digests: list[str] = []

    def of(self, steps: Iterable[Step]) -> Iterator[Step]:
        total = hashlib.sha256()
        for step in steps:
            self.seconds = step.seconds
            if self._digesting and step.regions:
                total.update("".join(map(region_digest, step.regions.values())).encode())
                self._digests.append(total.hexdigest()[:16])
            yield step

    def opening(self, length: int) -> tuple[int, str]:
        digests = self._digests[:length]
        return len(digests), digests[-1]


def _saved(steps: Iterable[Step], case: Case, outputs: Outputs) -> Iterator[Prediction]:
    """Save each frame's regions, and yield them as their files would give them."""
    clip = case.clip
    lines: dict[int, list[str]] = {target: [] for target in case.episode.starts}

    def mask_file(folder: str, step: Step) -> Path:
        return in_folder(outputs.masks(folder) / f"{clip.frames.names[step.index]}.png")

    for step in steps:
        if step.labels is not None:
            write_labels(mask_file(clip.name, step), step.labels)
        for target, rows in lines.items():
            region = step.regions.get(target, Region.empty())
            rows.append(box_line(region.box))
            if step.labels is None and region.mask is not None:
                write_mask(mask_file(clip.names[target], step), region.mask)
        yield Prediction(step.index, {key: Region(as_saved(one.box), one.mask) for key, one in step.regions.items()})
    for target, rows in lines.items():
        in_folder(outputs.boxes(clip.names[target])).write_text("".join(rows), newline="")


def _with_pictures_saved(steps: Iterable[Step], job: Job, outputs: Outputs, names: dict[str, None]) -> Iterator[Step]:
    """Save what the tracker attaches to each frame, and add the pictures' names to `names`."""
    attached, clip = [] if job.attached is None else job.attached, job.case.clip
    attached.clear()  # of the warm-up
    for step in steps:
        for name, picture in painted(step.frame, attached).items():
            path = outputs.pictures(clip.name, name) / f"{clip.frames.names[step.index]}.jpg"
            Image.fromarray(picture).save(in_folder(path), quality=90)
            names[name] = None
        attached.clear()
        yield step
