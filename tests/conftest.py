import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from support import own_clips

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface").expanduser()))
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run in parallel
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(module): skipped unless an extra's module is installed")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if not find_spec(marker.args[0]):
            pytest.skip(f"{marker.args[0]} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FIGTRACK_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, though FIGTRACK_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def scratch(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in a folder of its own, and sees none of the developer's datasets."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FIGTRACK_DATA", str(tmp_path_factory.getbasetemp() / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def real():
    if not os.environ.get("FIGTRACK_TEST_DATA"):
        pytest.skip("FIGTRACK_TEST_DATA does not name a folder of real clips and reference scores")
    return Path(os.environ["FIGTRACK_TEST_DATA"])


@pytest.fixture
def clips(tmp_path):
    """The options that choose three tiny sequences."""
    return ["--dataset", "folder", "--root", own_clips(tmp_path / "clips")]
