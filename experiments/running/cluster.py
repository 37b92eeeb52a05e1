"""The same jobs on a Dask cluster whose nodes share a file system. Needs the extra `cluster`."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Self

from figtrack.core.errors import InputError
from figtrack.experiments.running.workers import Crash, Job, Outcome, Workers

CONNECT_SECONDS = 10


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address

    def __enter__(self) -> Self:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "--scheduler needs the extra 'cluster'. In figtrack's folder, run: pip install '.[cluster]'"
            ) from error
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self._address}: {error}. Check the address.") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def run(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome | Crash]]:
        """Each job with its outcome, as they finish. Dask repeats a job whose worker is lost."""
        from distributed import KilledWorker, as_completed

        # A partial, because Dask would look inside a dataclass argument and rebuild it.
        pending = {self._client.submit(partial(_isolated, work, job), pure=False): job for job in jobs}
        for future in as_completed(list(pending), loop=self._client.loop):
            lost = isinstance(future.exception(), KilledWorker)
            yield pending.pop(future), Crash(None) if lost else future.result()


def _isolated(work: Callable[[Job], Outcome], job: Job) -> Outcome | Crash:
    """In a process of its own, so that a tracker's crash costs the cluster no worker."""
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may not have children
    with Workers(1) as workers:
        [(_, outcome)] = workers.run(work, [job])
    return outcome
