"""The resonances in one record: the poles of overlapping bands, less those that make no peak."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from frfupdate.modal.ambient.harmonics import is_harmonic, weak_harmonic
from frfupdate.modal.ambient.peaks import NARROW, Peak
from frfupdate.modal.ambient.shapes import Shape, real_shape
from frfupdate.modal.ambient.spectrum import Spectrum, channel_scales
from frfupdate.modal.ambient.subspace import BATCHES, Pole, poles_in_band
from frfupdate.modal.choices import RARITY, REACH

FEWEST_CYCLES = 8  # of a mode in a record
FEWEST_LINES = 64
MOST_DAMPING = 0.1  # a broader peak does not fit into a band
_BAND_RATIO = 2**0.5
_BAND_LINES = 128  # at least
_MARGIN = 0.75  # on each side of a band, as a share of its width
_PLAY = 0.22  # likewise: how far from its end a band may meet the next
# Poles beyond the significant ones. Without any, a weak mode would bias the others.
_SPARES = (3, 1, 0)
# These two part the true poles from the spurious ones in simulated tests.
_VAGUE_SHARE = 0.2
_VAGUE_BOUNDS = 3.5
_ADDED_REACH = 0.1  # of the band around a frequency that the study adds, as a share of it
_FEWEST_BATCHES = 4
_ADDED_SPARES = (4,)


class Resonance(NamedTuple):
    """A peak in one record. Each `_std` is one standard deviation, in its estimate's unit."""

    hz: float  # natural
    hz_std: float
    damping: float
    damping_std: float
    shape: Shape
    complexity: float  # the share of the complex shape that the real one lacks
    signal_ratios: np.ndarray  # each channel's squared entry of the complex shape, over its variance
    evidence: float
    height: float
    is_harmonic: bool


def find_resonances(
    spectrum: Spectrum, band: tuple[float, float], add: Sequence[float] = ()
) -> list[Resonance]:
    """Ascending, and down to faint ones. A closer look is taken near each frequency to `add`."""
    low = max(band[0], FEWEST_CYCLES / spectrum.seconds)
    high = min(band[1], (spectrum.lines - FEWEST_CYCLES) / spectrum.seconds)
    candidates = list(_poles(spectrum, low, high))
    peaks = _with_peaks(spectrum, list(filter(_is_sharp, candidates)))
    for pole in filterfalse(_is_sharp, candidates):
        peaks += weak_harmonic(spectrum, pole, [peak.pole for peak in peaks])
    for number, hz in enumerate(add):
        poles = [peak.pole for peak in peaks]
        wanted = sum(abs(other / hz - 1) <= 2 * REACH for other in add[: number + 1])
        if low < hz < high and sum(_is_near(pole, hz) for pole in poles) < wanted:
            peaks = _with_peaks(spectrum, poles + _poles_near(spectrum, hz))
    found = [_resonance(spectrum, peak) for peak in peaks if low <= peak.pole.hz <= high]
    # A harmonic that wanders has several peaks.
    harmonics = [each.hz for each in found if each.is_harmonic]
    found = [
        each
        for each in found
        if each.is_harmonic
        or each.damping > NARROW / 4
        or all(abs(each.hz / hz - 1) > NARROW / 2 for hz in harmonics)
    ]
    return sorted(found, key=lambda each: each.hz)


