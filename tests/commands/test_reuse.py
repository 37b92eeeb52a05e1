"""A stored sequence is reused only while nothing that made it has changed."""

import json
import shutil
from pathlib import Path

import pytest

from support import CHECKOUT, figtrack, picture, plugin, results, save, square, write

RUN = Path("results/runs/folder/box/Mine")
LOGGING = """
import lazy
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
    "the tracker": (lambda: plugin(Path("mine.py"), LOGGING, IMPORTS + "  # edited"), "abc"),
    "a module that its helper imports": (lambda: write(Path("lib/helpers/far.py"), "GAIN = 2"), "abc"),
    "a module imported inside a method": (lambda: write(Path("lazy.py"), "GAIN = 2"), "abc"),
    "a library's version": (lambda: install_shiny(2), "abc"),
    "a frame": (lambda: save(Path("clips/b/frames/00002.png"), picture(square(30))), "b"),
    "a true mask": (lambda: save(Path("clips/c/masks/00002.png"), square(30)), "c"),
    "a stored mask": (lambda: (RUN / "masks/a/00002.png").unlink(), "a"),
    "a stored record": (lambda: write(RUN / "records/a.json", '{"format": 1, "cl'), "a"),
    "an unrelated file": (lambda: write(Path("notes.py"), "GAIN = 2"), ""),
}


@pytest.fixture
def tracked(clips, tmp_path):
    """Runs `eval`, and says which sequences the tracker saw."""
    write(tmp_path / "lib/helpers/near.py", "from . import far")
    write(tmp_path / "lib/helpers/far.py", "GAIN = 1")
    write(tmp_path / "lazy.py", "GAIN = 1")
    install_shiny(1)
    tracker = plugin(tmp_path / "mine.py", LOGGING, IMPORTS)

    def run(*more):
        write(tmp_path / "calls", "")
        figtrack("eval", *clips, "--trackers", tracker, "--jobs", 1, *more, PYTHONPATH=str(tmp_path / "site-packages"))
        return "".join(sorted({"abc"[int(float(x)) // 4 - 1] for x in (tmp_path / "calls").read_text().split()}))

    assert run() == "abc"
    return run


def test_what_changed_is_run_again_and_nothing_else(tracked):
    for what, (change, expected) in CHANGES.items():
        change()
        assert tracked() == expected, what
    assert tracked("--fresh") == tracked("--init", "mask") == "abc"


def test_changed_scoring_code_scores_again_without_tracking(tracked):
    record = json.loads((RUN / "records/a.json").read_text())
    right, record["tables"][0]["mask_iou"] = record["tables"][0]["mask_iou"], [0] * 5
    write(RUN / "records/a.json", json.dumps(record | {"scoring_code": "older"}))
    assert tracked() == ""
    assert json.loads((RUN / "records/a.json").read_text())["tables"][0]["mask_iou"] == right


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
    plugin(tmp_path / "mine.py", "pass  # edited")
    figtrack("eval", *clips, "--trackers", "static")
    assert "Mine" not in (RUN.parent / "report.html").read_text()
    figtrack("report")
    assert "code has changed since" in (RUN.parent / "report.html").read_text()


def test_format_1_opens_whole_and_a_newer_format_is_refused(tmp_path):
    from figtrack.experiments.regress import Baseline
    from figtrack.experiments.results import stored_results

    shutil.copytree(CHECKOUT / "tests/stored/format-1", "old")
    [result] = stored_results(tmp_path / "old/folder/box")
    assert (result.label, result.complete, list(result.targets)) == ("static", True, ["a"])
    assert result.summary["box_overlap"] == pytest.approx((14 / 18 + 12 / 20 + 10 / 22 + 8 / 24) / 4)
    assert Baseline.read(tmp_path / "old/baseline.json").scores["static"]["a"]["box_overlap"] == round(
        result.summary["box_overlap"], 6
    )
    assert "report.html" in figtrack("report", "--out", "old").stdout
    write(tmp_path / "old/folder/box/static/run.json", '{"format": 99}')
    assert "Upgrade figtrack" in figtrack("report", "--out", "old", status=2).stderr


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
        return "Reusing" in figtrack("eval", *clips, "--trackers", "outer.py:Outer").stderr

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
