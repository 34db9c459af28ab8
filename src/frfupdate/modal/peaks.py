"""Where the residual of a fit still looks like a resonance: a matched filter over frequency and width."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from frfupdate.core.frf import decibels
from frfupdate.modal.condensing import squared
from frfupdate.modal.poles import LEAST_DAMPING, MOST_DAMPING, Fit, Poles
from frfupdate.modal.prominence import prominent_peaks
from frfupdate.modal.screening import STRONG_SHARE
from frfupdate.modal.significance import chance_level

# The half-widths of the filters, in values, start here and grow by this factor. A peak between two of
# them loses under a fifth of its score.
NARROWEST = 1.0
WIDTH_FACTOR = 2.5
# The widest filter, as a share of all values. Anything wider is left to the residual terms.
WIDEST_SHARE = 0.2
# A filter's pole is double, which keeps it local. It best matches a simple pole of this share of its width.
POLE_WIDTH = 0.4
# Peaks within so many half-widths of a stronger one may be its flanks, and wait for the next round.
FLANK_WIDTHS = 2.0
# Peaks this far below the strongest may be its far flanks too.
WEAKEST_SHARE = 0.003
# -ln(false alarm probability). Lower than a pole needs to stay, as a filter only roughly matches it.
RARITY = 9.0
# A single pole gives the start where it leaves under this share of what a straight line would.
SINGLE_POLE = 0.3
HALF_POWER_DB = 3.02


class _LocalFit(NamedTuple):
    """One pole fitted to the residual on a few lines."""

    start: tuple[float, float] | None  # its frequency and half-width; None if one pole does not fit
    share: float  # the residual's, of the measured power there
    has_peak: bool  # whether the residual is higher within those lines than at their ends


def pick_peaks(fit: Fit) -> Poles:
    """Starting values for the clear peaks of the summed mobilities, in a fit without poles."""
    hz = _search_lines(fit)
    power = np.zeros(len(hz))
    noise = np.zeros(len(hz))
    for traces in fit.groups:
        used = np.isfinite(traces.scatter).all(axis=0)
        if used.any():
            for total, squares in ((power, squared(traces.receptance)), (noise, traces.scatter)):
                total += np.interp(hz, traces.hz[used], squares.sum(axis=0)[used], left=0, right=0) * hz**2
    amplitude = np.sqrt(power)
    margin = 2 * np.sqrt(noise)
    starts = []
    for line, left, right in prominent_peaks(decibels(amplitude), HALF_POWER_DB):
        base = max(amplitude[side] + margin[side] for side in (left, right))
        # The scatter at a sharp peak is its own curvature, so a peak of 10 dB needs no margin of its own.
        if amplitude[line] < base + margin[line] and power[line] < 10 * base**2:
            continue
        below = power[left : right + 1] < power[line] / 2
        low = left + np.flatnonzero(below[: line - left])[-1]
        high = line + np.flatnonzero(below[line - left :])[0]
        local = _local_fit(fit, hz[max(low - 1, 0)], hz[min(high + 1, len(hz) - 1)])
        starts.append(local.start or (hz[line], (hz[high] - hz[low]) / 3))
    return _poles(fit, starts)


def propose(fit: Fit, least_share: float, most: int) -> Poles:
    """Starting values for the poles that the fit seems to lack, strongest first.

    These are the residual's peaks with a strong share of the measured power, and others that either look
    like one pole or hold `least_share`: at `most` so many.
    """
    hz = _search_lines(fit)
    count = 1 + int(np.log(WIDEST_SHARE * len(hz) / NARROWEST) / np.log(WIDTH_FACTOR))
    widths = NARROWEST * WIDTH_FACTOR ** np.arange(count)
    scores = _scores(fit, hz, widths)
    least_weak_score = WEAKEST_SHARE * scores.max()
    is_peak = (scores > chance_level(len(fit.amplitudes), RARITY)) & (scores == maximum_filter1d(scores, 3))
    rows, lines = np.nonzero(is_peak)
    order = np.argsort(-scores[rows, lines], kind="stable")
    rows, lines = rows[order], lines[order]

    starts: list[tuple[float, float]] = []
    while len(rows) and len(starts) < most:
        width, line = widths[rows[0]], lines[0]
        local = _local_fit(fit, *hz[np.clip([line - int(width) - 1, line + int(width) + 1], 0, len(hz) - 1)])
        start = local.start or (hz[line], POLE_WIDTH * width * np.diff(hz[max(0, line - 1) : line + 2]).min())
        is_strong = (local.start or local.has_peak) and local.share >= STRONG_SHARE
        is_plausible = local.start or local.share >= least_share
        if is_strong or (is_plausible and scores[rows[0], line] > least_weak_score):
            starts.append(start)
        apart = np.abs(lines - line) > FLANK_WIDTHS * np.maximum(widths[rows], width)
        rows, lines = rows[apart], lines[apart]
    return _poles(fit, starts)


def start_near(fit: Fit, hz: float, reach: float) -> Poles:
    """A starting value for a pole within `reach` of that frequency, both in Hz."""
    return _poles(fit, [_local_fit(fit, hz - reach, hz + reach).start or (hz, reach / 2)])


def _poles(fit: Fit, starts: list[tuple[float, float]]) -> Poles:
    hz, half_width = np.reshape(starts, (-1, 2)).T
    return Poles.steady(hz, np.clip(half_width / hz, LEAST_DAMPING, MOST_DAMPING), len(fit.amplitudes))


def _local_fit(fit: Fit, low: float, high: float) -> _LocalFit:
    """Levy's linear fit (1959) of r (f - p) = a + b f to the residual r, with one pole p for all channels."""
    products = np.zeros((2, 2), dtype=complex)
    residual_power = measured_power = 0.0
    has_peak = False
    centre = (low + high) / 2
    for traces, _, fitted in fit.by_group():
        span = slice(*np.searchsorted(traces.hz, [low, np.nextafter(high, np.inf)]))
        offset = traces.hz[span] - centre
        if len(offset) < 3:
            continue
        measured = traces.receptance[:, span]
        residual = measured - fitted[:, span]
        by_line = squared(residual).sum(axis=0)
        mobility = by_line * traces.hz[span] ** 2
        has_peak |= mobility[1:-1].max() > max(mobility[0], mobility[-1])
        residual_power += by_line.sum()
        measured_power += np.vdot(measured, measured).real
        # r and r f, each without its best straight line
        columns = np.array([residual, residual * offset]) * traces.weight[:, span].max(axis=1, keepdims=True)
        slope = (offset - offset.mean()) / np.linalg.norm(offset - offset.mean())
        columns -= columns.mean(axis=2, keepdims=True) + (columns @ slope)[:, :, None] * slope
        columns = columns.reshape(2, -1)
        products += columns.conj() @ columns.T
    size = products[0, 0].real
    if not size:
        return _LocalFit(None, 0.0, False)
    pole = products[0, 1] / size
    unfitted = products[1, 1].real / size - abs(pole) ** 2
    reach = (high - low) / 2
    fits = abs(pole.real) < reach and unfitted < SINGLE_POLE**2 * (pole.imag**2 + (reach / 2) ** 2)
    start = (centre + pole.real, abs(pole.imag)) if fits else None
    return _LocalFit(start, residual_power / measured_power, has_peak)