def _poles(spectrum: Spectrum, low: float, high: float) -> Iterator[Pole]:
    """Half an octave at a time, from the top. Bands meet where neither has a pole, so none comes twice."""
    seconds = spectrum.seconds
    above: list[Pole] = []
    edge = high
    while edge > low:
        width = max(edge * (1 - 1 / _BAND_RATIO), _BAND_LINES / seconds)
        first = max(FEWEST_CYCLES // 2, int((edge - (1 + _MARGIN) * width) * seconds))
        last = min(spectrum.lines, int((edge + _MARGIN * width) * seconds))
        play = _PLAY * width
        poles = _best_poles(spectrum, first, last, edge - width - play, edge + play)
        if edge < high:
            places = edge + play * np.linspace(-1, 1, 41)
            distances = [
                np.abs(places - each.hz) / (width + 100 * each.hz_std)
                for each in filter(_is_sharp, above + poles)
            ]
            meeting = places[np.min([*distances, np.ones(len(places))], axis=0).argmax()]
            yield from (each for each in above if each.hz >= meeting)
            poles = [each for each in poles if each.hz < meeting]
        above = poles
        edge -= width
    yield from above


def _best_poles(spectrum: Spectrum, first: int, last: int, low: float, high: float) -> list[Pole]:
    """Those in a range. Where a spare pole has split a mode into two vague ones, fewer are tried."""
    tried = []
    for poles in poles_in_band(spectrum, first, last, _SPARES):
        poles = [each for each in poles if low <= each.hz <= high and _is_resonant(each)]
        tried.append(poles)
        vague = filterfalse(_is_sharp, poles)
        if not any(one.is_like(other) for one in vague for other in poles if other is not one):
            break
    return max(tried, key=lambda poles: sum(map(_is_sharp, poles)), default=[])


def _is_resonant(pole: Pole) -> bool:
    return abs(pole.half_width) < MOST_DAMPING * pole.hz and pole.half_width > -0.01 * pole.hz


def _is_sharp(pole: Pole) -> bool:
    """A pole that only fits the noise is vague: beside its own width, and beside what the record allows.

    Without noise, a pole with the half-width σ is known to √(σ / π T) from a record of the length T.
    """
    seconds = pole.excited_seconds
    width = max(pole.half_width, 1 / seconds)
    bound = np.sqrt(width / np.pi / seconds)
    return bool(np.hypot(pole.hz_std, pole.half_width_std) < max(_VAGUE_SHARE * width, _VAGUE_BOUNDS * bound))


def _is_near(pole: Pole, hz: float) -> bool:
    return abs(pole.hz - hz) <= max(REACH * hz, pole.half_width)


def _poles_near(spectrum: Spectrum, hz: float) -> list[Pole]:
    line = int(hz * spectrum.seconds)
    reach = max(int(_ADDED_REACH * line), FEWEST_LINES)
    found = poles_in_band(spectrum, max(1, line - reach), min(spectrum.lines, line + reach), _ADDED_SPARES)
    return [each for poles in found for each in poles if _is_resonant(each) and _is_near(each, hz)]


def _with_peaks(spectrum: Spectrum, poles: list[Pole]) -> list[Peak]:
    """Backward elimination, from the least evidence up. The rest are then judged among themselves."""

    def among(kept: list[Pole], pole: Pole) -> Peak:
        return Peak.of(spectrum, pole, [each for each in kept if each is not pole])

    kept = list(poles)
    for pole in sorted(poles, key=lambda each: among(poles, each).evidence):
        if among(kept, pole).evidence < RARITY:
            kept.remove(pole)
    return [among(kept, pole).refined() for pole in kept]


def _resonance(spectrum: Spectrum, peak: Peak) -> Resonance:
    pole = peak.pole
    first, last = np.rint(peak.hz[[0, -1]] * spectrum.seconds).astype(int)
    scales = channel_scales(spectrum.values[:, first:last])[:, 0]
    shape, complexity = real_shape(pole.shape, pole.shape_covariance, scales)
    # A record cannot show a decay that takes much longer than itself.
    half_width = max(pole.half_width, 0.5 / (2 * np.pi * spectrum.seconds))
    hz = float(np.hypot(pole.hz, half_width))
    # The batches may scatter little by chance, but no estimate is surer than the Cramér-Rao bound. Under
    # bursts few batches count, so Student's distribution is wider. And a force whose spectral density slopes
    # as f² moves a peak by ζ² f, which no scatter shows.
    bound = np.sqrt(half_width / (2 * np.pi * pole.excited_seconds))
    freedom = max(BATCHES * pole.excited_seconds / spectrum.seconds, _FEWEST_BATCHES)
    scatter = max(pole.hz_std, bound) * np.sqrt(freedom / (freedom - 2))
    hz_std = float(np.hypot(scatter, half_width**2 / hz))
    return Resonance(
        hz=hz,
        hz_std=hz_std,
        damping=half_width / hz,
        damping_std=pole.half_width_std / hz,
        shape=shape,
        complexity=complexity,
        signal_ratios=np.abs(pole.shape) ** 2 / (2 * pole.shape_covariance.diagonal() + 1e-300),
        evidence=peak.evidence,
        height=peak.height,
        is_harmonic=is_harmonic(spectrum, peak),
    )
