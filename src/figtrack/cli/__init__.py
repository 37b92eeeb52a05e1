"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import os
import sys

from figtrack.core.errors import InputError, TrackerError


def main() -> None:
    from figtrack.cli.app import app

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on matrices this small, more threads only spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name must not fail on a narrow code page
    try:
        app(prog_name="figtrack")
    except TrackerError as error:
        sys.exit(str(error))
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
