"""The two kinds of failure that users see, and the log that tells them of anything else."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("figtrack")
OUT_OF_MEMORY = "ran out of memory. Use fewer --jobs, or smaller frames."


class InputError(ValueError):
    """Raised for bad input. The message names the file or value, the cause and the remedy."""


class TrackerError(RuntimeError):
    """Raised when a tracker has raised, or has broken the interface's contract."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Make the error for a mistyped name, with the nearest right one."""
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(by_lower_case.values())}." if by_lower_case else " There are none."
    return InputError(f"Unknown {kind} {name!r}.{hint}{'' if hint and len(by_lower_case) > 12 else choices}")


def is_out_of_memory(error: BaseException) -> bool:
    """Say whether an error is a failed allocation, which OpenCV and PyTorch report with types of their own."""
    signs = ("Insufficient memory", "bad_alloc", "out of memory", "allocate memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def raise_all(problems: list[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    problems = list(dict.fromkeys(problems))
    if len(problems) > 1:
        raise InputError("\n  ".join([f"{len(problems)} problems:", *problems]))
    if problems:
        raise InputError(problems[0])
