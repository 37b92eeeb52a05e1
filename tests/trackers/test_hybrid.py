import cv2
import numpy as np
import pytest

from figtrack import Box, InputError, Region, create_tracker
from figtrack.core.region import tight_box
from figtrack.datasets.synthetic import Scene
from figtrack.metrics.overlap import mask_iou
from figtrack.trackers.common.belief import Belief
from figtrack.trackers.common.window import Window

pytestmark = pytest.mark.needs("transformers")


def overlaps(scene, name="hybrid", **parameters):
    tracker, ((first, truth), *later) = create_tracker(name, first_size=384, **parameters), scene
    found = [mask_iou(tracker.start(first, Region(tight_box(truth))).mask, truth)]
    return found + [mask_iou(tracker.update(frame).to_mask(frame.shape), truth) for frame, truth in later]


@pytest.fixture
def key_frames(monkeypatch):
    """The boxes in which the network was asked to look."""
    from figtrack.trackers.hybrid.keyframes import KeyFrames

    asked, look = [], KeyFrames._look
    monkeypatch.setattr(KeyFrames, "_look", lambda *given, **named: asked.append(given[2]) or look(*given, **named))
    return asked


def test_dropping_idle_work_leaves_the_librarys_result():
    from figtrack.trackers.hybrid.network import drop_idle_work
    from figtrack.trackers.sam2.stream import CHECKPOINT, Stream, load_sam2

    (first, truth), (second, _) = Scene(length=2)

    def logits(model):
        stream = Stream(model)
        return stream.prompt(first, tight_box(truth)), stream.follow(second)

    model = load_sam2.__wrapped__(CHECKPOINT, "float32", 256)
    released = logits(model)
    drop_idle_work(model)
    assert (released[1] > 0).any()
    assert np.allclose(logits(model), released, atol=0.01)


def test_a_belief_keeps_its_place_in_another_window():
    disc = cv2.circle(np.zeros((200, 300), np.uint8), (140, 90), 40, 1, -1) > 0
    coarse = Window.over(Box(80, 30, 130, 110), disc.shape, 4000)
    fine = Window.over(Box(95, 45, 99, 150), disc.shape, 30_000)
    region = Belief.of(Region.from_mask(disc), coarse).on(fine).region
    assert mask_iou(region.mask, disc) > 0.98
    assert np.allclose(np.argwhere(region.mask).mean(axis=0), (90, 140), atol=0.2)


def test_flow_and_colour_alone_carry_a_walking_figure(key_frames):
    scene = Scene(length=25)
    assert min(overlaps(scene, interval=1000)) > 0.6
    assert mask_iou(scene.render(0)[1], scene.render(24)[1]) < 0.1
    assert not key_frames


def test_a_longer_interval_means_fewer_key_frames(key_frames):
    assert np.mean(overlaps(Scene(length=25))) > 0.85
    often = len(key_frames)
    assert np.mean(overlaps(Scene(length=25), "hybrid-fast")) > 0.8
    assert 0 < len(key_frames) - often < often / 2


def test_a_cut_starts_a_search_of_the_whole_frame(key_frames):
    assert min(overlaps(Scene(length=9, cut_at=6), interval=1000)[6:]) > 0.7
    assert key_frames[0] == Box(0, 0, 360, 240)


def test_a_hidden_target_is_absent_and_then_found_again():
    found = overlaps(Scene(length=36, hidden=range(6, 26)))
    assert found[12:26] == [1] * 14  # two empty masks
    assert min(found[32:]) > 0.7


def test_a_caller_may_reuse_its_frame_buffer():
    (first, truth), *later = Scene(length=4)
    fresh, reusing, buffer = create_tracker("hybrid"), create_tracker("hybrid"), first.copy()
    fresh.start(first, Region.from_mask(truth))
    reusing.start(buffer, Region.from_mask(truth))
    for frame, _ in later:
        buffer[:] = frame
        assert np.array_equal(reusing.update(buffer).mask, fresh.update(frame).mask)


def test_a_size_that_the_network_cannot_take_is_refused():
    with pytest.raises(InputError, match="multiples of 64"):
        create_tracker("hybrid", size=300)


@pytest.mark.parametrize(("left", "cut_off"), [(40, False), (10, True), (0, False)])
def test_a_belief_is_cut_off_by_its_window_but_not_by_the_frame(left, cut_off):
    mask = Region.from_box(Box(left, 30, 40, 40)).to_mask((100, 150))
    window = Window.over(Box(20 if left else 0, 10, 100, 80), mask.shape, 4000)
    assert Belief.of(Region.from_mask(mask), window).is_cut_off() == cut_off


def test_the_interval_alone_sets_the_cost_of_the_first_mask_too():
    settings = [{}, {"interval": 6}, {"interval": 1000}, {"interval": 6, "first_size": 1024}]
    assert [create_tracker("hybrid", **one).parameters.first_input for one in settings] == [896, 640, 320, 1024]
