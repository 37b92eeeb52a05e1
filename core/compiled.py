"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and cache on disk.

    numba's cache notices edits to a function's own file only, so compiled functions never call across files.
    """
    reorderable = {"reassoc", "contract", "arcp", "nsz"}  # lets sums vectorise, and still honours infinity
    return cast(Function, numba.njit(cache=True, fastmath=reorderable, error_model="numpy")(function))
