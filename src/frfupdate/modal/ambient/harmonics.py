"""Tells a machine's harmonic from a lightly damped mode, by its envelope.

A mode's amplitude rises and falls with its random excitation, or decays after a hit. A harmonic's is steady,
even if the machine's speed wanders. With the squared envelope e and the share ν of it that is noise,

    v = (var(e) / mean(e)² - 1) / (1 - ν)² + 1

is 0 for a harmonic and about 1 for a mode under random forces.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import fft

from frfupdate.modal.ambient.peaks import NARROW, NARROWEST, Peak
from frfupdate.modal.ambient.spectrum import Spectrum
from frfupdate.modal.ambient.subspace import Pole
from frfupdate.modal.significance import RARITY

# A structure in service has more damping. This also tells a harmonic whose envelope noise or a mode hides.
_LEAST_DAMPING = 0.0003
_FEWEST_LINES = 8  # of the band in which the envelope is taken, on each side
_STEPS_PER_LINE = 4
_STDS = 3
# A harmonic's v is below the ripple, plus ν, plus the record's time constants over this number if it wanders.
# A mode's v scatters, the more the shorter its record, but fewer than 1 in 500 simulated ones come so low.
_RIPPLE = 0.06
_TIME_CONSTANTS = 300.0
_STEADY = 0.3  # at most


def is_harmonic(spectrum: Spectrum, peak: Peak) -> bool:
    """The envelope is taken in ever wider bands, since a harmonic may wander far from its highest line."""
    pole = peak.pole
    if not _LEAST_DAMPING < pole.half_width / pole.hz < NARROW:
        return bool(pole.half_width < _LEAST_DAMPING * pole.hz)
    reach = max(_FEWEST_LINES / spectrum.seconds, 3 * pole.half_width)
    for each in reach * np.array([1, 2, 4]):
        noise = peak.background_share(each)
        time_constants = 2 * np.pi * pole.half_width * spectrum.seconds
        limit = min(_STEADY, _RIPPLE + noise + time_constants / _TIME_CONSTANTS)
        variation = _variation(spectrum, peak.lines[np.abs(peak.hz - pole.hz) <= each])
        if variation - 1 < (limit - 1) * (1 - noise) ** 2 and noise < 0.5:
            return True
    return False


def weak_harmonic(spectrum: Spectrum, vague: Pole, others: Sequence[Pole]) -> list[Peak]:
    """The one, if any, at the highest line near a vague pole. It has too little power to give a sharp one."""
    reach = _STDS * vague.hz_std + 1 / spectrum.seconds
    if vague.half_width > NARROW * vague.hz or any(abs(each.hz - vague.hz) < reach for each in others):
        return []
    around = Peak.of(spectrum, vague, others)
    line = np.argmax(np.abs(around.lines) * (np.abs(around.hz - vague.hz) <= reach))
    tone = replace(vague, hz=around.hz[line], half_width=NARROWEST / spectrum.seconds)
    peak = Peak.of(spectrum, tone, others).refined()
    return [peak] if peak.evidence >= 2 * RARITY and is_harmonic(spectrum, peak) else []


def _variation(spectrum: Spectrum, lines: np.ndarray) -> float:
    """var(e) / mean(e)², away from gaps and the record's ends."""
    steps = _STEPS_PER_LINE * len(lines)
    broken = np.pad(spectrum.missing_share(steps) > 0.25, _STEPS_PER_LINE, constant_values=True)
    usable = np.convolve(broken, np.ones(2 * _STEPS_PER_LINE + 1), "valid") == 0
    if np.count_nonzero(usable) < steps / 4:
        return np.inf
    envelope = np.abs(fft.ifft(lines, steps)[usable]) ** 2
    return float(envelope.var() / envelope.mean() ** 2)
