from functools import partial

import cv2
import numpy as np
import pytest

from figtrack import Box, InputError, Region, create_tracker
from figtrack.core.region import tight_box
from figtrack.datasets.synthetic import Scene
from figtrack.experiments.episodes import Episode, Prompt
from figtrack.experiments.run.loop import follow
from figtrack.metrics.overlap import box_iou, mask_iou
from figtrack.trackers.common.belief import Belief
from figtrack.trackers.common.window import Window
from figtrack.trackers.hybrid.choice import Expectation, Offer, choose
from support import followed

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


@pytest.mark.parametrize("with_onednn", [False, True])
def test_the_quicker_network_leaves_the_librarys_result(with_onednn):
    from figtrack.trackers.hybrid.kernels import use_onednn
    from figtrack.trackers.hybrid.network import drop_idle_work
    from figtrack.trackers.sam2.stream import CHECKPOINT, Stream, load_sam2

    (first, truth), (second, _) = Scene(length=2)

    def logits(model):
        stream = Stream(model)
        return stream.prompt(first, tight_box(truth)), stream.follow(second)

    model = load_sam2.__wrapped__(CHECKPOINT, "float32", 256)
    released = logits(model)
    drop_idle_work(model)
    if with_onednn:
        use_onednn(model, rows=256)
    assert (released[1] > 0).any()
    assert np.allclose(logits(model), released, atol=0.01)


@pytest.fixture
def integers():
    from figtrack.trackers.hybrid import integers

    if not integers.has_integer_kernels():
        pytest.skip("needs an x86 processor with AVX2, and no GPU")
    return integers


@pytest.mark.parametrize("kind", ["random", "extreme", "negative", "zero"])
def test_a_layer_in_integers_is_within_rounding_of_the_exact_product(integers, kind):
    import torch

    torch.manual_seed(0)
    layer, values = torch.nn.Linear(64, 32).requires_grad_(False), torch.randn(2, 5, 64)
    if kind == "extreme":  # the largest sums that the kernel can meet
        layer.weight.fill_(1)
    values = {"extreme": torch.ones_like(values), "negative": -1 - values.abs(), "zero": 0 * values}.get(kind, values)
    exact = layer(values)
    integers.use_integers(layer, rows=10)
    assert (layer(values) - exact).norm() <= 0.02 * exact.norm()


def test_the_network_in_integers_gives_nearly_the_same_masks(integers):
    frames, truth = zip(*Scene(length=3), strict=True)
    makers = (partial(create_tracker, "hybrid", interval=1, doubt=0, precision=one) for one in ("float32", "int8"))
    exact, rounded = (followed(make, frames, Region.from_mask(truth[0]))[-1] for make in makers)
    assert mask_iou(rounded.mask, exact.mask) > 0.97
    assert not np.array_equal(rounded.soft, exact.soft)


def test_integers_are_refused_where_they_cannot_run(integers, monkeypatch):
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "DEFAULT")
    with pytest.raises(InputError, match="precision=auto"):
        integers.use_integers(None, rows=1)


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


def test_a_leap_that_the_flow_cannot_follow_brings_a_key_frame_at_once():
    scene = Scene(pan=0)
    frames, truth = zip(scene.render(0), scene.render(16), strict=True)
    assert mask_iou(*truth) < 0.1

    def overlap(**parameters):
        make = partial(create_tracker, "hybrid-fast", sure=99, **parameters)
        return mask_iou(followed(make, frames, Region.from_mask(truth[0]))[1].mask, truth[1])

    assert overlap() > 0.8
    assert overlap(slip=255) < 0.5


def test_a_search_afresh_does_not_depend_on_the_latest_key_frame_and_a_glance_keeps_it():
    from figtrack.trackers.hybrid.keyframes import KeyFrames

    (first, truth), *between, (last, _) = Scene(length=4)
    box, afresh, remembering = tight_box(truth), [], []
    for latest, _ in between:
        finder = KeyFrames(first, box, Region.from_mask(truth), create_tracker("hybrid").parameters)
        finder.find(latest, box, Expectation(), wary=False)
        afresh.append(finder.glance(last, afresh=True).belief.logits)
        remembering.append(finder.glance(last, afresh=False).belief.logits)
    assert (afresh[0] > 0).any()
    assert np.array_equal(*afresh)
    assert not np.allclose(*remembering, atol=0.1)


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


@pytest.mark.parametrize(("settings", "cause"), [({"size": 300}, "multiples of 64"), ({"good": 0.5}, "above poor")])
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        create_tracker("hybrid", **settings)


