"""The hardware that trackers run on."""

import os
import platform
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from figtrack.experiments.run.workers import GPU_SETTING


@cache
def processor() -> str:
    listing = Path("/proc/cpuinfo")  # `platform` does not name the model on Linux
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return f"{model[1] if model else platform.processor()} ({platform.machine()})".strip()


def all_cores() -> int:
    """Count the cores that this process may use, which a batch system may have limited."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def gpus() -> list[str]:
    """List the NVIDIA GPUs that this process may use, as `CUDA_VISIBLE_DEVICES` names them."""
    if GPU_SETTING in os.environ:
        return [name for name in os.environ[GPU_SETTING].replace(" ", "").split(",") if name not in ("", "-1")]
    if (program := shutil.which("nvidia-smi")) is None:
        return []
    listing = subprocess.run([program, "-L"], capture_output=True, text=True, check=False).stdout
    return re.findall(r"^GPU (\d+):", listing, re.MULTILINE)
