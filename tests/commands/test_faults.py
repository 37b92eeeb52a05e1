"""Each way that a run can go wrong, injected."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import COMMAND, alive, contents, figtrack, plugin, results, wait_until, without_speed

ON_B = "if self.start_x == 8 and self.index == 3"
STALL_ON_B = f"""
{ON_B} and Path("stall").exists() and not Path("stalled").exists():
    Path("pid").write_text(f"{{os.getpid()}} {{os.getppid()}}")
    Path("stalled").touch()
    while not Path("resume").exists():
        time.sleep(0.05)
"""


def stalled_run(words):
    """A run in the background, once it has reached the middle of sequence b; and its worker's process ids."""
    Path("stall").touch()
    process = subprocess.Popen(
        [*COMMAND, *map(str, words)],
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_until(Path("stalled").exists)
    return process, *map(int, Path("pid").read_text().split())


def assert_as_unbroken(words, tmp_path):
    mended, unbroken = figtrack(*words), figtrack(*words, "--out", "unbroken")
    assert without_speed(results(mended)["Mine"]) == without_speed(results(unbroken)["Mine"])
    for pattern in ("0*.png", "*.txt"):
        assert contents(tmp_path / "results/runs", pattern) == contents(tmp_path / "unbroken", pattern)


@pytest.mark.parametrize(
    ("fault", "signs"),
    [
        ("raise KeyError('lost it')", ["Traceback", "mine.py", "KeyError: 'lost it'"]),
        ("import ctypes; ctypes.string_at(0)", ["SIGSEGV", "mine.py"]),
        ("os.kill(os.getpid(), signal.SIGKILL)", ["SIGKILL"]),
        ("sys.exit(0)", ["SystemExit"]),
        ("os._exit(0)", ["status 0"]),
        ("import re; re.match('(a+)+b', 'a' * 99)", ["time limit of 3 s", "mine.py"]),
        ("return Region.from_box(Box(0, 0, float('nan'), 1))", ["NaN"]),
        ("import cv2; cv2.resize(frame, (2_000_000, 2_000_000))", ["ran out of memory"]),
        ("breakpoint()", ["needs --jobs 0"]),
    ],
)
def test_a_fault_fails_one_sequence(fault, signs, clips, tmp_path):
    tracker = plugin(tmp_path / "mine.py", f"{ON_B}: {fault}")
    done = figtrack("eval", *clips, "--trackers", tracker, "--timeout", 3, "--json", status=1)
    assert all(sign in done.stderr for sign in ["Mine failed on b, frame 3", *signs]), done.stderr
    entry = results(done)["Mine"]
    assert [scores["mask_overlap"] for scores in entry["targets"].values()] == [1, None, 1]
    assert not entry["complete"]
    assert set(entry["summary"].values()) == {None}


def test_a_crash_on_import_fails_that_tracker_only(clips, tmp_path):
    tracker = plugin(tmp_path / "mine.py", at_top="os.abort()")
    done = figtrack("eval", *clips, "--trackers", f"{tracker},static", status=1)
    assert "SIGABRT while it was being imported" in done.stderr
    assert "Mine: failed on 3 of 3" in done.stdout
    assert "static: failed" not in done.stdout


@pytest.mark.parametrize(("send", "number", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_no_worker_and_is_resumed(send, number, status, clips, tmp_path):
    words = ["eval", *clips, "--trackers", plugin(tmp_path / "mine.py", STALL_ON_B), "--jobs", 1, "--json"]
    process, worker, _ = stalled_run(words)
    send(process.pid, number)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == status
    wait_until(lambda: not alive(worker), seconds=10)
    assert_as_unbroken(words, tmp_path)


def test_after_a_full_disk(clips, tmp_path):
    fill = f"{ON_B} and os.environ.get('FULL'): import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))"
    words = ["eval", *clips, "--trackers", plugin(tmp_path / "mine.py", fill), "--json"]
    assert "File too large" in figtrack(*words, status=2, FULL="1").stderr
    assert_as_unbroken(words, tmp_path)


def test_two_runs_into_one_folder_take_turns(clips, tmp_path):
    words = ["eval", *clips, "--trackers", plugin(tmp_path / "mine.py", STALL_ON_B), "--json"]
    first, *_ = stalled_run(words)
    with subprocess.Popen(
        [*COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as second:
        assert "Waiting for another figtrack" in second.stderr.readline()
        Path("resume").touch()
        assert first.communicate(timeout=60)[0] == second.communicate(timeout=60)[0]
    assert first.returncode == second.returncode == 0
    assert_as_unbroken(words, tmp_path)


@pytest.mark.needs("distributed")
def test_a_cluster_survives_a_killed_worker_and_a_crashing_tracker(clips, tmp_path):
    from distributed import LocalCluster

    words = ["eval", *clips, "--trackers", plugin(tmp_path / "mine.py", STALL_ON_B), "--json"]
    crashing = plugin(tmp_path / "crashing.py", f"{ON_B}: os.abort()")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        process, _, dask_worker = stalled_run([*words, "--scheduler", cluster.scheduler_address])
        os.kill(dask_worker, signal.SIGKILL)
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors
        done = figtrack(
            "eval", *clips, "--trackers", crashing, "--scheduler", cluster.scheduler_address, "--out", "other", status=1
        )
    assert "failed on b, frame 3: it was ended by SIGABRT" in done.stderr
    assert "Reusing 3 of 3" in figtrack(*words).stderr
    assert_as_unbroken(words, tmp_path)


def test_what_a_hung_tracker_started_ends_with_it(clips, tmp_path):
    hang = (
        f"{ON_B}: import subprocess as s; p = s.Popen(['sleep', '200']); Path('pid').write_text(str(p.pid)); p.wait()"
    )
    figtrack("eval", *clips, "--trackers", plugin(tmp_path / "mine.py", hang), "--timeout", 3, status=1)
    assert not alive(int(Path("pid").read_text()))
