"""Ranks candidate model changes by a score (Lagrange multiplier) test on the remaining residual.

No candidate is fitted: its first-order influence is projected on the residual.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frfupdate.estimation.search.problem import Priors
from frfupdate.estimation.statistics.errors.supports import CLAMPS, PINS, UNEQUAL, UNKNOWN
from frfupdate.estimation.statistics.mixed_model.conditional import Conditional
from frfupdate.estimation.statistics.mixed_model.equations import Equations, Size, Term
from frfupdate.estimation.statistics.mixed_model.sizes import most_probable

_LEADER = "leader"
_MOST_ROUNDS = 3
_LISTED = 12
# A candidate is significant if it lowers chi-square by this multiple of the remaining chi-square per degree
# of freedom, by this absolute amount, and by this fraction.
_SIGNIFICANT = 12.0
_LEAST_GAIN = 5.0
_NOTABLE_SHARE = 0.1
# Two candidates are indistinguishable if the part of one that the other cannot explain is below this.
_ALIKE = 6.0
_LEAST_SHARE_OF_LEADER = 0.2


class Effects(NamedTuple):
    """The candidates' first-order influence on the observations, their prior sizes and their limits."""

    columns: np.ndarray  # Z, (observation, candidate), for a unit change
    plausible: np.ndarray  # a standard deviation
    limits: np.ndarray  # (2, candidate): the least and the greatest change


@dataclass(frozen=True, eq=False)
class Scores:
    """Score statistics. Q is the weight matrix with the parameters projected out."""

    effects: Effects
    gram: np.ndarray  # Z' Q Z
    score_vector: np.ndarray  # -Z' Q r
    misfit: float  # the chi-square
    freedom: float  # its degrees of freedom

    @cached_property
    def amounts(self) -> np.ndarray:
        """The most probable size of each candidate change, taken alone."""
        return np.clip(self.score_vector / self._precision, *self.effects.limits)

    @property
    def _precision(self) -> np.ndarray:
        return self.gram.diagonal() + self.effects.plausible**-2

    @cached_property
    def gains(self) -> np.ndarray:
        """By how much each would lower the chi-square."""
        return self.amounts * (2 * self.score_vector - self.amounts * self._precision)

    @property
    def best(self) -> int:
        """The position of the candidate that explains most."""
        return int(self.gains.argmax())

    @property
    def stands_out(self) -> bool:
        """Whether the best candidate is significant, allowing for its selection from many."""
        gain = self.gains.max()
        left = max(self.misfit - gain, 0.0) / max(self.freedom - 1, 1.0)
        return bool(gain > max(_SIGNIFICANT * left, _LEAST_GAIN, _NOTABLE_SHARE * self.misfit))

    def ranked(self) -> list[tuple[int, int]]:
        """Indices of the best candidates, each with the number of its group of indistinguishable ones."""
        order = np.argsort(-self.gains, kind="stable")[:_LISTED]
        leaders: list[int] = []
        ranked = []
        for each in order[self.gains[order] >= _LEAST_SHARE_OF_LEADER * self.gains.max()].tolist():
            leader = next((leader for leader in leaders if self._is_alike(leader, each)), each)
            if leader == each:
                leaders.append(each)
            ranked.append((each, leaders.index(leader) + 1))
        return ranked

    def _is_alike(self, leader: int, other: int) -> bool:
        shared = self.gram[leader, other] ** 2 / (self.gram[leader, leader] * self.gram[other, other])
        return bool(self.gains[leader] * (1 - shared) < _ALIKE)


def scores_by_modes(equations: Equations, priors: Priors, effects: Effects) -> Scores:
    """Scores under the mixed model, with the variance components estimated with the best candidate included.

    Otherwise the missing feature would inflate the model-form error, and no candidate would be significant.
    """
    # Flexible supports are among the candidates, so their variance is held at its small prior value.
    supports = [term for term in equations.terms if term.name in (CLAMPS, PINS, UNEQUAL, UNKNOWN)]
    equations = equations.resized({term.name: Size(term.size.usual) for term in supports})
    scores = _scores(most_probable(equations, priors, {}).conditional, effects)
    for _ in range(_MOST_ROUNDS):
        best = scores.best
        leader = Term(_LEADER, _LEADER, effects.columns[:, [best]], Size(effects.plausible[best]))
        sizes = most_probable(equations.with_term(leader), priors, {}).conditional.sizes
        scores = _scores(Conditional(equations, priors, sizes), effects)
        if scores.best == best:
            break
    return scores


def scores_by_residual(
    residual: np.ndarray, jacobian: np.ndarray, effects: Effects, independent: int
) -> Scores:
    """Scores for a weighted residual of unknown variance, which counts as `independent` observations."""
    both = np.column_stack([residual, effects.columns])
    both -= jacobian @ np.linalg.lstsq(jacobian, both)[0]
    products = both.T @ both
    products *= independent / max(products[0, 0], 1e-300)
    return Scores(effects, products[1:, 1:], -products[0, 1:], independent, independent)


def _scores(conditional: Conditional, effects: Effects) -> Scores:
    equations = conditional.equations
    weighted = conditional.weighted_misfit(conditional.mean)
    gram = effects.columns.T @ conditional.projector @ effects.columns
    # Measured damping leaves its rows empty.
    freedom = np.count_nonzero(equations.residual) - len(equations.point)
    return Scores(
        effects, gram, -effects.columns.T @ weighted, conditional.misfit(conditional.mean), float(freedom)
    )
