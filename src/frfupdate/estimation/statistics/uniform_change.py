"""A change that all stiffnesses share between two tests, as temperature makes, apart from any local one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from frfupdate.estimation.statistics.joint_estimate import LEVEL, JointEstimate

# Concrete's modulus moves by some 0.3 % for each kelvin, so the weather hardly explains more than this.
_MOST_UNIFORM = 0.1
# Parameters are all of the stiffness if their ∂ ln f / ∂ ln θ add up to a half, within this, in every mode.
_WHOLE = 0.05
_FEWEST = 3  # among fewer, one that differs cannot be told from the others


class UniformChange(NamedTuple):
    """That of one later configuration."""

    test: int
    rows: np.ndarray  # of the ratios that share it
    ratio: float
    low: float
    high: float
    departs: np.ndarray  # whether each of those ratios differs from it


def uniform_changes(
    found: JointEstimate, later: np.ndarray, ratios: np.ndarray, gradients: np.ndarray, level: float
) -> Iterator[UniformChange]:
    """Those that the data demand. `later` are the parameters of the `ratios`, and `level` that of each."""
    space = found.trial.problem.space
    values = found.trial.values
    for pairs in {each.number: each for each in found.all_pairs}.values():
        by_log = (pairs.jacobian[: len(pairs.measured_hz)] * values / space.slope(values))[:, later]
        rows = np.flatnonzero((by_log.min(axis=0) > -1e-9) & (by_log.max(axis=0) > 0))
        if len(rows) >= _FEWEST and np.all(np.abs(by_log[:, rows].sum(axis=1) - 0.5) < _WHOLE):
            shared = _shared(found, ratios[rows], gradients[rows], level)
            if shared is not None:
                yield UniformChange(pairs.number, rows, *shared)


def _shared(
    found: JointEstimate, ratios: np.ndarray, gradients: np.ndarray, level: float
) -> tuple[float, float, float, np.ndarray] | None:
    """The generalized least-squares mean of the ratios, without those that depart from it, one at a time."""
    count = gradients.shape[1]
    covariance = gradients @ found.best.covariance[:count, :count] @ gradients.T
    each = np.eye(len(ratios))

    def mean_of(members: np.ndarray) -> np.ndarray:
        weights = np.linalg.pinv(covariance * np.outer(members, members), hermitian=True).sum(axis=0)
        return weights / weights.sum()

    def interval(weights: np.ndarray, level: float) -> np.ndarray:
        return weights @ ratios + found.posterior.interval(weights @ gradients, level)

    members = np.ones(len(ratios), bool)
    while True:
        # The test of a member is whether the others' mean would fit it, given how their errors correlate.
        precision = np.linalg.pinv(covariance * np.outer(members, members), hermitian=True)
        contrasts = (precision @ (each - mean_of(members)))[members]
        low, high = interval(contrasts, level)
        if np.all((low <= 0) & (high >= 0)):
            break
        members[np.flatnonzero(members)[np.argmax(np.abs(low + high) / (high - low))]] = False
        if members.sum() < max(2, (len(ratios) + 1) // 2):
            return None

    mean = mean_of(members)
    # It must not rest on one member, whose own change would then pass for it.
    low, high = interval(np.array([mean, *(mean_of(members & ~row) for row in each[members] > 0)]), LEVEL)
    if not (low.min() > 1 or high.max() < 1) or abs(mean @ ratios - 1) > _MOST_UNIFORM:
        return None
    below, above = interval(each - mean, level)
    # If the stiffer parts are as they were, the others have lost stiffness, however evenly.
    if np.any((below > 0) & (interval(each, level)[0] <= 1)):
        return None
    return float(mean @ ratios), float(low[0]), float(high[0]), (below > 0) | (above < 0)
