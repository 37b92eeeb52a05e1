"""Trackers in a process of their own, over TraX."""

from pathlib import Path

import pytest

from figtrack import InputError, evaluate
from support import alive, clip_of, save_palette, square, write

pytestmark = pytest.mark.needs("trax")

TRACKER = """
import os, subprocess, time
import cv2, numpy as np, trax

FIRST = trax.Region.{takes}
with trax.Server([FIRST], [trax.Image.PATH], multiobject={several}) as server:
    with open({log!r}, "a") as log:
        print(os.getpid(), subprocess.Popen(["sleep", "200"], stdin=-3, stdout=-3).pid, file=log)
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        red = cv2.imread(request.image["color"].path())[..., 2] > 128
        if request.type == trax.TraxStatus.INITIALIZE:
            given, index = [region for region, _ in request.objects], 0
        index += 1
        left = int(red.any(axis=0).argmax())
        {fault}
        server.status({answer})
"""
FOLLOWS = "[(trax.Rectangle.create(left, 10, 16, 16), {})]"


def trax_tracker(fault="pass", answer=FOLLOWS, takes="RECTANGLE", several=False, more=""):
    log = str(Path("pids").absolute())
    write(Path("code/theirs.py"), TRACKER.format(fault=fault, answer=answer, takes=takes, several=several, log=log))
    write(Path("trackers.ini"), f"[theirs]\nprotocol = traxpython\ncommand = theirs\npaths = code\n{more}")
    return "trackers.ini:theirs"


def pids():
    return list(map(int, Path("pids").read_text().split()))


@pytest.mark.parametrize("jobs", [0, 1])
def test_it_runs_unchanged_and_leaves_no_process(jobs, clips):
    summary = evaluate(trax_tracker(), "folder", "clips", jobs=jobs).summary.loc["theirs"]
    assert (summary["box_overlap"], summary.isna()["j_mean"]) == (1, True)
    assert not any(map(alive, pids()))
    assert jobs == 0 or len(pids()) == 2  # a worker keeps it for all episodes


@pytest.mark.parametrize(
    ("fault", "sign"),
    [
        ("raise KeyError('lost it')", "KeyError: 'lost it'"),
        ("os.abort()", "status -6"),
        ("time.sleep(99)", "timeout of 3 s"),
    ],
)
def test_its_crash_or_hang_fails_one_episode(fault, sign, clips):
    results = evaluate(
        trax_tracker(f"if (left, index) == (14, 4): {fault}", more="timeout = 3"), "folder", "clips", jobs=1
    )
    [(target, message)] = results.failures["theirs"].items()
    assert (target, "theirs failed on b, frame 3" in message, sign in message) == ("b", True, True), message
    assert results.targets["box_overlap"].dropna().tolist() == [1, 1]
    assert not any(map(alive, pids()))


def test_results_beside_its_code_are_reused_until_the_code_changes(clips):
    tracker = trax_tracker()
    made = [evaluate(tracker, "folder", "clips", out="code/results").runs[0].records[0].made for _ in range(2)]
    assert made[0] == made[1]
    assert evaluate(trax_tracker("left += 8"), "folder", "clips", out="code/results").summary["box_overlap"].item() < 1


@pytest.mark.parametrize("several", [False, True])
def test_masks_of_several_objects(several, tmp_path):
    clip_of(tmp_path / "clips/a", [square(4) + 2 * square(30, 20, 9)] * 3, save_palette)
    tracker = trax_tracker(answer="[(region, {}) for region in given]", takes="MASK", several=several)
    assert evaluate(tracker, "folder", "clips", init="mask").targets["j_mean"].tolist() == [1, 1]
    assert len(pids()) == (2 if several else 4)


def test_an_edit_to_its_code_is_seen(clips):
    late = "if index > 4 and left == 20: left = 0"  # in the last frame of the last sequence
    assert evaluate(trax_tracker(), "folder", "clips").targets["box_overlap"].tolist() == [1, 1, 1]
    assert evaluate(trax_tracker(late), "folder", "clips").targets["box_overlap"].tolist() == [1, 1, 0.75]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[their]\n", "Did you mean 'their'"), ("[theirs]\nprotocol = trax", "no `command`"), ("theirs", "no section")],
)
def test_a_mistake_in_the_file(text, message, clips):
    write(Path("trackers.ini"), text)
    with pytest.raises(InputError, match=message):
        evaluate("trackers.ini:theirs", "folder", "clips")
