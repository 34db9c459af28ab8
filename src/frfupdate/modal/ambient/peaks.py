"""Whether a pole makes a peak in the spectrum, by a likelihood ratio test.

The channels are combined so that the pole's shape passes and all else is least. Each line's power is then
exponentially distributed about

    μ(f) = Σ_r a_r / (1 + ((f - f_r) / σ_r)²) + a broken line,        a_r ≥ 0,

for the poles r with the half-widths σ_r. That is Whittle's likelihood. It is fitted with the pole and
without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import optimize

from frfupdate.modal.ambient.spectrum import Spectrum, channel_scales, direction_covariance
from frfupdate.modal.ambient.subspace import Pole

_HALF_WIDTHS = 16  # on each side of the pole
_FEWEST_LINES = 64  # likewise
_FLANK = 4  # in half-widths from the peak, where a resonance alone has fallen to a 17th
_BINS = 48
NARROWEST = 0.2  # half-width, in lines; a narrower peak looks the same
_SCORING_STEPS = 8
_SETTLED = 0.3  # the gain in ln(likelihood) at which steps end
_MOVES = 8
_FLOOR = 1e-4  # under the noise, as a share of the channels' power
# A mode's shape varies a little during a record, so this share of its power passes any combination.
_LEAK = 0.003
_RIVAL = 0.1  # the share of a pole's peak from which another could account for it
# The gain in ln(likelihood) that shows a pole to be misplaced. Chance gives as much once in 400 poles.
_MISPLACED = 6.0
# Up to this damping ratio, a peak's width may be due to a frequency that drifts during the record.
NARROW = 0.007


class _Fit(NamedTuple):
    sizes: np.ndarray
    fitted: np.ndarray
    deviance: float  # -ln(likelihood), above that of a perfect fit


@dataclass(frozen=True, eq=False)
class Peak:
    """The power around one pole, with the terms of μ that are not its own."""

    pole: Pole
    hz: np.ndarray  # of each line
    lines: np.ndarray  # of the combined channels
    starts: np.ndarray  # of each bin of lines
    means: np.ndarray  # of each bin's power
    others: np.ndarray  # (term, bin)

    @classmethod
    def of(cls, spectrum: Spectrum, pole: Pole, others: Sequence[Pole]) -> "Peak":
        """`others` may lie anywhere."""
        seconds = spectrum.seconds
        reach = max(_FEWEST_LINES / seconds, min(_HALF_WIDTHS * pole.half_width, pole.hz / 2))
        first = max(1, round((pole.hz - reach) * seconds))
        last = min(spectrum.lines, round((pole.hz + reach) * seconds) + 1)
        hz = np.arange(first, last) / seconds
        near = [each for each in others if abs(each.hz - pole.hz) < 2 * reach]
        lines, passes = _combined(spectrum.values[:, first:last], pole, near)
        # A pole that the combination has taken out must not stand in for this one because its peak is alike.
        terms = [
            _resonance(hz, each)
            for each, share in zip(near, passes, strict=True)
            if share > _RIVAL or not pole.is_like(each)
        ]
        terms += [np.interp(hz, [hz[0], pole.hz, hz[-1]], knot) for knot in np.eye(3)]
        # The bins widen away from the peak.
        width = 2 * max(pole.half_width, 1 / seconds)
        lowest, highest = np.arcsinh((hz[[0, -1]] - pole.hz) / width)
        places = np.linspace(lowest, highest, _BINS, endpoint=False)
        starts = np.unique(np.rint((pole.hz - hz[0] + width * np.sinh(places)) * seconds).astype(int))
        power = np.abs(lines) ** 2 + 1e-30
        return cls(
            pole, hz, lines, starts, _binned(power / power.mean(), starts), _binned(np.array(terms), starts)
        )

    @cached_property
    def evidence(self) -> float:
        """The logarithm of the likelihood ratio."""
        return (self._whittle_fit(self.others).deviance - self._fit.deviance) / self._dispersion

    @cached_property
    def height(self) -> float:
        """Of the fitted peak over the higher of its two flanks, without the other poles."""
        own = self._fit.sizes[:2] @ self._own + self._fit.sizes[-3:] @ self.others[-3:]
        places = self.pole.hz + _FLANK * max(self._width, self.hz[1] - self.hz[0]) * np.array([-1, 0, 1])
        lower, top, upper = np.interp(places, _binned(self.hz, self.starts), own)
        return float(top / max(lower, upper, 1e-300))

    def background_share(self, reach: float) -> float:
        """The share of the power within so many Hz of the pole that is not its own."""
        within = _binned(np.abs(self.hz - self.pole.hz) <= reach, self.starts)
        return float(self._fit.sizes[2:] @ self.others @ within / (self._fit.fitted @ within))

    def refined(self) -> "Peak":
        """With the frequency and width of the highest likelihood, if the spectrum refutes the pole's own.

        That is so where a peak is too weak for the subspace method, or was split by a drift of its frequency.
        """
        if self.pole.half_width > NARROW * self.pole.hz:
            return self
        best = self
        for _ in range(_MOVES):
            step, _ = best._scoring_step()
            trials = (best._moved(share * step) for share in (1.0, 0.3))
            better = next(
                (each for each in trials if each._fit.deviance < best._fit.deviance - _SETTLED), None
            )
            if better is None:
                break
            best = better
        if self._fit.deviance - best._fit.deviance < _MISPLACED * best._dispersion:
            return self
        hz_std, width_std = best._width * np.sqrt(best._dispersion * best._scoring_step()[1].diagonal())
        hz_std = np.hypot(hz_std, (best.pole.hz - self.pole.hz) / 2)  # the two methods disagree
        return replace(best, pole=replace(best.pole, hz_std=hz_std, half_width_std=width_std))

    @property
    def _width(self) -> float:
        return max(self.pole.half_width, NARROWEST * (self.hz[1] - self.hz[0]))

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.hz))

    @cached_property
    def _own(self) -> np.ndarray:
        """Two terms, since the excitation's spectrum may slope."""
        rising = np.linspace(0, 1, len(self.hz))
        return _binned(_resonance(self.hz, self.pole) * np.array([rising, 1 - rising]), self.starts)

    @cached_property
    def _fit(self) -> _Fit:
        return self._whittle_fit(np.vstack([self._own, self.others]))

    @property
    def _dispersion(self) -> float:
        """Excitation that comes in bursts makes neighbouring lines alike, so their means scatter more."""
        freedom = max(len(self.means) - int(np.count_nonzero(self._fit.sizes)), 1)
        return max(1.0, 2 * self._fit.deviance / freedom)

    def _whittle_fit(self, terms: np.ndarray) -> _Fit:
        """Fisher scoring: least squares, weighted by the last fit, with shorter steps where it overshoots."""
        means = self.means

        def fit_of(sizes: np.ndarray) -> _Fit:
            fitted = np.maximum(sizes @ terms, means.min() / 10)
            return _Fit(sizes, fitted, float(self._counts @ (means / fitted - np.log(means / fitted) - 1)))

        def weighted_by(fitted: np.ndarray) -> np.ndarray:
            weights = np.sqrt(self._counts) / fitted
            design = (terms * weights).T
            lengths = np.linalg.norm(design, axis=0) + 1e-300
            return optimize.nnls(design / lengths, means * weights, maxiter=30 * len(terms))[0] / lengths

        best = fit_of(weighted_by(np.convolve(np.r_[means[0], means, means[-1]], np.ones(3) / 3, "valid")))
        for _ in range(_SCORING_STEPS):
            step = weighted_by(best.fitted) - best.sizes
            trials = (fit_of(best.sizes + share * step) for share in (1.0, 0.5, 0.1))
            last, best = best, next((each for each in trials if each.deviance < best.deviance), best)
            if last.deviance - best.deviance < _SETTLED:
                break
        return best

    def _scoring_step(self) -> tuple[np.ndarray, np.ndarray]:
        """The step of the frequency and of the half-width, in half-widths, and its covariance."""
        sizes, fitted, _ = self._fit
        offset = (self.hz - self.pole.hz) / self._width
        height = np.linspace(sizes[1], sizes[0], len(self.hz))
        slopes = _binned(2 * height * np.array([offset, offset**2]) / (1 + offset**2) ** 2, self.starts)
        weights = np.sqrt(self._counts) / fitted
        design = np.vstack([slopes, np.vstack([self._own, self.others])[sizes > 0]]) * weights
        information = design @ design.T
        information[[0, 1], [0, 1]] += 1  # the linearization holds for about one half-width
        scales = np.outer(*[information.diagonal() ** -0.5] * 2)
        covariance = np.linalg.pinv(information * scales, hermitian=True) * scales
        return (covariance @ design @ ((self.means - fitted) * weights))[:2], covariance[:2, :2]

    def _moved(self, step: np.ndarray) -> "Peak":
        shift, widening = np.clip(step, -1, 1)
        hz = float(np.clip(self.pole.hz + shift * self._width, self.hz[0], self.hz[-1]))
        return replace(self, pole=replace(self.pole, hz=hz, half_width=self._width * np.exp(widening)))


