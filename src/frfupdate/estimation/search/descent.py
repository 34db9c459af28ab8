"""Bounded Levenberg-Marquardt, with iteratively reweighted least squares for the robust loss.

It solves the normal equations: with tens of thousands of lines, the singular value decomposition of a general
solver costs more than the model does.
"""

from typing import NamedTuple

import numpy as np

from frfupdate.estimation.search.objective import Objective
from frfupdate.estimation.search.problem import Trial
from frfupdate.models.eigenproblem import UnsolvableError

# Single precision takes half the time, and converges as well down to this tolerance.
_SINGLE_PRECISION_TOLERANCE = 1e-5
# The Levenberg-Marquardt damping, as shares of the largest curvature.
_FIRST_DAMPING = 1e-3
_LEAST_DAMPING = 1e-13
_FREE_STEP_DAMPING = 1e-9
_FIRST_GROWTH = 4.0  # of the damping after a refused step; it doubles with each further one
_SHORTEST_STEP = 1e-11
_LEAST_PREDICTED_GAIN = 10  # tolerances that an undamped step must promise


class _State(NamedTuple):
    point: np.ndarray
    trial: Trial
    residual: np.ndarray
    cost: float


class _Quadratic(NamedTuple):
    """The cost around a point, as cost + 2 gradient' step + step' curvature step."""

    point: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray

    def gain(self, step: np.ndarray) -> float:
        """The predicted decrease of the cost."""
        return float(-step @ (2 * self.gradient + self.curvature @ step))

    def step(self, lm_damping: float) -> np.ndarray:
        """Solve (curvature + lm_damping I) step = -gradient, with an active set for the bounds."""
        point = self.point
        curvature = self.curvature + lm_damping * np.eye(len(point))
        active = (np.abs(point) >= 1) & (self.gradient * point < 0)
        free = ~active
        step = np.zeros(len(point))
        while free.any():
            gradient = self.gradient[free] + curvature[np.ix_(free, ~free)] @ step[~free]
            step[free] = -np.linalg.solve(curvature[np.ix_(free, free)], gradient)
            outside = free & (np.abs(point + step) > 1)
            if not outside.any():
                break
            step[outside] = np.sign(point + step)[outside] - point[outside]
            free &= ~outside
        return step


def descend(
    objective: Objective, point: np.ndarray, tolerance: float, iterations: int = 100
) -> tuple[np.ndarray, float]:
    """A local minimum and its cost. Stops when the relative decrease of the cost is below `tolerance`."""
    precision = np.float32 if tolerance >= _SINGLE_PRECISION_TOLERANCE else np.float64
    state = _evaluate(objective, point)
    lm_damping = None
    for _ in range(iterations):
        quadratic = _linearize(objective, state, precision)
        scale = quadratic.curvature.diagonal().max()
        if scale == 0:
            break
        first_damping = (
            _FIRST_DAMPING * scale if lm_damping is None else max(lm_damping, _LEAST_DAMPING * scale)
        )
        accepted = _accepted_step(objective, state, quadratic, first_damping)
        if accepted is None:
            break
        lower, step, lm_damping = accepted
        gained = state.cost - lower.cost
        state = lower
        if gained < tolerance * state.cost:
            # A heavily damped step gains little too, so check what an undamped one predicts.
            predicted = quadratic.gain(quadratic.step(_FREE_STEP_DAMPING * scale))
            if lm_damping > first_damping or predicted < _LEAST_PREDICTED_GAIN * tolerance * state.cost:
                break
        lm_damping *= _damping_factor(gained, quadratic.gain(step))
    return state.point, state.cost


def _evaluate(objective: Objective, point: np.ndarray) -> _State:
    trial = objective.problem.at(point)
    residual = objective.residual(trial)
    return _State(point, trial, residual, objective.cost(residual, point))


def _linearize(objective: Objective, state: _State, precision: type) -> _Quadratic:
    """Gauss-Newton, with the weights of iteratively reweighted least squares."""
    root = np.sqrt(objective.weights / np.sqrt(1 + state.residual * state.residual))
    curvature = np.diag(objective.prior_weight).astype(float)
    gradient = objective.prior_weight * (state.point - objective.prior_mean)
    rows = slice(0, 0)
    for jacobian in objective.jacobian_in_parts(state.trial, precision):
        rows = slice(rows.stop, rows.stop + len(jacobian))
        jacobian *= root[rows].astype(jacobian.dtype)[:, None]
        own = jacobian.T @ jacobian
        # Round-off must not make a flat direction look like a downhill one.
        curvature += own + np.diag(10 * np.finfo(jacobian.dtype).eps * own.diagonal().astype(float))
        gradient += (root[rows] * state.residual[rows]).astype(jacobian.dtype) @ jacobian
    return _Quadratic(state.point, gradient, curvature)


def _accepted_step(
    objective: Objective, state: _State, quadratic: _Quadratic, lm_damping: float
) -> tuple[_State, np.ndarray, float] | None:
    """Raise the damping until a step lowers the cost. Returns the new state, the step and its damping."""
    growth = _FIRST_GROWTH
    while True:
        step = quadratic.step(lm_damping)
        if np.abs(step).max() < _SHORTEST_STEP:
            return None
        try:
            moved = _evaluate(objective, np.clip(state.point + step, -1, 1))
            if moved.cost < state.cost:
                return moved, step, lm_damping
        except UnsolvableError:
            pass  # the bounds may hold values that make no structure
        lm_damping *= growth
        growth *= 2


def _damping_factor(gained: float, expected: float) -> float:
    """Damp less after a step that the quadratic predicted well, and more after one that it did not."""
    if gained > 0.75 * expected:
        return 0.1
    return 1.0 if gained > 0.25 * expected else 3.0
