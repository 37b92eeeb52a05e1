"""A tracker's section in the `trackers.ini` of a VOT workspace."""

import configparser
import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.files import read_text

PROTOCOLS = ("trax", "traxpython", "traxmatlab", "traxoctave")
USUAL_TIMEOUT = 30.0  # seconds


@dataclass(frozen=True)
class Entry:
    """How to start a tracker."""

    command: list[str]
    paths: list[Path]  # where its code is
    environment: Mapping[str, str]  # beyond our own
    arguments: Mapping[str, str]  # that it is sent with its first frame
    timeout: float
    restart: bool  # whether each run needs a new process

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """Read a section as VOT's toolkit does. Raises `InputError` for what it would refuse, or we cannot run."""
        if not path.is_file():
            raise InputError(f"{path} does not exist. Check the path of the trackers' file.")
        sections = configparser.ConfigParser(interpolation=None)
        try:
            sections.read_string(read_text(path), str(path))
            if name not in sections.sections():
                raise unknown_name("tracker", name, sections.sections())
            section, folder = sections[name], path.resolve().parent
            if section.getboolean("socket", False):
                raise InputError("It asks for a socket, but only pipes are supported.")
            listed = [entry.strip() for entry in section.get("paths", "").split(os.pathsep)]
            paths = [(folder / Path(entry).expanduser()).resolve() for entry in listed]
            environment = {
                key[4:].upper(): os.path.expandvars(text) for key, text in section.items() if key[:4] == "env_"
            }
            if section.get("protocol") == "traxpython":
                environment |= {"PYTHONPATH": os.pathsep.join(map(str, paths[::-1])), "PYTHONUNBUFFERED": "1"}
            return cls(
                _command(section, paths, folder),
                paths if section.get("protocol") != "trax" else [],
                environment,
                {key[4:]: text for key, text in section.items() if key.startswith("arg_")},
                section.getfloat("timeout", USUAL_TIMEOUT),
                section.getboolean("restart", False),
            )
        except (configparser.Error, ValueError) as error:
            raise InputError(f"{path}, [{name}]: {' '.join(str(error).split())}") from None


def _command(section: Mapping[str, str], paths: list[Path], folder: Path) -> list[str]:
    protocol, command = section.get("protocol", ""), section.get("command", "")
    if protocol not in PROTOCOLS:
        raise unknown_name("protocol", protocol, PROTOCOLS)
    if not command:
        raise InputError("It has no `command`.")
    if protocol == "trax":
        return [_anchored(word, folder) for word in shlex.split(command, posix=os.name != "nt")]
    if protocol == "traxpython":
        python = _anchored(section.get("python", sys.executable), folder)
        return [python, "-m" if re.fullmatch(r"[\w.]+", command) else "-c", command]
    quoted = (str(path).replace("'", "''") for path in paths)
    script = (
        "".join(f"addpath('{path}'); " for path in quoted) + f"try; {command}; catch e; disp(e.message); end; quit;"
    )
    if protocol == "traxmatlab":
        return [section.get("matlab", "matlab"), "-nodesktop", "-nosplash", "-r", script]
    return ["octave", "--no-gui", "--no-window-system", "--silent", "--eval", script]


def _anchored(word: str, folder: Path) -> str:
    """Take a file's relative path from the folder of `trackers.ini`, since the tracker runs in an empty one."""
    return str(folder / word) if os.path.isfile(folder / word) else word  # noqa: PTH113
