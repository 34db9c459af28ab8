"""The cost function of a problem."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from frfupdate.estimation.search.loss import soft_l1
from frfupdate.estimation.search.problem import Problem, Trial


class Objective:
    """cost(x) = Σ w ρ(e(x)) + s² Σ P (x - x₀)², with the soft L1 loss ρ and priors of mean x₀ and precision
    P.

    s² is `variance`; see `noise.variance`. `blur` is the relative spacing of the smoothing windows, or zero.
    """

    def __init__(self, problem: Problem, blur: float = 0.0, variance: float = 1.0) -> None:
        self.problem = problem
        self.prior_mean = problem.priors.mean if problem.priors else np.zeros(len(problem.space))
        self.prior_weight = variance * problem.prior_precision
        parts = [part for each in problem.residuals for part in each.parts]
        self._residuals = [each.blurred(blur) if blur else each for each in parts]
        self.weights = np.concatenate([each.weights(variance).ravel() for each in self._residuals])

    def on(self, problem: Problem) -> "Objective":
        """The same objective for a problem that differs only in its models."""
        other = copy(self)
        other.problem = problem
        return other

    def residual(self, trial: Trial) -> np.ndarray:
        """Every error, in one vector."""
        return np.concatenate([each.errors(trial.solution(each)).ravel() for each in self._residuals])

    def jacobian(self, trial: Trial, precision: type = np.float64) -> np.ndarray:
        """(error, p): derivatives by the scaled parameters."""
        rows = list(self.jacobian_in_parts(trial, precision))
        return rows[0] if len(rows) == 1 else np.concatenate(rows)

    def jacobian_in_parts(self, trial: Trial, precision: type) -> Iterator[np.ndarray]:
        """The same, some of its rows at a time."""
        for each in self._residuals:
            part = each.jacobian(trial.solution(each), precision)
            yield part.reshape(-1, part.shape[-1])

    def cost(self, residual: np.ndarray, point: np.ndarray) -> float:
        """The robust loss of the errors, plus the priors' penalty at the point."""
        return float(self.weights @ soft_l1(residual) + self.prior_weight @ (point - self.prior_mean) ** 2)

    def cost_at(self, point: np.ndarray) -> float:
        """The cost, with the models solved at the point."""
        return self.cost(self.residual(self.problem.at(point)), point)
