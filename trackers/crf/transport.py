"""Correspondence between two frames' triangles as a transportation problem (Eq. 1)."""

import os
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from figtrack.core.arrays import Array

# POT would otherwise import each of these frameworks that is installed: seconds, and hundreds of megabytes.
_SWITCHES = {f"POT_BACKEND_DISABLE_{name}" for name in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")} - set(os.environ)
os.environ.update(dict.fromkeys(_SWITCHES, "1"))
import ot  # noqa: E402

for _switch in _SWITCHES:
    del os.environ[_switch]

MASS_UNITS = 1e7  # whole numbers, so that the solver's balance of mass is exact


def candidate_costs(sources: Array, sinks: Array, count: int, limit: float) -> tuple[Array, Array, Array]:
    """For each sink, its `count` nearest sources in (x, y, L, a, b) and the costs c = distance + colour difference.

    The columns are already weighted. Pairs that cost more than `limit` are left out.
    """
    nearest = KDTree(sources).query(sinks, [*range(1, count + 1)], distance_upper_bound=limit)[1]
    sink, rank = np.nonzero(nearest < len(sources))
    source = nearest[sink, rank]
    squares = np.square(sources[source] - sinks[sink]).T
    cost = np.sqrt(squares[0] + squares[1]) + np.sqrt(squares[2] + squares[3] + squares[4])
    cheap = cost < limit
    return source[cheap], sink[cheap], cost[cheap]


def transport(supply: Array, demand: Array, pairs: tuple[Array, Array, Array], outlier_cost: float) -> Any:
    """The cheapest plan x over the candidate pairs, as a sparse array.

    Its last row and column are the outlier nodes, which give and take any mass at `outlier_cost`.
    """
    source, sink, cost = pairs
    last_row, last_column = len(supply), len(demand)
    rows = np.concatenate([source, np.arange(last_row), np.full(last_column + 1, last_row)])
    columns = np.concatenate([sink, np.full(last_row, last_column), np.arange(last_column + 1)])
    costs = np.concatenate([cost, np.full(last_row + last_column, outlier_cost), [0]])
    unit = (supply.sum() + demand.sum()) / MASS_UNITS
    given, taken = np.ceil(supply / unit), np.ceil(demand / unit)
    given, taken = np.append(given, taken.sum()), np.append(taken, given.sum())
    return unit * ot.emd(given, taken, coo_array((costs, (rows, columns))), 10**7, center_dual=False)


def carried(plan: Any, figure: Array, unknown: float) -> Array:
    """The spatial prior F̂: the mean figure value of the mass that each sink receives."""
    value = np.append(figure, unknown)[plan.row]
    sinks = plan.shape[1]
    received = np.bincount(plan.col, plan.data, sinks)
    return np.asarray(np.bincount(plan.col, plan.data * value, sinks) / np.maximum(received, 1e-12))[:-1]
