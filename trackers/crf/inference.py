"""Marginals of the random field by loopy belief propagation (Section 5.2)."""

import math

import numpy as np

from figtrack.core.arrays import Array
from figtrack.core.compiled import compiled

DAMPING = 0.5  # of the scale factor's messages, which reach every variable and would oscillate
CERTAIN = 50.0  # log odds: beyond this nothing changes, and products of odds would overflow


@compiled
def scale_message(area: float, shortfall: float, variance: float, slack: float) -> float:
    """The log odds that the scale factor sends to a triangle.

    The figure's area over all other triangles is taken as Gaussian: `shortfall` is S minus its mean.
    `slack` is S² / α_s.
    """
    return area * (2 * shortfall - area) / (slack + 2 * variance)


@compiled
def marginals(
    log_odds: Array, neighbours: Array, coupling: Array, area: Array, size: float, scale_weight: float, sweeps: int
) -> Array:
    """P(Xᵢ = 1) under P(X) ∝ exp(½ Σ log_oddsᵢ Xᵢ + Σ couplingᵢⱼ XᵢXⱼ − α_s (S − figure's area)² / S²).

    Row i of `neighbours` and `coupling` lists the pairs of variable i, padded with neighbour −1.
    Variables send their messages one after another, forwards and then backwards.
    """
    count, degree = neighbours.shape
    slack = size * size / scale_weight
    agreement, incoming = (np.empty((count, degree)), np.ones((count, degree)))  # as odds, which need no logarithm
    from_scale, to_scale, belief = np.zeros(count), np.empty(count), np.empty(count)
    mean = variance = 0.0
    for i in range(count):
        for k in range(degree):
            agreement[i, k] = math.exp(min(max(2 * coupling[i, k], -CERTAIN), CERTAIN))
        to_scale[i] = 1 / (1 + math.exp(min(-log_odds[i], CERTAIN)))
        mean += area[i] * to_scale[i]
        variance += area[i] ** 2 * to_scale[i] * (1 - to_scale[i])

    for sweep in range(sweeps):
        for step in range(count):
            i = count - 1 - step if sweep % 2 else step
            local = math.exp(min(max(log_odds[i], -4 * CERTAIN), 4 * CERTAIN))
            for k in range(degree):
                local *= incoming[i, k]

            mean -= area[i] * to_scale[i]
            variance -= area[i] ** 2 * to_scale[i] * (1 - to_scale[i])
            message = scale_message(area[i], size - mean, max(variance, 0.0), slack)
            from_scale[i] = DAMPING * from_scale[i] + (1 - DAMPING) * min(max(message, -CERTAIN), CERTAIN)
            to_scale[i] = local / (1 + local)
            mean += area[i] * to_scale[i]
            variance += area[i] ** 2 * to_scale[i] * (1 - to_scale[i])

            odds = local * math.exp(from_scale[i])
            belief[i] = odds / (1 + odds)
            for k in range(degree):
                j, cavity = neighbours[i, k], odds / incoming[i, k]
                for back in range(degree):
                    if j >= 0 and neighbours[j, back] == i:
                        incoming[j, back] = (cavity * agreement[i, k] + 1) / (cavity + agreement[i, k])
    return belief
