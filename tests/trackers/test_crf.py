from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import logit, logsumexp, softmax
from skimage import data

from figtrack import Region, create_tracker
from figtrack.core.region import tight_box
from figtrack.datasets.synthetic import Scene
from figtrack.metrics.overlap import mask_iou
from figtrack.trackers.common.cuts import CutDetector
from figtrack.trackers.crf.contours import straight_contours
from figtrack.trackers.crf.field import FIGURE_UNITS, segment
from figtrack.trackers.crf.inference import marginals, scale_message
from figtrack.trackers.crf.mesh import rasterise, triangulate
from figtrack.trackers.crf.models import Scale
from figtrack.trackers.crf.parameters import CrfParameters
from figtrack.trackers.crf.pb import boundary_probability
from figtrack.trackers.crf.transport import candidate_costs, carried, transport

TREE = [(0, 1), (1, 2), (1, 3), (3, 4), (3, 5), (5, 6), (0, 7), (7, 8), (7, 9)]


@pytest.mark.parametrize(
    ("pairs", "scale_weight", "error"), [(TREE, 0, 1e-9), ([*TREE, (2, 4), (6, 9), (4, 8)], 0, 0.02), (TREE, 5, 0.03)]
)
def test_belief_propagation_against_enumeration(pairs, scale_weight, error):
    random = np.random.default_rng(0)
    log_odds, strengths, area = random.normal(size=10), random.uniform(-0.6, 0.6, len(pairs)), random.uniform(1, 2, 10)
    neighbours, coupling = np.full((10, 3), -1), np.zeros((10, 3))
    for pair, strength in zip(pairs, strengths, strict=True):
        for i, j in (pair, pair[::-1]):
            slot = neighbours[i].argmin()
            neighbours[i, slot], coupling[i, slot] = j, strength

    states = np.array(list(product([-1, 1], repeat=10)))
    first, second = np.transpose(pairs)
    energy = states @ log_odds / 2 + (states[:, first] * states[:, second]) @ strengths
    energy -= scale_weight * (5 - (states > 0) @ area) ** 2 / 5**2
    exact = np.exp(energy - logsumexp(energy)) @ (states > 0)
    assert marginals(log_odds, neighbours, coupling, area, 5.0, float(scale_weight), 30) == pytest.approx(
        exact, abs=error
    )


@pytest.mark.parametrize(("scale", "error"), [(0.0, 1e-9), (0.5, 0.03)])
def test_the_field_against_the_energy_of_equation_2(scale, error):
    """Four triangles in a row form a tree, on which only the scale factor's message is approximate."""
    area, centres = np.array([300.0, 500, 400, 350]), np.array([[0.0, 0], [10, 5], [22, 0], [30, 9]])
    ratio, support = np.array([0.9, 0.3, -0.4, -0.2]), np.array([0.6, 0.8, 0.5, 0.2])
    sides = {(0, 1): (20, 0.1), (1, 2): (25, 0.7), (2, 3): (15, 0.3)}  # the length, and Pb
    neighbours, lengths, pb = np.full((4, 3), -1), np.zeros((4, 3)), np.full((4, 3), 0.5)
    for (i, j), side in sides.items():
        neighbours[i, 0], neighbours[j, 1] = j, i
        lengths[i, 0], pb[i, 0] = lengths[j, 1], pb[j, 1] = side
    weights = {"boundary": 0.02, "appearance": 0.002, "support": 0.001, "distance": 0.0015, "scale": scale}
    p = CrfParameters(**{f"{cue}_weight": weight for cue, weight in weights.items()}, least_part=0, sweeps=30)
    size, spread, middle = 500, np.array([12.0, 6]), np.array([8.0, 3])

    def energy(x):
        r, unit = area * FIGURE_UNITS / size, np.sqrt(FIGURE_UNITS / size)
        cuts = sum(unit * side * (logit(b) - p.boundary_offset) * x[i] * x[j] for (i, j), (side, b) in sides.items())
        distances = np.linalg.norm((centres - middle) / spread, axis=1) - p.distance_offset
        terms = [cuts, -(r * ratio) @ x, -(r * logit(support)) @ x, (r * distances) @ x]
        return np.dot(list(weights.values()), [*terms, (size - area[x > 0].sum()) ** 2 / size**2])

    states = np.array(list(product([-1, 1], repeat=4)))
    exact = softmax([-energy(x) for x in states]) @ (states > 0)
    mesh = SimpleNamespace(area=area, centre=centres, neighbours=neighbours, side_length=lengths, side_pb=pb)
    found = segment(mesh, SimpleNamespace(log_ratio=lambda _: ratio), Scale(size, spread), support, middle, p)
    assert found == pytest.approx(exact, abs=error)


@pytest.mark.parametrize("size", [6, 10, 15])
def test_the_scale_message_against_enumeration(size):
    random = np.random.default_rng(0)
    area, belief, own, slack = random.uniform(1, 2, 14), random.uniform(0.2, 0.8, 14), 1.5, size**2 / 8
    states = np.array(list(product([0, 1], repeat=14)))
    chance = np.where(states, belief, 1 - belief).prod(axis=1)
    figure, ground = (chance @ np.exp(-((size - extra - states @ area) ** 2) / slack) for extra in (own, 0))
    message = scale_message(own, size - belief @ area, area**2 @ (belief * (1 - belief)), slack)
    assert message == pytest.approx(np.log(figure / ground), abs=0.03)


