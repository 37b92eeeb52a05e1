import numpy as np
import pytest

from figtrack import evaluate
from figtrack.core import video
from figtrack.core.masks import reading
from figtrack.datasets.synthetic import Scene
from figtrack.experiments.run import rereading
from figtrack.experiments.run.rereading import kept_of


class Counted:
    """Frames of 300 bytes that show a number, and note which of them are decoded."""

    def __init__(self, first=0):
        self.first, self.decoded = first, []

    def read(self, indices):
        for index in indices:
            self.decoded.append(index)
            yield np.full((10, 10, 3), self.first + index, np.uint8)


@pytest.fixture(autouse=True)
def _no_frames_kept():
    kept_of.cache_clear()
    yield
    kept_of.cache_clear()


def shown(frames, indices):
    return [frame[0, 0, 0] for frame in kept_of(frames.first).frames(frames, indices)]


def test_a_later_episode_decodes_only_its_new_frames():
    frames = Counted()
    assert shown(frames, range(3, 6)) == [3, 4, 5]
    assert shown(frames, range(4, -1, -1)) == [4, 3, 2, 1, 0]
    assert frames.decoded == [3, 4, 5, 2, 1, 0]


def test_another_clip_gets_its_own_frames():
    assert [shown(Counted(first), range(2)) for first in (0, 50, 0)] == [[0, 1], [50, 51], [0, 1]]


def test_frames_past_the_limit_are_decoded_again(monkeypatch):
    monkeypatch.setattr(rereading, "MOST_KEPT", 700)
    frames = Counted()
    assert shown(frames, range(4)) == shown(frames, range(4)) == [0, 1, 2, 3]
    assert frames.decoded == [0, 1, 2, 3, 2, 3]


def test_a_second_tracker_decodes_no_file_again_and_scores_as_it_does_alone(tmp_path, monkeypatch):
    Scene(length=6).save(tmp_path / "clips/a")
    alone = evaluate("meanshift", "folder", "clips", jobs=0, out="alone").frames
    decoded = []
    for module, name in ((video, "read_frame"), (reading, "read_picture")):
        read = getattr(module, name)
        monkeypatch.setattr(module, name, lambda path, read=read: decoded.append(path) or read(path))
    both = evaluate(["static", "meanshift"], "folder", "clips", jobs=0).frames
    assert sorted(path.parent.name for path in decoded if path.stem == "00005") == ["frames", "masks"]
    assert list(both[both["tracker"] == "meanshift"]["mask_iou"]) == list(alone["mask_iou"])