@pytest.mark.parametrize(("left", "cut_off"), [(40, False), (10, True), (0, False)])
def test_a_belief_is_cut_off_by_its_window_but_not_by_the_frame(left, cut_off):
    mask = Region.from_box(Box(left, 30, 40, 40)).to_mask((100, 150))
    window = Window.over(Box(20 if left else 0, 10, 100, 80), mask.shape, 4000)
    assert Belief.of(Region.from_mask(mask), window).is_cut_off() == cut_off


def test_the_interval_alone_sets_the_cost_of_the_first_mask_too():
    settings = [{}, {"interval": 6}, {"interval": 1000}, {"interval": 6, "first_size": 1024}]
    assert [create_tracker("hybrid", **one).parameters.first_input for one in settings] == [896, 640, 320, 1024]


def test_the_soft_mask_agrees_with_the_mask_on_key_frames_and_between_them(key_frames):
    frames, truth = zip(*Scene(length=8), strict=True)
    regions = followed(lambda: create_tracker("hybrid-fast", interval=3), frames, Region(tight_box(truth[0])))
    assert 0 < len(key_frames) < 7
    for region in regions:
        assert np.array_equal(region.soft > 0.5, region.mask)
        assert ((region.soft > 0.1) & (region.soft < 0.9)).any()
        assert 0 <= region.soft.min() < region.soft.max() <= 1


def test_two_objects_stay_apart_and_a_correction_moves_one():
    frames, left = zip(
        *((np.hstack([f, f[:, ::-1]]), np.hstack([m, m & False])) for f, m in Scene(length=8)), strict=True
    )
    right, third = [mask[:, ::-1] for mask in left], Box(300, 10, 40, 40)
    given = [(0, 1, tight_box(left[0])), (0, 2, third), (3, 2, tight_box(right[3]))]
    episode = Episode("", range(8), tuple(Prompt(frame, target, Region(box)) for frame, target, box in given))
    steps = list(follow(lambda: create_tracker("hybrid", first_size=384), frames, episode, failure="It failed"))
    assert mask_iou(steps[2].regions[2].to_mask(left[0].shape), right[2]) == 0
    assert min(mask_iou(steps[7].regions[key].mask, truth[7]) for key, truth in {1: left, 2: right}.items()) > 0.7


@pytest.mark.parametrize("name", ["hybrid", "hybrid-fast"])
def test_a_small_target_that_moves_most_of_its_width_in_a_frame_is_held(name):
    ground, frames = Scene(hidden=range(1)).render(0)[0], []
    for x in range(30, 250, 12):
        frames.append(
            cv2.circle(cv2.circle(ground.copy(), (x, 120), 8, (250, 220, 0), -1), (x, 120), 3, (0, 0, 200), -1)
        )
    regions = followed(lambda: create_tracker(name, first_size=384), frames, Region(Box(22, 112, 17, 17)))
    assert box_iou(regions[-1].box, Box(x - 8, 112, 17, 17)) > 0.6


GRID = Window.over(Box(0, 0, 80, 80), (80, 80), 6400)
HEAD, BODY, LOOK_ALIKE = Box(30, 10, 16, 16), Box(22, 10, 32, 60), Box(60, 50, 16, 16)


def chosen(masks, quality, lead, present=True):
    """The box of the mask that is believed, where each offered mask is a list of boxes, and whether it counts."""
    figures = [np.any([Region(box).to_mask(GRID.shape) for box in boxes], axis=0) for boxes in masks]
    offer = Offer(np.float32(np.where(figures, 4, -4)), np.array(quality), present)
    choice = choose(offer, GRID, Expectation(lead=lead), create_tracker("hybrid").parameters)
    return tight_box(choice.logits > 0), choice.present


def test_the_template_keeps_a_part_from_growing_into_the_whole():
    assert chosen([[HEAD], [BODY]], [0.85, 0.95], lead=None)[0] == BODY
    assert chosen([[HEAD], [BODY]], [0.85, 0.95], lead=HEAD)[0] == HEAD


def test_only_a_mask_without_confidence_is_cut_back_to_the_templates_box():
    assert chosen([[BODY]], [0.9], lead=HEAD)[0] == BODY
    cut_back, _ = chosen([[BODY]], [0.4], lead=HEAD)
    assert cut_back.y == HEAD.y
    assert HEAD.height <= cut_back.height < 1.5 * HEAD.height


def test_a_look_alike_beside_the_target_is_dropped_but_not_the_only_part():
    assert chosen([[HEAD, LOOK_ALIKE]], [0.9], lead=HEAD)[0] == HEAD
    assert chosen([[LOOK_ALIKE]], [0.9], lead=HEAD)[0] == LOOK_ALIKE


def test_a_mask_that_the_template_confirms_counts_though_the_network_sees_no_target():
    assert [chosen([[HEAD]], [0.9], lead, present=False)[1] for lead in (HEAD, LOOK_ALIKE, None)] == [
        True,
        False,
        False,
    ]
