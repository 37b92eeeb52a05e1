"""Worker processes that may crash or hang without harm to the rest."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from typing import Any, Self, TypeVar

from pebble import ProcessExpired, ProcessPool

from figtrack.core.memory import keep_freed_blocks

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

QUIET_EXIT = 256  # stands for status 0
THREAD_SETTINGS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
)


def all_cores() -> int:
    """The cores that this process may use, which a batch system may have limited."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Crash:
    """A worker's death. Its text completes "the tracker …"."""

    exit_code: int | None

    def __str__(self) -> str:
        if self.exit_code is None:
            return "lost its worker process"
        if self.exit_code < 0:
            hint = ", perhaps for want of memory" if self.exit_code == -9 else ""
            return f"was ended by {signal.Signals(-self.exit_code).name}{hint}"
        return f"ended its process with status {self.exit_code % QUIET_EXIT}"


class _Process(SpawnProcess):
    """A worker, which leads a process group so that whatever a tracker starts ends with it."""

    def is_alive(self) -> bool:
        alive = super().is_alive()
        if not alive and self.pid and not getattr(self, "_swept", False):
            self._swept = True
            _end_group(self.pid)
        return alive

    @property
    def exitcode(self) -> int | None:
        """Pebble takes status 0 for a planned exit, and would wait for that worker's job for ever."""
        code = super().exitcode
        return QUIET_EXIT if code == 0 else code


def _end_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


class _Spawn(SpawnContext):
    Process = _Process


class Workers:
    """Processes are always spawned, and have one thread each, so results do not depend on platform or count."""

    def __init__(self, count: int, threads: int = 1) -> None:
        self._count, self._threads = count, threads

    def __enter__(self) -> Self:
        self._saved = {name: os.environ.get(name) for name in THREAD_SETTINGS}
        os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(self._threads)))
        spawn: Any = _Spawn()
        self._pool = ProcessPool(self._count, initializer=_settle_in, context=spawn)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()
        for name, value in self._saved.items():
            os.environ.pop(name) if value is None else os.environ.update({name: value})

    def run(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome | Crash]]:
        """Each job with its outcome, as they finish."""
        pending: dict[Future[Outcome], Job] = {self._pool.schedule(work, [job]): job for job in jobs}
        while pending:
            done = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
            for future in done:
                error = future.exception()
                crash = Crash(error.exitcode) if isinstance(error, ProcessExpired) else None
                yield pending.pop(future), crash or future.result()
            if not (done or self._pool.active):  # a worker that dies between jobs breaks the pool
                yield from ((job, Crash(None)) for job in pending.values())
                return


def _settle_in() -> None:
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    multiprocessing.current_process().daemon = False  # or a tracker could not start processes
    os.dup2(2, 1)  # what a tracker prints must not mix with results
    sys.stdout = sys.stderr
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within a second
    keep_freed_blocks()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    _end_group(os.getpid())
    os._exit(1)


@contextmanager
def watchdog(log: Path | None, time_limit: float) -> Iterator[Callable[[int], None]]:
    """End this process if a step takes too long, and leave the step and the traceback in `log` if it dies.

    Call what this yields before each step. The timer runs outside Python, so it also ends a hang in C code.
    """
    with ExitStack() as stack:
        file = stack.enter_context(log.open("wb", buffering=0)) if log else None
        descriptor = file.fileno() if file else 2

        def begin(step: int) -> None:
            if file:
                file.seek(0)
                file.write(b"%-9d\n" % step)
            faulthandler.dump_traceback_later(time_limit, exit=True, file=descriptor)

        faulthandler.enable(descriptor, all_threads=False)
        stack.callback(faulthandler.disable)
        stack.callback(faulthandler.cancel_dump_traceback_later)
        begin(0)
        yield begin
