"""The two kinds of failure that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file or value, the cause and the remedy."""


class TrackerError(RuntimeError):
    """A tracker raised, or broke the interface's contract."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest right one."""
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(by_lower_case.values())}." if by_lower_case else " There are none."
    return InputError(f"Unknown {kind} {name!r}.{hint}{'' if hint and len(by_lower_case) > 12 else choices}")


def raise_all(problems: list[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    problems = list(dict.fromkeys(problems))
    if len(problems) > 1:
        raise InputError("\n  ".join([f"{len(problems)} problems:", *problems]))
    if problems:
        raise InputError(problems[0])