def _binned(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, starts, axis=-1, dtype=float) / np.diff(starts, append=values.shape[-1])


def _resonance(hz: np.ndarray, pole: Pole) -> np.ndarray:
    return 1 / (1 + ((hz - pole.hz) / max(pole.half_width, NARROWEST * (hz[1] - hz[0]))) ** 2)


def _combined(lines: np.ndarray, pole: Pole, near: Sequence[Pole]) -> tuple[np.ndarray, np.ndarray]:
    """w' y with w = G⁻¹ φ, and the power that passes of each other pole, as a share of this one's.

    G = Σ_r P_r φ_r φ_r' + ν I holds the others' power at this pole's frequency, and the noise.
    """
    scales = channel_scales(lines)
    lines = lines / scales.astype(np.float32)
    size, count = lines.shape
    noise = np.quantile(np.linalg.eigvalsh(direction_covariance(lines))[-count // 2 :], 0.25)
    level = np.median(np.sum(np.abs(lines) ** 2, axis=0))
    shapes = np.array([each.shape * np.sqrt(each.density_at(pole)) for each in (pole, *near)]).T / scales
    covariance = shapes[:, 1:] @ shapes[:, 1:].conj().T + level * max(noise, _FLOOR) * np.eye(size)
    weights = np.linalg.solve(covariance, shapes[:, 0]).conj()
    weights /= np.linalg.norm(weights)
    passing = np.abs(weights @ shapes) ** 2
    leaking = _LEAK * np.sum(np.abs(shapes[:, 1:]) ** 2, axis=0)
    return weights @ lines, (passing[1:] + leaking) / passing[0]
