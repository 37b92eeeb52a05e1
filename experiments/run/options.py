"""How and where jobs are run."""

from dataclasses import dataclass
from pathlib import Path

from figtrack.core.defaults import RUNS, TIME_LIMIT
from figtrack.core.errors import InputError
from figtrack.experiments.run.machine import all_cores, gpus
from figtrack.experiments.run.workers import Pool, Workers


@dataclass(frozen=True)
class Options:
    out: Path = RUNS
    jobs: int | None = None  # None for one worker for each core or GPU, and 0 for none
    fresh: bool = False
    timeout: float = TIME_LIMIT  # seconds for one frame
    scheduler: str | None = None
    pictures: bool = False  # keep those that trackers attach to frames

    def __post_init__(self) -> None:
        if (self.jobs or 0) < 0 or not self.timeout > 0:
            raise InputError(f"jobs is {self.jobs} and timeout is {self.timeout}. Neither can be negative.")
        if self.jobs == 0 and self.scheduler:
            raise InputError("--jobs 0 runs in this process, and --scheduler on a cluster. Give only one.")

    @property
    def time_limit(self) -> float | None:
        """The limit for one frame. In the calling process there is none, since a debugger may stop there."""
        return None if self.jobs == 0 else self.timeout

    def local_pool(self, jobs_to_do: int, uses_gpu: bool = False) -> Pool:
        """Make a pool on this machine, with no more workers than there are jobs."""
        if self.jobs == 0:
            from figtrack.experiments.run.inprocess import InProcess

            return InProcess()
        devices = gpus() if uses_gpu else []
        return Workers(min(self.jobs or len(devices) or all_cores(), jobs_to_do), gpus=devices)

    def pool(self, jobs_to_do: int, uses_gpu: bool = False) -> Pool:
        """Make a pool for tracking: on the cluster if there is one."""
        if self.scheduler:
            from figtrack.experiments.run.cluster import Cluster

            return Cluster(self.scheduler)
        return self.local_pool(jobs_to_do, uses_gpu)
