"""Which poles of a fit are modes of the structure, and why the others are not.

A real test departs from the modal form by far more than its noise: hits differ, peaks leak, joints are
slightly non-linear. So a pole is judged by its share of the measured power, and against that departure.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from frfupdate.modal.hum import near_mains
from frfupdate.modal.merging import corrections
from frfupdate.modal.poles import MOST_MODAL_DAMPING, Fit, covariance
from frfupdate.modal.powers import Powers, pole_powers
from frfupdate.modal.significance import support
from frfupdate.modal.uncertainty import misfit_factor

Reason = Literal[
    "outside the band", "no peak", "hum", "spike", "faint", "side band", "suspension", "dropped", "harmonic"
]

# The next four were chosen on measured tests; see docs/modes.md. A pole with this share of the power at its
# top is a mode. A weaker one needs so many times the power of the test's departure from the modal form (ten
# times its amplitude), or of the residual at its top. Poles with more than the last share cancel each other.
STRONG_SHARE = 0.1
OVER_DEPARTURE = 100.0
OVER_RESIDUAL = 300.0
CANCELLED_SHARE = 10.0
# A pole with less makes no peak of 3 dB. It must then be nearly real, and have a damping that is known to
# this relative standard deviation.
PEAK_SHARE = 0.5
VAGUE_DAMPING = 0.1
# The imaginary share of squared amplitudes is near 0 for a mode, and 0.5 for a random phase, as a tone has.
NEARLY_REAL = 0.25
# A swing of the structure, at up to this share of a mode's frequency, gives the mode side bands. These have
# under this share of its amplitude, its width within this factor, and its shape to this MAC.
SIDE_BAND_DISTANCE = 0.12
SIDE_BAND_AMPLITUDE = 0.1
SIDE_BAND_WIDTH = 2.0
SIDE_BAND_MAC = 0.9
SIDE_BAND_CHANNELS = 3  # with fewer, shapes are often alike by chance
# A suspension has at most six modes. They lie further below the first elastic mode than a cantilever's
# first does below its second (a factor of 6.3), and cords or foam damp them more than the structure.
SUSPENSION_MODES = 6
SUSPENSION_GAP = 8.0
SUSPENSION_DAMPING = 0.02
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Screening:
    """The judgement on each pole of a fit."""

    reasons: list[Reason | None]  # None for a mode
    modes: np.ndarray  # the positions of the modes, in ascending order of frequency
    share: np.ndarray  # of the measured power within each pole's half-width
    departure: float  # of the FRFs from the modal form, as a share of their amplitude


def screen(fit: Fit) -> Screening:
    """Judge each pole."""
    poles = fit.poles
    at_top, over_peak, flank_evidence = pole_powers(fit)
    evidence = fit.evidence * fit.covered
    share = at_top.own / (at_top.measured + _TINY)
    has_flanks = support(flank_evidence + 1) >= 1
    is_complex = (
        np.average(np.sin(np.angle(fit.amplitudes)) ** 2, axis=0, weights=evidence + 1e-9) > NEARLY_REAL
    )
    like_a_tone = is_complex & (poles.damping * poles.hz < fit.line_spacing / 2)
    misfit = misfit_factor(fit)
    corrects = corrections(fit)
    faults: dict[Reason, np.ndarray] = {
        "outside the band": ~evidence.any(axis=0),
        "no peak": poles.damping > MOST_MODAL_DAMPING,
        "hum": near_mains(poles.hz, fit.line_spacing) & (like_a_tone | ~has_flanks),
        "spike": ~has_flanks,
        "side band": corrects.any(axis=1) | (_side_bands(fit) & (share < PEAK_SHARE)),
        "faint": (support(evidence / misfit) < 1) | (share > CANCELLED_SHARE),
    }
    strong = ~np.any(list(faults.values()), axis=0) & (share >= STRONG_SHARE)
    departure = _departure(over_peak, corrects, strong)
    clear = (share > OVER_DEPARTURE * departure**2) | (at_top.own > OVER_RESIDUAL * at_top.residual)
    damping_variance = np.abs(covariance(fit).diagonal()[len(share) :]) * misfit
    is_vague = damping_variance > (VAGUE_DAMPING * poles.damping) ** 2
    faults["faint"] |= ~(strong | clear) | ((share < PEAK_SHARE) & (is_complex | is_vague))

    reasons = [next((why for why, has in faults.items() if has[pole]), None) for pole in range(len(share))]
    modes = np.array([pole for pole in np.argsort(poles.hz) if reasons[pole] is None], dtype=int)
    suspension = _suspension(fit, modes)
    for pole in suspension:
        reasons[pole] = "suspension"
    return Screening(reasons, modes[len(suspension) :], share, departure)


def _departure(powers: Powers, corrects: np.ndarray, strong: np.ndarray) -> float:
    """The relative rms amplitude, beyond noise, that one pole for each strong peak leaves unfitted."""
    if not strong.any():
        return 0.0
    excess = powers.residual - powers.noise
    doubt = 3 * np.sqrt(powers.noise_variance)
    low, high = (np.maximum(0, [excess - doubt, excess + doubt]) + powers.own @ corrects)[:, strong]
    measured = powers.measured[strong]
    # A mode that is yet to be found raises its neighbours' residual, so the cleanest peaks bound the median.
    return float(np.sqrt(min(np.median(low / measured), np.quantile(high / measured, 0.25, method="lower"))))


def _side_bands(fit: Fit) -> np.ndarray:
    """Whether each pole is a weak copy of a neighbour: of its shape, or with a twin on its other side."""
    hz = fit.poles.hz
    constants = np.abs(fit.amplitudes * fit.covered) * hz**2
    size = np.linalg.norm(constants, axis=0) + _TINY
    width = np.maximum(fit.poles.damping * hz, fit.line_spacing / 2)
    beside = (
        (np.abs(hz[:, None] / hz - 1) < SIDE_BAND_DISTANCE)
        & (size[:, None] < SIDE_BAND_AMPLITUDE * size)
        & (np.abs(np.log(width[:, None] / width)) < np.log(SIDE_BAND_WIDTH))
    )
    unit = constants / size
    same_shape = ((unit.T @ unit) ** 2 > SIDE_BAND_MAC) & (len(unit) >= SIDE_BAND_CHANNELS)
    found = np.any(beside & same_shape, axis=1)
    for weak, strong in np.argwhere(beside):
        mirrored = np.abs(hz + hz[weak] - 2 * hz[strong]) < width[strong]
        found[weak] |= np.any(mirrored & beside[:, strong])
    return found


def _suspension(fit: Fit, modes: np.ndarray) -> np.ndarray:
    """The lowest of these ascending modes, if they look like a structure bouncing on soft supports."""
    hz = fit.poles.hz[modes]
    damping = fit.poles.damping[modes]
    for count in range(min(SUSPENSION_MODES, len(modes) - 1), 0, -1):
        far_below = hz[count] > SUSPENSION_GAP * hz[count - 1]
        soft = np.median(damping[:count]) > max(SUSPENSION_DAMPING, 1.5 * np.median(damping[count:]))
        if far_below and soft:
            return modes[:count]
    return modes[:0]
