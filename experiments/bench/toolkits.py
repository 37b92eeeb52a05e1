"""figtrack beside the toolkits that it replaces. Each of those is in an environment of its own."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from figtrack.core.errors import TrackerError
from figtrack.core.files import write_text
from figtrack.core.region import Region
from figtrack.core.votfile import vot_line
from figtrack.datasets.demo import SCENES
from figtrack.experiments.bench import matcher
from figtrack.experiments.bench.processes import FIGTRACK, JOBS, best_of, row, table, timed
from figtrack.experiments.protocols import anchor_directions
from figtrack.trackers.registry import missing_extras

VOT_LENGTH, VOT_SIZE = 300, (640, 480)  # about the mean of VOT's sequences
VOT_STACK = """title: multi-start
experiments: {baseline: {type: multistart, analyses: [
  {type: multistart_average_ar}, {type: multistart_eao_score, low: 115, high: 755}]}}
"""
VOT_TOOLKIT = """import sys, vot.utilities.cli as cli
cli.check_updates = lambda: (False, None)
sys.argv[0] = "vot"
cli.main()"""
PLUGIN = """from figtrack import Box, Region, Tracker
from matcher import Matcher

class Plugin(Tracker):
    output = "box"

    def start(self, frame, target):
        self.matcher = Matcher(frame, target.box)
        return target

    def update(self, frame):
        self.matcher.update(frame)
        return Region(Box(*self.matcher.box))
