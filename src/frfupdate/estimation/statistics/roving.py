"""The mass of a roving sensor that is not stated, from the magnitudes.

It gives each sensor's channels other natural frequencies, which nothing in a model can do.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from frfupdate.core.frf import ROTATIONS
from frfupdate.estimation.search import noise
from frfupdate.estimation.search.descent import descend
from frfupdate.estimation.search.multistart import Estimate
from frfupdate.estimation.search.objective import Objective
from frfupdate.estimation.search.problem import Problem, Trial

_HEAVIEST = 0.15  # over the structure's modal mass at the sensors
_BLUR = 0.03  # of frequency, so that peaks which the sensor has moved still overlap
# The share of the smoothed misfit that a small roving mass must explain, to first order, to be tried in full;
# and the share of the whole misfit that it must then take away.
_PROMISING = 0.2
_CONVINCING = 0.5
_TOLERANCE = 1e-3


def with_roving_mass(problem: Problem, estimate: Estimate) -> Estimate:
    """The estimate itself, unless a roving mass takes away most of its misfit."""
    trial = problem.thinned().at(estimate.point)
    heaviest = _heaviest(trial)
    if (
        not heaviest
        or not noise.is_correlated(trial)
        or _share_explained(trial, heaviest / 1000) < _PROMISING
    ):
        return estimate
    point = estimate.point

    def cost(mass: float, blur: float) -> float:
        nonlocal point
        point, least = descend(Objective(_roved(problem, mass), blur, estimate.variance), point, _TOLERANCE)
        return least

    rough = minimize_scalar(cost, bounds=(0, heaviest), args=(_BLUR,), options={"xatol": heaviest / 100}).x
    found = minimize_scalar(
        cost, bounds=(rough / 2, 1.5 * rough), args=(0.0,), options={"xatol": rough / 100}
    )
    if found.fun > (1 - _CONVINCING) * Objective(problem, variance=estimate.variance).cost_at(estimate.point):
        return estimate
    roved = _roved(problem, float(found.x))
    point, _ = descend(Objective(roved, variance=estimate.variance), point, _TOLERANCE**2)
    errors = tuple(test.errors for test in roved.tests)
    return replace(estimate, point=point, variance=noise.variance(roved.at(point)), errors=errors)


def _heaviest(trial: Trial) -> float:
    """In kg. Zero where no sensor can have roved, or where its mass or that of fixed sensors is stated."""
    test = trial.problem.tests[0]
    assumed = test.assumptions
    dofs = [dof for dof in test.responses if dof.direction not in ROTATIONS]
    if (
        assumed is None
        or assumed.roving_mass is not None
        or assumed.sensor_mass is not None
        or not test.blocks
    ):
        return 0.0
    modes = trial.responses[0].normal_modes(dofs)
    if modes is None or len({dof.node for dof in dofs}) < 2:
        return 0.0
    in_band = modes.natural_hz <= max(block.grid.frequency_hz[-1] for block in test.blocks)
    return (
        _HEAVIEST / float(np.mean(modes.shapes[:, in_band] ** 2)) if modes.shapes[:, in_band].any() else 0.0
    )


def _roved(problem: Problem, mass: float) -> Problem:
    return problem.with_errors([replace(test.errors, roving_mass=mass) for test in problem.tests])


def _share_explained(trial: Trial, small_mass: float) -> float:
    """A score test, with the parameters projected out. Zero if the misfit asks for a negative mass."""
    objective = Objective(trial.problem, _BLUR)
    residual = objective.residual(trial)
    roved = Trial(_roved(trial.problem, small_mass), trial.values, trial.responses)
    root = np.sqrt(objective.weights / np.hypot(1.0, residual))[:, None]  # as the robust loss weighs them
    both = np.column_stack([residual, objective.residual(roved) - residual]) * root
    jacobian = objective.jacobian(trial) * root
    both -= jacobian @ np.linalg.lstsq(jacobian, both)[0]
    products = both.T @ both
    return float(min(products[0, 1], 0.0) ** 2 / max(products[0, 0] * products[1, 1], 1e-300))
