"""The final answer: the best fit of the levels that the estimate of the test's errors allows."""

from dataclasses import dataclass, replace

import numpy as np

from frfupdate.uncertainty.estimate import estimate
from frfupdate.uncertainty.linear_model import square_root
from frfupdate.uncertainty.misfit import Misfit
from frfupdate.updating.descent import descend
from frfupdate.updating.objective import Objective
from frfupdate.updating.problem import Problem
from frfupdate.updating.residual import Residual, Solution
from frfupdate.updating.search import Answer

# Distances from the estimate, in the standard deviations of whichever combination of parameters is furthest.
_NEAR_ENOUGH = 1.0
LEEWAY = 0.5
_TOLERANCE = 1e-5
_STRENGTHS = np.geomspace(1e6, 1e-2, 9)  # of the tether, against the levels' own variance
_QUADRATIC = 1e-3  # errors this small escape the robust loss


def settle(problem: Problem, answer: Answer) -> Answer:
    """The answer itself if the errors hardly move it, or if the model is too far off to estimate them.

    The estimate lets frequencies differ where the model's form may be at fault, which spoils the fit of sharp
    peaks. So the levels are fitted again, on a tether that is let out as far as the leeway allows.
    """
    found = estimate(problem, answer.point)
    if found is None or Misfit.of(found).is_gross:
        return answer
    posterior = found.posterior
    tether = _Tether(
        problem, found.point, square_root(posterior.precision + np.diag(posterior.belief.precision))
    )
    if tether.length(answer.point) <= _NEAR_ENOUGH:
        return answer

    tested = problem.with_errors(found.all_errors)
    point = found.point
    for strength in _STRENGTHS:
        tethered = replace(tested, further=(*tested.further, replace(tether, strength=strength)))
        further, _ = descend(Objective(tethered, variance=answer.variance), point, _TOLERANCE)
        if tether.length(further) > LEEWAY:
            share = (LEEWAY - tether.length(point)) / (tether.length(further) - tether.length(point))
            point = point + share * (further - point)
            break
        point = further
    return replace(answer, point=point, errors=found.all_errors)


@dataclass(frozen=True, eq=False)
class _Tether(Residual):
    """The distance from the estimate, in its standard deviations."""

    problem: Problem
    centre: np.ndarray
    root: np.ndarray  # of the estimate's precision
    strength: float = 1.0
    test: int = 0

    def length(self, point: np.ndarray) -> float:
        return float(np.linalg.norm(self.root @ (point - self.centre)))

    def errors(self, solution: Solution) -> np.ndarray:
        return _QUADRATIC * self.root @ (self.problem.space.to_point(solution.values) - self.centre)

    def jacobian(self, solution: Solution, precision: type = np.float64) -> np.ndarray:
        return (_QUADRATIC * self.root).astype(precision)

    def weights(self, variance: float) -> np.ndarray:
        return np.full(len(self.centre), self.strength * variance / _QUADRATIC**2)
