"""Correlation filters: ridge regression on all the cyclic shifts of a sample, solved in the Fourier domain."""

import numpy as np
from scipy import fft

from figtrack.core.arrays import Array, Shape


class CorrelationFilter:
    """A filter over samples of shape (channels, …), which may shift along any number of further axes.

    For one sample X and the wanted response Y, the filter is H = Y·conj(X) / (Σ|X|² + λ), where the sum is over
    channels. Over time, the numerator and the denominator are running means (Danelljan et al., 2014, Eq. 5).
    """

    def __init__(self, ridge: float) -> None:
        self._ridge = ridge
        self._numerator: Array = np.zeros((), np.complex64)
        self._denominator: Array = np.zeros((), np.float32)

    def learn(self, sample: Array, wanted: Array, rate: float) -> None:
        """Move the filter this share of the way to the one that gives the wanted response to this sample."""
        spectrum = fft.rfftn(sample, axes=range(1, sample.ndim))
        numerator = spectrum.conj() * fft.rfftn(np.float32(rate) * wanted.astype(np.float32))
        self._numerator = (1 - rate) * self._numerator + numerator
        self._denominator = (1 - rate) * self._denominator + rate * np.square(np.abs(spectrum)).sum(axis=0)

    def respond(self, sample: Array) -> Array:
        """Score each shift of a sample."""
        spectrum = fft.rfftn(sample, axes=range(1, sample.ndim))
        product = (self._numerator * spectrum).sum(axis=0) / (self._denominator + self._ridge)
        return np.asarray(fft.irfftn(product, sample.shape[1:]))


def bell(shape: Shape, sigma: float, offset: float = 0.0) -> Array:
    """Make a Gaussian that peaks at an array's centre, or at this offset from it along each axis."""
    squares = [np.square(np.arange(length) - (length - 1) / 2 - offset) for length in shape]
    return np.asarray(np.exp(-sum(np.ix_(*squares)) / (2 * sigma**2)), np.float32)


def peak(response: Array) -> tuple[Array, float]:
    """Find the highest response, and its offset from the centre along each axis, to a fraction of a step."""
    best = np.array(np.unravel_index(response.argmax(), response.shape))
    height, offsets = float(response.max()), best - (np.array(response.shape) - 1) / 2
    for axis, step in enumerate(np.eye(response.ndim, dtype=int)):
        before, after = (response[tuple((best + way * step) % response.shape)] for way in (-1, 1))
        offsets[axis] += 0.5 * (after - before) / max(2 * height - before - after, 1e-9)  # a parabola's top
    return (offsets if height > response.min() else np.zeros(response.ndim)), height
