"""The five cues of the conditional random field (Section 5.1)."""

import math

import numpy as np
from scipy.special import logit

from figtrack.core.arrays import Array
from figtrack.trackers.common.parts import connected_parts
from figtrack.trackers.common.stages import stage
from figtrack.trackers.crf.inference import marginals
from figtrack.trackers.crf.mesh import Mesh
from figtrack.trackers.crf.models import Appearance, Scale
from figtrack.trackers.crf.parameters import CrfParameters

FIGURE_UNITS = 1000  # the figure's size S in the units of the energy, so that one set of weights serves any size


@stage("random field")
def segment(
    mesh: Mesh,
    appearance: Appearance,
    scale: Scale,
    support: Array,
    centre: Array,
    p: CrfParameters,
    allowed: Array | None = None,
) -> Array:
    """Each triangle's probability of being figure (Eq. 2). Triangles that are not `allowed` are ground."""
    unit = FIGURE_UNITS / scale.size
    area = mesh.area * unit

    boundary = logit(mesh.side_pb.clip(1e-3, 1 - 1e-3)) - p.boundary_offset
    coupling = -p.boundary_weight * mesh.side_length * math.sqrt(unit) * boundary
    distance = np.hypot(*((mesh.centre - centre) / scale.spread).T) - p.distance_offset
    evidence = (
        p.appearance_weight * appearance.log_ratio(mesh)
        + p.support_weight * logit(support.clip(p.support_floor, 1 - p.support_floor))
        - p.distance_weight * distance
    )
    log_odds = 2 * area * evidence
    if allowed is not None:
        log_odds[~allowed] = -np.inf
    figure = marginals(log_odds, mesh.neighbours, coupling, area, FIGURE_UNITS, p.scale_weight, p.sweeps)
    return _without_specks(mesh, figure, p.least_part)


def _without_specks(mesh: Mesh, figure: Array, least_part: float) -> Array:
    """Stray specks would widen the search region and be learned as figure."""
    triangle, side = np.nonzero(mesh.neighbours >= 0)
    edges, likely = np.array([triangle, mesh.neighbours[triangle, side]]), figure > 0.5
    kept = connected_parts(likely, edges, mesh.area, least_part).any(axis=0)
    return np.where(likely & ~kept, 0, figure)
