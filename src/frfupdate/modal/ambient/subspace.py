"""Covariance-driven stochastic subspace identification (SSI) in one band of a spectrum.

The band's lines are transformed back into a complex signal y_t, which is the record filtered and decimated.
With its past p_t = (y_t-1, ..., y_t-r) and its future f_t = (y_t, ..., y_t+r-1):

    E[f f']^-½ E[f p'] E[p p']^-½ = U S V'        O = E[f p'] E[p p']^-½ V        O↑ A = O↓

S holds the canonical correlations. The order is the number of them that noise would not give, so there is no
stabilization diagram. O↓ is the observability matrix O↑ one step later, and A's eigenvalues are the poles.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft, linalg

from frfupdate.modal.ambient.spectrum import Spectrum, channel_scales, direction_covariance

# The Hankel matrix has so many lags, but within these numbers of rows. Each needs so many lines, since more
# rows fit the noise, which overstates the damping.
_LAGS = 7
_FEWEST_ROWS = 24
_LINES_PER_ROW = 24
_FEWEST_LINES_PER_ROW = 8
_MOST_COMPONENTS = 12  # of the channels; a band seldom has more modes
# A floor under the covariances, as a share of their mean. Without it, data that have no noise show poles in
# their round-off.
_FLOOR = 1e-5
_MOST_SHARE = 0.15  # of rows to independent steps; beyond it, noise correlates as strongly as a mode
_GUARD = 3  # steps on each side of a jump in the record, in which the band's filter rings
_MOST_FILLED = 0.25  # the share of a step that may have been interpolated
# Variances come from the scatter of so many parts of the record: the method of batch means. The factor is
# that of Student's distribution, times what the first-order errors lack in simulated tests.
BATCHES = 24
_VARIANCE_FACTOR = 1.2 * BATCHES / (BATCHES - 3)


@dataclass(frozen=True, eq=False)
class Pole:
    """Frequencies are in Hz, and each `_std` is one standard deviation."""

    hz: float  # damped
    half_width: float  # ζ f
    hz_std: float
    half_width_std: float
    shape: np.ndarray  # complex, at any scale
    shape_covariance: np.ndarray  # of its real part, and of its imaginary part
    power: float  # the integral of the modal coordinate's squared lines over the frequency
    excited_seconds: float  # the length of a record under steady forces that would tell as much

    def is_like(self, other: "Pole") -> bool:
        """Whether the two resonance curves correlate by more than a half."""
        widths = abs(self.half_width), abs(other.half_width)
        return bool(4 * np.sqrt(np.prod(widths)) * sum(widths) > sum(widths) ** 2 + (self.hz - other.hz) ** 2)

    def density_at(self, other: "Pole") -> float:
        """The mean of the coordinate's squared lines, weighted by the other's resonance."""
        width = abs(self.half_width) + abs(other.half_width)
        return self.power / np.pi * width / (width**2 + (other.hz - self.hz) ** 2)


class _Band(NamedTuple):
    first: int  # line
    seconds: float
    scales: np.ndarray  # (channel, 1), by which the lines were divided
    flattening: np.ndarray  # by which each line was multiplied
    signals: np.ndarray  # (channel, step)
    reduced: np.ndarray  # (component, step)
    usable: np.ndarray  # of the steps
    duty: float  # the share of the record that is in effect excited


def poles_in_band(spectrum: Spectrum, first: int, last: int, spares: Sequence[int]) -> Iterator[list[Pole]]:
    """Those lines' poles, for each number of spare ones. Any near the ends may only stand for the cut."""
    scales = channel_scales(spectrum.values[:, first:last])
    lines = spectrum.values[:, first:last] / scales.astype(np.float32)
    flattening = _flattening(lines, first)
    lines *= flattening
    count = last - first
    rows = max(count // _LINES_PER_ROW, min(_FEWEST_ROWS, count // _FEWEST_LINES_PER_ROW))
    components = min(len(lines), _MOST_COMPONENTS, int(np.sqrt(1.5 * rows)))
    lags = min(max(_LAGS, _FEWEST_ROWS // components), rows // components)
    usable = _usable_steps(spectrum.missing_share(count), lags)
    if np.count_nonzero(usable) < 4 * components * lags:
        return
    basis = _principal_components(lines, components)
    signals = fft.ifft(lines, overwrite_x=True)
    reduced = (basis @ signals).astype(complex)

    covariance = _hankel_covariance(reduced, lags, usable)
    covariance += _FLOOR * covariance.diagonal().real.mean() * np.eye(len(covariance))
    duty = _duty(reduced, covariance, lags, usable)
    band = _Band(first, spectrum.seconds, scales, flattening, signals, reduced, usable, duty)
    for realization in _realizations(covariance, components, duty * np.count_nonzero(usable), spares):
        yield _poles(band, *realization)


def _poles(band: _Band, factors: np.ndarray, of_future: np.ndarray, of_past: np.ndarray) -> list[Pole]:
    """With their shapes, and the first-order errors of both."""
    first, seconds, scales, flattening, signals, reduced, usable, duty = band
    count = len(usable)
    lags = of_past.shape[1] // len(reduced)
    # Two estimates of the modal coordinates, whose noises are independent.
    ahead = _filtered(reduced, of_future, 0)
    behind = _filtered(reduced, of_past, -lags) * usable
    edges = [batch[0] for batch in np.array_split(np.flatnonzero(usable), BATCHES)] + [count]
    instruments = behind.conj() / np.count_nonzero(usable)

    def by_batch(values: np.ndarray) -> np.ndarray:
        return np.array(
            [values[:, start:end] @ instruments[:, start:end].T for start, end in pairwise(edges)]
        )

    # E[ahead behind'] is the identity, so an estimate errs by the mean of its residual times `behind`.
    of_matrix = by_batch(np.roll(ahead, -1, axis=1) - factors[:, None] * ahead)
    errors = of_matrix.diagonal(axis1=1, axis2=2).T / factors[:, None]
    parts = by_batch(signals)
    shapes = parts.sum(axis=0)
    # An error of A off its diagonal mixes two shapes, the more the closer their poles are.
    gaps = factors - factors[:, None] + np.diag(np.full(len(factors), np.inf))
    parts += shapes @ (of_matrix / gaps - by_batch(ahead))
    # An error along the shape only scales it.
    parts -= shapes * (np.sum(shapes.conj() * parts, axis=1) / np.sum(np.abs(shapes) ** 2, axis=0))[:, None]
    parts *= scales

    in_hz = count / seconds / (2 * np.pi)
    places = np.angle(factors) / (2 * np.pi) % 1 * count
    levelled = np.interp(places, np.arange(count), flattening)
    powers = 2 * np.pi * in_hz * count / np.mean(np.abs(behind[:, usable]) ** 2, axis=1) / levelled**2
    return [
        Pole(
            hz=(first + places[k]) / seconds,
            half_width=-in_hz * np.log(np.abs(factors[k])),
            hz_std=in_hz * np.sqrt(_VARIANCE_FACTOR * np.sum(errors[k].imag ** 2)),
            half_width_std=in_hz * np.sqrt(_VARIANCE_FACTOR * np.sum(errors[k].real ** 2)),
            shape=scales[:, 0] * shapes[:, k],
            shape_covariance=_VARIANCE_FACTOR * (parts[:, :, k].T @ parts[:, :, k].conj()).real / 2,
            power=powers[k],
            excited_seconds=duty * seconds * usable.mean(),
        )
        for k in np.argsort(places)
    ]


def _flattening(lines: np.ndarray, first: int) -> np.ndarray:
    """The power of the frequency that levels the band's two halves. It moves no pole."""
    numbers = np.arange(first, first + lines.shape[1])
    low, high = (np.median(channel_scales(half)) for half in np.array_split(lines, 2, axis=1))
    lower, upper = np.quantile(numbers, [0.25, 0.75])
    return ((numbers / lower) ** (np.log(low / high) / np.log(upper / lower))).astype(np.float32)


def _principal_components(lines: np.ndarray, count: int) -> np.ndarray:
    """As (component, channel)."""
    return np.linalg.eigh(direction_covariance(lines))[1][:, ::-1][:, :count].conj().T


def _usable_steps(missing_share: np.ndarray, lags: int) -> np.ndarray:
    """Those whose past and future reach neither a gap nor the record's ends."""
    reach = lags + _GUARD
    broken = np.pad(missing_share > _MOST_FILLED, reach, constant_values=True)
    return np.convolve(broken, np.ones(2 * reach + 1), "valid") == 0


def _hankel_covariance(signals: np.ndarray, lags: int, usable: np.ndarray) -> np.ndarray:
    """That of (y_t-r, ..., y_t+r) over the usable t: the circular one, which is cheap, less the other t."""
    size, count = signals.shape
    offsets = np.arange(-lags, lags + 1)
    wrapped = np.hstack([signals, signals[:, : 2 * lags]])
    conjugate = signals.conj().T
    later = np.array([wrapped[:, lag : lag + count] @ conjugate for lag in range(2 * lags + 1)])
    by_lag = np.concatenate([later[:0:-1].conj().mT, later])
    whole = (
        by_lag[offsets[:, None] - offsets + 2 * lags].transpose(0, 2, 1, 3).reshape(size * len(offsets), -1)
    )
    unusable = np.flatnonzero(~usable)
    for steps in np.array_split(unusable, len(unusable) // 4096 + 1):
        columns = signals[:, (offsets[:, None] + steps) % count].transpose(1, 0, 2).reshape(len(whole), -1)
        whole -= columns @ columns.conj().T
    return whole / np.count_nonzero(usable)


def _duty(signals: np.ndarray, covariance: np.ndarray, lags: int, usable: np.ndarray) -> float:
    """E[e]² / E[e before × e after], of the power e that the past does not predict: 1 for steady forces.

    Forces that come in bursts, as under traffic, raise the variance of each covariance by its inverse.
    """
    size = len(signals)
    rows = size * lags
    root = np.linalg.cholesky(covariance[: rows + size, : rows + size])
    whitening = linalg.solve_triangular(root, np.eye(rows + size), lower=True)[rows:]
    power = np.sum(np.abs(_filtered(signals, whitening, -lags)) ** 2, axis=0)[usable]
    means = np.convolve(power, np.ones(lags) / lags, "valid")
    return float(min(1.0, power.mean() ** 2 / np.mean(means[lags:] * means[:-lags])))


def _realizations(
    covariance: np.ndarray, size: int, steps: float, spares: Sequence[int]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """A's eigenvalues, and the (pole, row) weights that give their coordinates from future and past."""
    rows = (len(covariance) - size) // 2
    past, future = slice(0, rows), slice(rows, 2 * rows)
    root_past, root_future = (np.linalg.cholesky(covariance[each, each]) for each in (past, future))
    white_past, white_future = (
        linalg.solve_triangular(root, np.eye(len(root)), lower=True) for root in (root_past, root_future)
    )
    _, correlations, right = np.linalg.svd(white_future @ covariance[future, past] @ white_past.conj().T)
    # The largest canonical correlation of two unrelated vectors of this length: the edge of Wachter's law.
    share = min(rows / steps, _MOST_SHARE)
    significant = int(np.count_nonzero(correlations > 2 * np.sqrt(share * (1 - share))))
    for order in dict.fromkeys(max(1, min(significant + spare, rows // 2)) for spare in spares):
        of_past = right[:order] @ white_past
        observability = covariance[rows:, past] @ of_past.conj().T
        of_future = np.linalg.pinv(white_future @ observability[:rows]) @ white_future
        factors, vectors = np.linalg.eig(of_future @ observability[size:])
        yield factors, np.linalg.solve(vectors, of_future), vectors.conj().T @ of_past


def _filtered(signals: np.ndarray, weights: np.ndarray, start: int) -> np.ndarray:
    """Σ_j w_j y_t+start+j, for each row of weights."""
    size, count = signals.shape
    lags = weights.shape[1] // size
    wrapped = signals[:, np.arange(start, start + count + lags) % count]
    result = np.zeros((len(weights), count), complex)
    for lag in range(lags):
        result += weights[:, lag * size : (lag + 1) * size] @ wrapped[:, lag : lag + count]
    return result
