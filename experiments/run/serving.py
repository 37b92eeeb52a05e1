"""The life of a worker process: take a job, do it, and send back the outcome."""

import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

import cv2

from figtrack.core.memory import keep_freed_blocks
from figtrack.experiments.run.workers import end_group
from figtrack.experiments.shipping import packed


def use_threads(count: int) -> None:
    """Limit OpenCV's threads. Its environment variable does nothing on macOS and Windows, and there 0 means one."""
    cv2.setNumThreads(count if count > 1 else 0)


def serve() -> None:
    """Work until the parent closes the pipe, or dies."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a tracker prints must not mix with results
    sys.stdout = sys.stderr
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within a second
    use_threads(int(os.environ["OMP_NUM_THREADS"]))
    keep_freed_blocks()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=[requests, inbox], daemon=True).start()
    while True:
        message = inbox.get()
        try:
            work, job = pickle.loads(message)
            reply = packed((None, work(job)))
        except Exception as error:
            error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
            reply = packed((error, None))
        replies.write(reply)
        replies.flush()


def _receive(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """This is a thread of its own, so that it notices the parent's death in the middle of a job."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    end_group(os.getpid())