def _search_lines(fit: Fit) -> np.ndarray:
    """The frequencies of the longest group's values, and those of the others wherever it has none."""
    hz, *others = sorted((traces.hz for traces in fit.groups), key=len, reverse=True)
    for other in others:
        after = np.clip(np.searchsorted(hz, other), 1, len(hz) - 1)
        distance = np.minimum(np.abs(hz[after] - other), np.abs(hz[after - 1] - other))
        hz = np.union1d(hz, other[distance > np.gradient(other)])
    return hz


def _scores(fit: Fit, hz: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The fall in cost that each filter would bring at each line, over all channels, as (width, line)."""
    size = fft.next_fast_len(3 * len(hz) // 2, real=True)
    offsets = fft.fftfreq(size, 1 / size)
    filters = (1 + 1j * offsets / widths[:, None]) ** -2
    filter_spectra = fft.fft(filters).conj()
    power_spectra = fft.rfft(squared(filters))

    total = np.zeros((len(widths), len(hz)))
    for traces, _, fitted in fit.by_group():
        count = len(traces.hz)
        # In the measured quantity the weights vary least, which keeps the FFT's rounding harmless.
        weight = traces.weight / np.sqrt(traces.gain)
        weight /= weight.max(axis=1, keepdims=True)
        residual_spectra = fft.fft((traces.receptance - fitted) * (traces.weight * weight), size)
        weight_spectra = fft.rfft(weight**2, size)
        for row in range(len(widths)):
            match = fft.ifft(residual_spectra * filter_spectra[row])[:, :count]
            energy = fft.irfft(weight_spectra * power_spectra[row], size)[:, :count]
            scores = np.sum(squared(match) / np.maximum(energy, 1e-12), axis=0)
            # Where a channel has no lines it adds what noise would.
            total[row] += np.interp(hz, traces.hz, scores, left=len(weight), right=len(weight))
    return total