"""

LASOT_FRAMES = 685_000
LASOT_NAMES = """import json, pathlib, got10k.datasets as d
print(json.dumps(json.loads(pathlib.Path(d.__file__).with_name("lasot.json").read_text())["test"]))"""
GOT10K_TOOLKIT = """import matplotlib
matplotlib.use("Agg")
from got10k.datasets import LaSOT
from got10k.experiments import ExperimentOTB
names = open("lasot/testing_set.txt").read().split()
homes = [f"lasot/{name.rpartition('-')[0]}/{name}" for name in names]
data = LaSOT.__new__(LaSOT)  # its release has a constructor that raises, and no experiment for LaSOT
vars(data).update(seq_names=names, seq_dirs=[f"{home}/img" for home in homes], return_meta=False)
data.anno_files = [f"{home}/groundtruth.txt" for home in homes]
scorer = ExperimentOTB.__new__(ExperimentOTB)
vars(scorer).update(dataset=data, result_dir=".", report_dir="reports", nbins_iou=21, nbins_ce=51)
scorer.report(["theirs"])"""


def multi_start(vot_python: Path) -> str:
    """Both run one tracker from every anchor of a synthetic workspace, and analyse the runs."""
    python = vot_python.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        frames = _vot_workspace(Path(scratch), python)
        theirs = min(_vot_toolkit_seconds(python, Path(scratch)) for _ in range(2))  # its first run also compiles
        [analysis] = Path(scratch, "analysis").rglob("*.json")
        their_eao = json.loads(analysis.read_bytes())["results"]["baseline"]["results"][1][0][0]
        rows = []
        for how, name in {"as a plugin": "plugin.py:Plugin", "over TraX": "trackers.ini:matcher"}.items():
            if missing_extras(name):
                continue
            data = ["--dataset", "vot", "--root", "sequences", "--protocol", "multi-start", "--out", f"ours/{how}"]
            ours = timed(
                [*FIGTRACK, "eval", *data, "--trackers", name, "--jobs", JOBS, "--json", "--no-report"], scratch
            )
            if abs(json.loads(ours.printed)["results"][0]["summary"]["eao"] - their_eao) > 1e-6:
                raise TrackerError(f"The two toolkits disagree on EAO, with the tracker {how}.")
            rows.append(row(f"eval, {how}, {JOBS} jobs", ours.seconds, "vot-toolkit", theirs, faster=True))
    return table(f"Multi-start runs and their analysis, on synthetic clips: {frames} frames in all", rows)


def _vot_toolkit_seconds(python: Path, workspace: Path) -> float:
    for made in ("results", "analysis", "cache"):
        shutil.rmtree(workspace / made, ignore_errors=True)
    commands = ["evaluate"], ["analysis", "--format", "json"]
    return sum(timed([python, "-c", VOT_TOOLKIT, *words, "matcher"], str(workspace)).seconds for words in commands)


def _vot_workspace(folder: Path, python: Path) -> int:
    """Lay out a workspace that both toolkits read. Returns the number of frames in all its runs."""
    anchors = anchor_directions(np.arange(VOT_LENGTH), VOT_LENGTH)
    for name, scene in SCENES.items():
        home, truth = folder / "sequences" / name, []
        (home / "color").mkdir(parents=True)
        for number, (frame, mask) in enumerate(replace(scene, length=VOT_LENGTH, size=VOT_SIZE, post=False), start=1):
            Image.fromarray(frame).save(home / "color" / f"{number:08d}.jpg", quality=90)
            truth.append(vot_line(Region.from_mask(mask)))
        write_text(home / "groundtruth.txt", "".join(truth))
        write_text(home / "sequence", f"channels.color=color/%08d.jpg\nformat=default\nfps=30\nname={name}\n")
        write_text(home / "anchor.value", "".join(f"{anchors.get(frame, 0)}\n" for frame in range(VOT_LENGTH)))
    shutil.copyfile(matcher.__file__, folder / "matcher.py")
    texts = {
        "sequences/list.txt": "\n".join(SCENES) + "\n",
        "stack.yaml": VOT_STACK,
        "config.yaml": "registry: [./trackers.ini]\nstack: ./stack.yaml\n",
        "trackers.ini": f"[matcher]\nprotocol = traxpython\ncommand = matcher\npaths = .\npython = {python}\n",
        "plugin.py": PLUGIN,
    }
    for name, text in texts.items():
        write_text(folder / name, text)
    return len(SCENES) * sum(VOT_LENGTH - anchor if way > 0 else anchor + 1 for anchor, way in anchors.items())


def long_boxes(got10k_python: Path) -> str:
    """Both score the same synthetic boxes, as many as LaSOT's test split has. The images are stand-ins."""
    python = got10k_python.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        names = json.loads(timed([python, "-c", LASOT_NAMES], scratch).printed)
        _lasot_tree(Path(scratch), names)
        ours = [*FIGTRACK, "score", "--dataset", "lasot", "--root", "lasot", "--predictions", "theirs", "--jobs", JOBS]
        our_time, their_time = best_of(2, [ours, [python, "-c", GOT10K_TOOLKIT]], scratch)
        megabytes = timed(ours, scratch, watch_memory=True).megabytes
    heading = f"Scoring {LASOT_FRAMES:,} synthetic boxes in {len(names)} sequences; figtrack holds {megabytes:.0f} MB"
    return table(heading, [row(f"score, {JOBS} jobs", our_time, "got10k toolkit", their_time, faster=True)])


def _lasot_tree(folder: Path, names: list[str]) -> None:
    random, length = np.random.default_rng(0), -(-LASOT_FRAMES // len(names))
    write_text(folder / "lasot" / "testing_set.txt", "\n".join(names))
    (folder / "theirs").mkdir()
    for name in names:
        home = folder / "lasot" / name.rpartition("-")[0] / name
        (home / "img").mkdir(parents=True)
        Image.new("RGB", (1280, 720)).save(first := home / "img" / "00000001.jpg")
        for number in range(2, length + 1):
            (home / "img" / f"{number:08d}.jpg").hardlink_to(first)
        truth = np.abs(random.normal(0, 2, (length, 4)).cumsum(axis=0) + np.array([600, 300, 150, 120])).round() + 1
        np.savetxt(home / "groundtruth.txt", truth, "%d", ",")
        np.savetxt(folder / "theirs" / f"{name}.txt", truth + random.normal(0, 12, truth.shape), "%.3f", ",")
        for flags in ("full_occlusion.txt", "out_of_view.txt"):
            write_text(home / flags, ",".join("0" * length))
