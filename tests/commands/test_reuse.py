"""A stored sequence is reused only while nothing that made it has changed."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from figtrack import InputError, evaluate, load_results
from support import figtrack, moving_square, own_clips, picture, plugin, results, save, square, write

RUN = Path("results/runs/folder/box/Mine")
LOGGING = """
import lazy
if self.index == 9:  # beyond the opening that is run again before any reuse
    with open("calls", "a") as file:
        file.write(f"{self.start_x}\\n")
"""
IMPORTS = "sys.path.append(str(Path(__file__).parent / 'lib')); import helpers.near, shiny"


def install_shiny(version):
    home = Path("site-packages")
    shutil.rmtree(home, ignore_errors=True)
    write(home / "shiny.py", "")
    write(home / f"shiny-{version}.dist-info/METADATA", f"Name: shiny\nVersion: {version}\n")
    write(home / f"shiny-{version}.dist-info/RECORD", "shiny.py,,\n")


CHANGES = {
    "a comment and a docstring": (lambda: plugin(Path("mine.py"), LOGGING, IMPORTS + "  # edited\n'Words.'"), ""),
    "the tracker": (lambda: plugin(Path("mine.py"), LOGGING, IMPORTS + "; GAIN = 2"), "abc"),
    "a module that its helper imports": (lambda: write(Path("lib/helpers/far.py"), "GAIN = 2"), "abc"),
    "a module imported inside a method": (lambda: write(Path("lazy.py"), "GAIN = 2"), "abc"),
    "a library's version": (lambda: install_shiny(2), "abc"),
    "a frame": (lambda: save(Path("clips/b/frames/00002.png"), picture(square(30))), "b"),
    "the first true mask": (lambda: save(Path("clips/c/masks/00000.png"), square(12, side=17)), "c"),
    "a later true mask": (lambda: save(Path("clips/c/masks/00002.png"), square(30)), ""),
    "a stored mask": (lambda: (RUN / "masks/a/00002.png").unlink(), "a"),
    "a stored record": (lambda: write(RUN / "records/a.json", '{"format": 2, "cl'), "a"),
    "an unrelated file": (lambda: write(Path("notes.py"), "GAIN = 2"), ""),
}


@pytest.fixture
def tracked(clips, tmp_path):
    """Runs `eval`, and says which sequences the tracker saw to their end."""
    for name, start in {"a": 4, "b": 8, "c": 12}.items():
        moving_square(tmp_path / f"clips/{name}/frames", tmp_path / f"clips/{name}/masks", 10, start)
    write(tmp_path / "lib/helpers/near.py", "from . import far")
    write(tmp_path / "lib/helpers/far.py", "GAIN = 1")
    write(tmp_path / "lazy.py", "GAIN = 1")
    install_shiny(1)
    tracker = plugin(tmp_path / "mine.py", LOGGING, IMPORTS)

    def run(*more):
        write(tmp_path / "calls", "")
        figtrack(
            "eval",
            *clips,
            "--trackers",
            tracker,
            "--jobs",
            1,
            "--no-report",
            *more,
            PYTHONPATH=str(tmp_path / "site-packages"),
        )
        return "".join(sorted({"abc"[int(float(x)) // 4 - 1] for x in (tmp_path / "calls").read_text().split()}))

    assert run() == "abc"
    return run


def test_what_changed_is_run_again_and_nothing_else(tracked):
    for what, (change, expected) in CHANGES.items():
        change()
        assert tracked() == expected, what
    assert tracked("--fresh") == tracked("--init", "mask") == "abc"


def spoil_scores(run=RUN):
    """Make a record look as if other code had scored it, and wrongly."""
    table, record = np.load(run / "records/a.npy"), json.loads((run / "records/a.json").read_text())
    table["mask_iou"] = 0
    np.save(run / "records/a.npy", table)
    write(run / "records/a.json", json.dumps(record | {"scoring_code": "older"}))


def test_changed_scoring_code_scores_again_without_tracking(tracked):
    right = np.load(RUN / "records/a.npy")
    spoil_scores()
    assert tracked() == ""
    assert np.load(RUN / "records/a.npy").tobytes() == right.tobytes()


def test_stored_runs_are_compared_by_todays_code_and_truth_or_not_at_all(clips, tmp_path):
    figtrack("eval", *clips, "--trackers", f"{plugin(tmp_path / 'mine.py')},static", "--no-report")
    spoil_scores()
    save(tmp_path / "clips/b/masks/00002.png", square(40))
    assert load_results(jobs=0).targets["mask_overlap"]["Mine"].tolist() == [1, 0.8, 1]
    spoil_scores()
    shutil.rmtree(tmp_path / "clips")
    stored = load_results()
    assert "Mine: scored by older code" in str(stored)
    with pytest.raises(InputError, match="scored by different code"):
        stored.compare("Mine", "static")


# Each makes a tracker's `step` come from somewhere that its source does not show.
SOURCES = {
    "a fixed path": ("step = float((Path(__file__).parent / 'w.txt').read_text())", "w.txt"),
    "a relative path in a list": ("step = sum(float(open(name).read()) for name in ['w.txt'])", "w.txt"),
    "a late import": ("sys.path.insert(0, 'third'); import net; step = net.DX", "third/net.py"),
    "an import by name": ("import importlib; step = importlib.import_module('mo' + 'del').DX", "model.py"),
    "an environment variable": ("step = float(os.environ['STEP'])", None),
    "another program": ("import subprocess; step = float(subprocess.check_output(['sh', '-c', 'cat w.t?t']))", "w.txt"),
    "a C library": ("import cv2; step = int(cv2.imread('w.png', 0)[0, 0])", "w.png"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_no_score_outlasts_what_a_plugin_read(source, tmp_path, monkeypatch):
    code, file = SOURCES[source]
    late = 0 if source == "a C library" else 10  # only that one is left to the run of the opening frames
    moving_square(tmp_path / "clips/a/frames", tmp_path / "clips/a/masks", 12)
    moved = f"return Region(Box(self.start_x + (step if self.index > {late} else 2) * self.index, 10, 16, 16))"
    tracker = plugin(tmp_path / "mine.py", f"{code}\n{moved}")

    def run(step):
        if file is None:
            monkeypatch.setenv("STEP", str(step))
        elif file.endswith(".png"):
            save(tmp_path / file, np.full((1, 1), step, np.uint8))
        else:
            write(tmp_path / file, f"DX = {step}" if file.endswith(".py") else str(step))
        results = evaluate(tracker, "folder", "clips")
        return results.summary["box_overlap"]["Mine"], results.runs[0].records[0].made

    first, again, changed = run(2), run(2), run(0)
    assert first == again
    assert changed[0] < first[0] == 1


def test_an_unseen_change_outdates_the_sequences_that_were_not_asked_for_too(clips, tmp_path):
    tracker = plugin(tmp_path / "mine.py", "import cv2\nif cv2.imread('w.png', 0).any(): return Region.empty()")
    save(tmp_path / "w.png", np.zeros((1, 1), bool))
    evaluate(tracker, "folder", "clips")
    save(tmp_path / "w.png", np.ones((1, 1), bool))
    evaluate(tracker, "folder", "clips", sequences="a")
    assert list(load_results().targets.index) == [("Mine", "a")]
    assert evaluate(tracker, "folder", "clips").summary["box_overlap"]["Mine"] == 0


def test_an_edit_during_a_run_is_never_stored_as_the_old_code(clips, tmp_path):
    """The first worker edits the tracker and dies on b, so that c is tracked by the new code."""
    edit = "if self.start_x == 8: Path(__file__).write_text(Path('new.py').read_text()); os.abort()"
    plugin(tmp_path / "new.py", "return Region.empty()")
    tracker = plugin(tmp_path / "mine.py", edit)
    old = (tmp_path / "mine.py").read_text()
    assert evaluate(tracker, "folder", "clips", jobs=1).targets["box_overlap"].tolist() == [0, 0, 0]
    write(tmp_path / "mine.py", old)
    assert evaluate(tracker, "folder", "clips", sequences="a,c").targets["box_overlap"].tolist() == [1, 1]


def test_a_moved_project_keeps_its_runs(tmp_path, monkeypatch):
    own_clips(tmp_path / "here/clips")
    write(tmp_path / "here/w.txt", "")
    plugin(tmp_path / "here/mine.py", "(Path(__file__).parent / 'w.txt').read_text()")
    words = ["eval", "--dataset", "folder", "--root", "clips", "--trackers", "mine.py:Mine", "--no-report"]
    monkeypatch.chdir(tmp_path / "here")
    figtrack(*words)
    monkeypatch.chdir((tmp_path / "here").rename(tmp_path / "there"))
    assert "Reusing 3 of 3" in figtrack(*words).stderr


def test_a_reused_run_reads_no_frame_and_leaves_the_report_alone(clips, tmp_path):
    words = ["eval", *clips, "--trackers", "static"]
    figtrack(*words)
    written = (RUN.parent / "report.html").stat().st_mtime_ns
    hook = "lambda event, args: event == 'open' and '/frames/' in str(args[0]) and print('READ', file=sys.stderr)"
    spy = f"import sys; sys.addaudithook({hook})"
    write(tmp_path / "site/sitecustomize.py", spy)
    assert "READ" not in figtrack(*words, PYTHONPATH="site").stderr
    assert (RUN.parent / "report.html").stat().st_mtime_ns == written
    save(tmp_path / "clips/b/frames/00002.png", picture(square(30)))
    assert "READ" in figtrack(*words, PYTHONPATH="site").stderr


def test_other_parameters_under_the_same_label_are_a_new_run(clips, tmp_path):
    def overlap(bins):
        write(
            tmp_path / "e.yaml",
            f"trackers: [{{name: meanshift, label: m, parameters: {{bins: {bins}}}}}]\ndatasets: demo",
        )
        return results(figtrack("eval", "--experiment", "e.yaml", *clips, "--json"))["m"]["summary"]["mask_overlap"]

    assert overlap(8) > overlap(1)


def test_an_outdated_run_is_never_shown_as_current(clips, tmp_path):
    figtrack("eval", *clips, "--trackers", plugin(tmp_path / "mine.py"))
    plugin(tmp_path / "mine.py", "edited = True")
    figtrack("eval", *clips, "--trackers", "static")
    assert "Mine" not in (RUN.parent / "report.html").read_text()
    figtrack("report")
    assert "code has changed since" in (RUN.parent / "report.html").read_text()


def test_wrapped_trackers_and_named_weights_count_as_code(clips, tmp_path):
    write(tmp_path / "weights/deep/w.txt", "1")
    plugin(tmp_path / "inner.py")
    write(
        tmp_path / "outer.py",
        """
        from dataclasses import dataclass
        from figtrack import Tracker, create_tracker

        class Outer(Tracker):
            @dataclass(frozen=True)
            class Parameters:
                model: str = "weights"
                limit: float = float("inf")

            def start(self, frame, target):
                self.inner = create_tracker("inner.py:Mine")
                return self.inner.start(frame, target)

            def update(self, frame):
                return self.inner.update(frame)
        """,
    )

    def reused():
        return "Reusing" in figtrack("eval", *clips, "--trackers", "outer.py:Outer", "--no-report").stderr

    assert (reused(), reused()) == (False, True)
    plugin(tmp_path / "inner.py", "return Region.empty()")
    assert not reused()
    write(tmp_path / "weights/deep/w.txt", "22")
    assert not reused()


def test_runs_on_other_frames_are_not_compared(clips, tmp_path):
    figtrack("eval", *clips, "--trackers", plugin(tmp_path / "mine.py"))
    save(tmp_path / "clips/b/frames/00002.png", picture(square(30)))
    figtrack("eval", *clips, "--trackers", "static")
    assert "Mine" not in (RUN.parent / "report.html").read_text()
    assert "Mine: 1 sequences were run on other data" in figtrack("report").stderr