def test_transport_against_a_linear_program():
    random = np.random.default_rng(0)
    sources, sinks = random.random((14, 5)), random.random((11, 5))
    supply, demand = random.uniform(1, 5, 14), random.uniform(1, 5, 11)
    source, sink, cost = pairs = candidate_costs(sources, sinks, 4, limit=2)
    gaps = sources[source] - sinks[sink]
    assert cost == pytest.approx(np.linalg.norm(gaps[:, :2], axis=1) + np.linalg.norm(gaps[:, 2:], axis=1))

    plan = transport(supply, demand, pairs, outlier_cost=0.4).toarray()
    assert plan.sum(axis=1)[:-1] == pytest.approx(supply, abs=1e-4)
    assert plan.sum(axis=0)[:-1] == pytest.approx(demand, abs=1e-4)
    # Matching a unit of mass saves sending it to one outlier node and fetching it from the other.
    limits = np.vstack([source == np.arange(14)[:, None], sink == np.arange(11)[:, None]])
    best = linprog(cost - 0.8, limits, np.r_[supply, demand]).fun + 0.4 * (supply.sum() + demand.sum())
    assert plan[source, sink] @ cost + 0.4 * (plan[-1, :-1].sum() + plan[:-1, -1].sum()) == pytest.approx(
        best, rel=1e-5
    )


def test_unmatched_mass_is_unknown_and_not_background():
    only_match = np.array([0]), np.array([0]), np.array([0.0])
    plan = transport(np.array([1.0]), np.array([2.0, 3.0]), only_match, outlier_cost=1)
    assert carried(plan, np.array([1.0]), unknown=0.4) == pytest.approx([0.7, 0.4], abs=1e-5)


@pytest.mark.parametrize(
    ("right", "weights"),
    [
        ((200, 200, 200), (5, 0, 0)),
        ((200, 100, 100), (0, 5, 0)),
        (np.tile([[78], [78], [178], [178]], (10, 1))[:, None], (0, 0, 5)),
    ],
    ids=["brightness", "colour", "texture"],
)
def test_pb_finds_each_kind_of_boundary_at_its_orientation(right, weights):
    image = np.full((40, 40, 3), 128, np.uint8)
    image[:, 20:] = right
    pb = boundary_probability(image, *weights)[:, 10:30].mean(axis=1)
    assert abs(pb[0].argmax() - 19.5) < 2
    assert pb[0].max() > 0.5 > 5 * max(pb[0, 8], pb[0, 32])
    assert pb[0].max() > 2 * pb[2, 19]


def test_the_triangles_tile_the_region_and_keep_the_contours():
    image = data.astronaut()[:360:3, ::3].copy()
    contours = straight_contours(boundary_probability(image, 3, 4, 1), 0.1, 500)
    corners, _ = triangulate(contours, image.shape)
    sides = np.roll(corners, -1, axis=1) - corners
    assert len(contours) > 30
    assert np.abs(np.linalg.det(sides[:, :2])).sum() / 2 == pytest.approx(120 * 171)

    centres = np.indices((120, 171))[::-1].transpose(1, 2, 0)[..., None, :] + 0.5
    labels = rasterise(corners, 120, 171)
    assert np.linalg.det(np.stack([sides[labels], centres - corners[labels]], axis=-2)).min() > -1e-3

    # A piece may be split where another crosses it, so ask that each of its points lies on some side.
    starts, steps = corners.reshape(-1, 2), sides.reshape(-1, 2)
    for point in np.concatenate([0.37 * line[:-1] + 0.63 * line[1:] + 0.5 for line in contours]):
        along = (((point - starts) * steps).sum(axis=1) / (steps**2).sum(axis=1)).clip(0, 1)
        assert np.linalg.norm(starts + along[:, None] * steps - point, axis=1).min() < 1e-6


def cuts_in(frames):
    detector = CutDetector(frames[0])
    return [index for index, frame in enumerate(frames) if index and detector.is_cut(frame)]


def test_a_cut_is_detected_but_a_fast_pan_or_a_flash_is_not():
    assert cuts_in([frame for frame, _ in Scene(length=10, cut_at=6)]) == [6]
    for photograph in (data.coffee(), data.astronaut(), data.chelsea()):
        assert cuts_in([photograph[60:210, x : x + 200] for x in (0, 0, 60, 120, 180, 240, 240)]) == []
    assert cuts_in([data.coffee() // 2, data.coffee() // 2 + 70]) == []


def overlaps(scene, **parameters):
    tracker, clip = create_tracker("crf", **parameters), list(scene)
    regions = [tracker.start(clip[0][0], Region(tight_box(clip[0][1]))), *(tracker.update(f) for f, _ in clip[1:])]
    assert all(np.array_equal(region.soft > 0.5, region.mask) for region in regions)
    return np.array([mask_iou(region.mask, truth) for region, (_, truth) in zip(regions, clip, strict=True)])


SCENES = [
    Scene(seed=7),
    Scene(seed=8, photograph="ihc.png", outfit=((200, 40, 40), (40, 40, 120)), second_photograph="rocket.jpg"),
]


@pytest.mark.parametrize("scene", SCENES)
def test_the_figure_is_found_again_after_a_cut(scene):
    assert overlaps(replace(scene, length=40, cut_at=10))[-5:].min() > 0.5


@pytest.mark.parametrize("scene", SCENES)
def test_the_figure_is_found_again_after_a_long_occlusion(scene):
    assert overlaps(replace(scene, length=90, hidden=range(10, 60)))[-5:].min() > 0.5


@pytest.mark.parametrize("cue", ["boundary", "appearance", "support", "distance", "scale"])
def test_each_cue_changes_the_result(cue):
    scene = Scene(length=4, photograph="motorcycle_left.png")
    assert not np.array_equal(overlaps(scene), overlaps(scene, **{f"{cue}_weight": 0}))
