"""The derivatives of ln |FRF| by the parameters: line by line, or summed over windows of lines."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy import sparse

_TILE_BYTES = 200_000  # so that a tile's three arrays stay in the processor's cache
_LEAST_TILE_LINES = 64  # with fewer, the loop costs more than the cache saves
_CHANNELS_AT_ONCE = 64
# Smooth terms are condensed into so many polynomials, if those miss each by less than this share of it.
_POLYNOMIALS = 20
_SMOOTH = 1e-12
_FITTED_LINES = _POLYNOMIALS**2  # at even steps, fewer would let the fit swing between them
# With fewer terms, lines or channels, condensing costs more than it saves.
_FEWEST_TERMS = 4 * _POLYNOMIALS
_FEWEST_LINES = 4 * _POLYNOMIALS
_FEWEST_CHANNELS = 12


class Windows(NamedTuple):
    """Overlapping windows along frequency.

    The lines from edges[i] to edges[i + 1] go to window i + k, each by its shares[k, line].
    """

    edges: np.ndarray
    shares: np.ndarray
    matrix: sparse.csr_array  # (window, line): the same shares


class Sensitivity(Protocol):
    """The derivatives on one grid."""

    def scaled(self, factors: np.ndarray) -> "Sensitivity":
        """With each parameter's derivatives times its factor."""

    def by_line(self, precision: type = np.float64) -> np.ndarray:
        """(channel, line, parameter), in a new array of at least that precision."""

    def by_window(self, windows: Windows, weights: np.ndarray) -> np.ndarray:
        """(channel, window, parameter): sums over lines, with (channel, line) weights."""


@dataclass(frozen=True, eq=False)
class DenseSensitivity:
    """Every derivative written out."""

    values: np.ndarray  # (channel, line, parameter)

    def scaled(self, factors: np.ndarray) -> "DenseSensitivity":
        """With each parameter's derivatives times its factor."""
        return DenseSensitivity(self.values * factors)

    def by_line(self, precision: type = np.float64) -> np.ndarray:
        """(channel, line, parameter): a copy of the derivatives."""
        return self.values.copy()

    def by_window(self, windows: Windows, weights: np.ndarray) -> np.ndarray:
        """(channel, window, parameter): sums over lines, with (channel, line) weights."""
        weighted = self.values * weights[:, :, None]
        return np.array([windows.matrix @ lines for lines in weighted])


@dataclass(frozen=True, eq=False)
class FactoredSensitivity:
    """Derivatives kept as factors, so that they can be summed over lines before they are multiplied out.

    The derivative of channel c on line l is Re(scales[c, l] basis[:, l]) @ weights[c].
    """

    scales: np.ndarray  # (channel, line), complex
    basis: np.ndarray  # (term, line), complex
    weights: np.ndarray  # (channel, term, parameter)

    def scaled(self, factors: np.ndarray) -> "FactoredSensitivity":
        """With each parameter's derivatives times its factor."""
        return replace(self, weights=self.weights * factors)

    def condensed(self, omega: np.ndarray) -> "FactoredSensitivity":
        """The same derivatives from fewer terms, given the lines' frequencies.

        Most modes lie far above the band. Their terms are smooth in it, so a few polynomials span them all.
        """
        terms, lines = self.basis.shape
        if terms < _FEWEST_TERMS or lines < _FEWEST_LINES or len(self.scales) < _FEWEST_CHANNELS:
            return self
        polynomials = chebvander(2 * (omega - omega.min()) / np.ptp(omega) - 1, _POLYNOMIALS - 1)
        # A resonance between the fitted lines shows too, since its flanks are no polynomial either.
        fitted = np.linspace(0, lines - 1, min(lines, _FITTED_LINES)).round().astype(int)
        triangle = np.linalg.qr(polynomials[fitted]).R
        polynomials = np.linalg.pinv(triangle.T) @ polynomials.T  # orthonormal on the fitted lines
        # Real and imaginary parts are fitted apart, since the weights are real.
        spanning = np.vstack([polynomials, 1j * polynomials])
        parts = self.basis.take(fitted, axis=1).view(float)
        spanning_parts = spanning.take(fitted, axis=1).view(float)
        coefficients = parts @ spanning_parts.T
        missed = coefficients @ spanning_parts
        missed -= parts
        is_smooth = np.vecdot(missed, missed) <= _SMOOTH**2 * np.vecdot(coefficients, coefficients)
        if np.count_nonzero(is_smooth) <= len(spanning):
            return self
        of_polynomials = (coefficients.T * is_smooth) @ self.weights
        weights = np.concatenate([self.weights[:, ~is_smooth], of_polynomials], axis=1)
        return FactoredSensitivity(self.scales, np.vstack([self.basis[~is_smooth], spanning]), weights)

    def by_line(self, precision: type = np.float64) -> np.ndarray:
        """(channel, line, parameter): the factors multiplied out, a tile of lines at a time."""
        scales: np.ndarray = np.stack([self.scales.real, -self.scales.imag], axis=1, dtype=precision)
        weights: np.ndarray = self.weights.astype(precision)
        sensitivity: np.ndarray = np.empty((*self.scales.shape, weights.shape[2]), precision)
        step = max(_LEAST_TILE_LINES, _TILE_BYTES // (len(self.basis) * weights.itemsize))
        for start in range(0, self.scales.shape[1], step):
            tile = slice(start, start + step)
            part = self.basis[:, tile]
            basis: np.ndarray = np.stack([part.real, part.imag], dtype=precision)
            for channel, channel_weights in enumerate(weights):
                terms = np.einsum("kl,ktl->tl", scales[channel, :, tile], basis)
                np.matmul(terms.T, channel_weights, out=sensitivity[channel, tile])
        return sensitivity

    def by_window(self, windows: Windows, weights: np.ndarray) -> np.ndarray:
        """(channel, window, parameter): sums over lines, with (channel, line) weights."""
        groups = _channel_groups(len(self.scales))
        return np.concatenate([self._by_window(windows, weights, group) for group in groups])

    def _by_window(self, windows: Windows, weights: np.ndarray, group: slice) -> np.ndarray:
        overlap = len(windows.shares)
        # As pairs of reals, Re(a b) is the dot product of conj(a) and b.
        conjugates = (self.scales[group] * weights[group]).conj()
        channels = len(conjugates)
        left = (windows.shares * conjugates[:, None, :]).view(float).reshape(channels * overlap, -1)
        right = self.basis.view(float)
        terms = np.zeros((channels, len(windows.edges) - 2 + overlap, len(right)))
        # The edges are doubled, since each line now takes two columns.
        for cell, (start, stop) in enumerate(pairwise(2 * windows.edges)):
            sums = left[:, start:stop] @ right[:, start:stop].T
            terms[:, cell : cell + overlap] += sums.reshape(channels, overlap, -1)
        return terms @ self.weights[group]


def reciprocal(frf: np.ndarray) -> np.ndarray:
    """One over the FRF; zero where the FRF is zero, as between parts that are not connected."""
    result = np.empty_like(frf)
    for part in _channel_groups(len(frf)):
        np.divide(frf[part].conj(), frf[part].real ** 2 + frf[part].imag ** 2 + 1e-300, out=result[part])
    return result


def _channel_groups(channels: int) -> list[slice]:
    """A few channels at a time, so that temporary arrays stay small."""
    return [slice(start, start + _CHANNELS_AT_ONCE) for start in range(0, channels, _CHANNELS_AT_ONCE)]
