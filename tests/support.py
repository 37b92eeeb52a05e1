"""Helpers that the tests share."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
from PIL import Image

CHECKOUT = Path(__file__).parent.parent
SHAPE = (48, 64)
COMMAND = [sys.executable, "-m", "figtrack"]


def square(x, y=10, side=16, shape=SHAPE):
    mask = np.zeros(shape, bool)
    mask[y : y + side, x : x + side] = True
    return mask


def save(path, pixels, mode=None, **options):
    """Save an image; booleans become 0 and 255."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(pixels.astype(np.uint8) * np.uint8(255) if pixels.dtype == bool else pixels)
    (image.convert(mode) if mode else image).save(path, **options)
    return path


def save_palette(path, labels):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0] + [224, 224, 192] * 253)
    image.save(path)
    return path


def picture(mask):
    return np.where(mask[..., None], (220, 40, 30), (30, 120, 60)).astype(np.uint8)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
    return path


def moving_square(frames, masks, length=5, start=4, suffix=".png"):
    """A square that moves right by 2 pixels a frame."""
    for index in range(length):
        save(frames / f"{index:05d}{suffix}", picture(square(start + 2 * index)))
        save(masks / f"{index:05d}.png", square(start + 2 * index))


def davis_tree(root, names=("bear", "dog"), length=5, suffix=".jpg"):
    for name in names:
        moving_square(root / "JPEGImages/480p" / name, root / "Annotations/480p" / name, length, suffix=suffix)
    return root


def own_clips(root):
    """Sequences a, b and c, which a tracker can tell apart by where the target starts: x = 4, 8 and 12."""
    for name, start in {"a": 4, "b": 8, "c": 12}.items():
        moving_square(root / name / "frames", root / name / "masks", start=start)
    return root


def figtrack(*words, status=0, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=280, env=os.environ | environment
    )
    assert done.returncode == status, done.stderr
    if status == 2:
        assert "Traceback" not in done.stderr
    return done


def results(done):
    return {entry["tracker"]: entry for entry in json.loads(done.stdout)["results"]}


def without_speed(entry):
    return {name: scores | {"fps": None} for name, scores in entry["targets"].items()}


def contents(folder, pattern="*"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def plugin(path, in_update="pass", at_top=""):
    """A tracker that follows the red square. `in_update` runs first, and can read `self.start_x` and `self.index`."""
    source = f"""\
import os, signal, sys, time
from pathlib import Path
import numpy as np
from figtrack import Box, Region, Tracker
{at_top}

class Mine(Tracker):
    def start(self, frame, target):
        self.start_x, self.index = target.box.x, 0
        return target

    def update(self, frame):
        self.index += 1
{textwrap.indent(textwrap.dedent(in_update), " " * 8)}
        return Region.from_mask(frame[..., 0] > 128)
"""
    return f"{write(path, source)}:Mine"
