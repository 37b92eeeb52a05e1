"""The connected parts of a figure made of superpixels."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from figtrack.core.arrays import Array


def connected_parts(figure: Array, edges: Array, area: Array, least_share: float) -> Array:
    """One row of membership for each part that has at least a share of the largest one's area."""
    within = edges[:, figure[edges[0]] & figure[edges[1]]]
    graph = csr_array((np.ones(within.shape[1]), tuple(within)), (len(figure), len(figure)))
    part = connected_components(graph, directed=False)[1]
    sizes = np.bincount(part, area * figure)
    return np.asarray(part == np.flatnonzero((sizes > 0) & (sizes >= least_share * sizes.max()))[:, None])
