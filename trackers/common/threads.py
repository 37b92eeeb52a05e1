"""Keeping small linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)  # found on first use, when numpy and scipy are loaded


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For a block or a decorated function. On matrices of a few hundred rows, a second thread doubles the time."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield
