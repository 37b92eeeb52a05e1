"""The hardware that a time was measured on."""

import platform
import re
from functools import cache
from pathlib import Path


@cache
def processor() -> str:
    listing = Path("/proc/cpuinfo")  # `platform` does not name the model on Linux
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return f"{model[1] if model else platform.processor()} ({platform.machine()})".strip()
