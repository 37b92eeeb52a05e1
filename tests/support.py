"""Helpers that the tests share."""

import itertools
import json
import os
import shutil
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


def clip_of(home, masks, save_mask=save):
    """A sequence whose frames show these label maps or masks in red."""
    for index, mask in enumerate(masks):
        save(home / f"frames/{index:05d}.png", picture(mask > 0))
        save_mask(home / f"masks/{index:05d}.png", mask)
    return home.parent


def video_of(path, frames, codec="ffv1", rate=25, sound_seconds=0, **container):
    """Encode RGB frames, perhaps with a silent sound track."""
    import av

    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", **container) as file:
        stream = file.add_stream(codec, rate)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = {"ffv1": "bgr0", "mjpeg": "yuvj420p"}.get(codec, "yuv420p")
        sound = file.add_stream("libopus", 48000, layout="mono") if sound_seconds else None
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000 * sound_seconds), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 48000, 0
            file.mux([*sound.encode(silence), *sound.encode()])
    return path


def scoreboard(targets, rules=None):
    """The scores of targets, each a list of predicted regions (None where they lack one) and a list of true ones."""
    from figtrack.core.rules import Rules
    from figtrack.core.video import ImageFrames
    from figtrack.datasets.model import Clip
    from figtrack.experiments.protocols import one_pass
    from figtrack.experiments.score.measuring import Examination, Prediction
    from figtrack.experiments.score.table import Scoreboard
    from figtrack.experiments.store.queries import Run
    from figtrack.experiments.store.schema import Identity, Manifest, Record, Scope
    from figtrack.metrics.scores import measures_for

    rules, records = rules or Rules(), []
    for name, (predicted, truth) in zip(map(str, itertools.count()), targets, strict=False):
        masks = {
            i: save(Path(f"truth/{name}/{i}.png"), one.mask) for i, one in enumerate(truth) if one.mask is not None
        }
        boxes = {i: one.box for i, one in enumerate(truth) if one.mask is None}
        clip = Clip(name, name, ImageFrames([Path("absent.png")] * len(truth), SHAPE), masks, boxes)
        predictions = (Prediction(i, {1: region}) for i, region in enumerate(predicted) if region)
        table = Examination(clip, one_pass(clip)[0], rules, measures_for(rules)).table(predictions)
        records.append(Record(name, name, [name], {name: []}, len(truth), "", table=table))
    return Scoreboard(Run(None, Manifest(Identity("", "", ""), "box", Scope("", "", "", "", [], 0, 0, rules)), records))


def followed(make, frames, target):
    """One target's regions through some frames, by the loop that every command uses."""
    from figtrack.experiments.episodes import Episode, Prompt
    from figtrack.experiments.run.loop import follow

    episode = Episode("", range(len(frames)), (Prompt(0, 1, target),))
    return [step.regions[1] for step in follow(make, frames, episode, failure="It failed")]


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


def compile_latex(body):
    """The text of a document that holds this LaTeX."""
    import pytest

    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex and pdftotext are not on PATH")
    packages = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    Path("paper.tex").write_text(rf"{packages}\begin{{document}}{body}\end{{document}}", encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], text=True)


def alive(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[:1] not in "Z"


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
