"""Variance of the FRF magnitude residual, and its correlation along frequency."""

import numpy as np

from frfupdate.estimation.search.correlated_noise import FLOOR_DB
from frfupdate.estimation.search.loss import score, score_slope
from frfupdate.estimation.search.problem import Problem, Trial

_MEDIAN_OF_NORMAL = 0.6745  # the median size of a standard normal value
_SECOND_DIFFERENCE_GAIN = np.sqrt(6)  # on independent noise
_HIGHEST_CORRELATION = 0.99
# The correlation is about the share of the misfit that is not noise. A start must gain 1 % to count as lower.
_LEAST_CORRELATION = 0.01
_WITHOUT_FRFS = 1.0  # the other residuals are weighed by their own deviations, so any variance will do


def variance_before_fit(problem: Problem) -> float:
    """Noise variance in dB², from the median absolute second difference of the measured magnitudes."""
    if not problem.levels:
        return _WITHOUT_FRFS
    deviations = []
    for levels in problem.levels:
        if levels.measured_db.shape[1] < 3:
            deviations.append(np.zeros(len(levels.measured_db)))
            continue
        typical = np.median(np.abs(np.diff(levels.measured_db, 2)), axis=1)
        deviations.append(typical / (_MEDIAN_OF_NORMAL * _SECOND_DIFFERENCE_GAIN))
    return max(float(np.median(np.concatenate(deviations))), FLOOR_DB) ** 2


def variance(trial: Trial) -> float:
    """Effective residual variance in dB²: the rise in cost that corresponds to one standard deviation.

        s² = Σ (w ψ(e))² / Σ w ψ'(e) · (1 + r) / (1 - r)

    with line weights w, the loss's influence function ψ and the lag-one autocorrelation r.
    """
    if not trial.problem.levels:
        return _WITHOUT_FRFS
    pairs = zip(trial.problem.blocks, trial.errors, strict=True)
    curvature = sum(np.vdot(block.weights, score_slope(errors)) for block, errors in pairs)
    squares = sum(np.vdot(scores, scores) for scores in _weighted_scores(trial))
    correlation = np.clip(lag_one(trial), 0.0, _HIGHEST_CORRELATION)
    # In a first-order autoregression, so many lines are worth one independent line.
    lines_per_value = (1 + correlation) / (1 - correlation)
    return float(max(squares / curvature * lines_per_value, FLOOR_DB**2))


def lag_one(trial: Trial) -> float:
    """Lag-one autocorrelation of the weighted scores along frequency; near zero for white noise."""
    blocks = _weighted_scores(trial)
    squares = sum(np.vdot(scores, scores) for scores in blocks)
    products = sum(np.vdot(scores[:, 1:], scores[:, :-1]) for scores in blocks)
    return float(products / max(squares, 1e-300))


def is_correlated(trial: Trial) -> bool:
    """Whether that matters, and exceeds two standard deviations for white noise, 2 / sqrt(lines)."""
    lines = sum(np.count_nonzero(block.weights) for block in trial.problem.blocks)
    return bool(lag_one(trial) > max(2 / np.sqrt(max(lines, 1)), _LEAST_CORRELATION))


def errors_in_use(trial: Trial) -> np.ndarray:
    """The errors in dB of all the lines that have a weight."""
    pairs = zip(trial.errors, trial.problem.blocks, strict=True)
    return np.concatenate([errors[block.weights > 0] for errors, block in pairs])


def rms_db(trial: Trial) -> float:
    """The root mean square of those."""
    return float(np.sqrt(np.mean(errors_in_use(trial) ** 2)))


def _weighted_scores(trial: Trial) -> list[np.ndarray]:
    pairs = zip(trial.problem.blocks, trial.errors, strict=True)
    return [block.weights * score(errors) for block, errors in pairs]
