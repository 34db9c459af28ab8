"""A reduced model, checked on the full one and enriched until the two agree."""

import numpy as np

from frfupdate.core.findings import NOT_CONVERGED, Finding
from frfupdate.core.notes import Notes, Progress, silent
from frfupdate.core.parameters import ParameterSpace
from frfupdate.models.approximation import Approximation, Disagreement, Exact
from frfupdate.models.dense import DenseModel
from frfupdate.models.reduction.basis import Reduction, enrich
from frfupdate.models.reduction.factor import Solve
from frfupdate.models.reduction.full import REACH, FullSolution, Scope, essentials
from frfupdate.models.reduction.products import combined
from frfupdate.models.system import System

TOLERANCE = 1e-3
_SAME_FACTORIZATION = 0.05  # a factorization serves while no term's factor has moved by more
# A larger error needs the derivatives and a new search. For a smaller one, the solution is enough.
_FAR_OFF = 0.1


def approximation_of(
    whole: System, reduction: Reduction, space: ParameterSpace, scope: Scope, progress: Progress = silent
) -> Approximation:
    """For a system of any size."""
    if reduction.basis is None:
        return Exact(whole)
    return ReducedModel(whole, reduction, space, scope, progress)


class ReducedModel(Approximation):
    """`errors` holds the disagreement that each confirmation found."""

    def __init__(
        self, whole: System, reduction: Reduction, space: ParameterSpace, scope: Scope, progress: Progress
    ) -> None:
        self.system = reduction.system
        self.errors: list[float] = []
        self._whole = whole
        self._basis = reduction.basis
        self._space = space
        self._scope = scope
        self._progress = progress
        self._full: FullSolution | None = None
        self._solve: Solve | None = None
        self._factorized_at = np.zeros(len(whole.terms))

    def confirm(self, values: np.ndarray, disagreement: Disagreement) -> bool:
        self._progress(f"checking the answer on all {self._whole.size:,} equations")
        names = self._space.names
        factors = self._whole.factors(names)(values)
        self._full = None  # its matrices would otherwise stay in memory beside the new ones
        if not np.allclose(factors, self._factorized_at, rtol=_SAME_FACTORIZATION, atol=0):
            self._solve = None
            self._factorized_at = factors
        assert self._basis is not None
        predicted = DenseModel(self.system, names).solve(values)
        loads = self.system.select(self._scope.dofs).T
        viscous = self.system.combine("viscous", factors).toarray()
        guess = combined(self._basis, essentials(predicted.modes, loads, viscous, self._scope, REACH))
        self._full = FullSolution(self._whole, factors, self._scope, guess, self._solve)
        self._full.converge()
        self._solve = self._full.solve
        self.confirmed = self._full.frozen()
        self.errors.append(disagreement(predicted, DenseModel(self.confirmed, names).solve(values)))
        return self.errors[-1] <= TOLERANCE

    def improve(self, values: np.ndarray) -> bool:
        assert self._full is not None
        error = self.errors[-1]
        self._progress(f"the reduced model errs by {error:.1e} there; enriching it")
        reduction = enrich(self._basis, self._full, self._space, values if error > _FAR_OFF else None)
        self.system = reduction.system
        self._basis = reduction.basis
        return error > _FAR_OFF

    def notes(self) -> Notes:
        errors = self.errors
        measured = f"{errors[-1]:.1e} at the answer, against the full model (tolerance {TOLERANCE:g})"
        if len(errors) > 1:
            measured += f"; {errors[0]:.1e} before the basis was enriched"
        method = [
            ("Model", f"{self._whole.size:,} equations, reduced to {self.system.size}"),
            ("Reduction error", measured),
        ]
        if errors[-1] <= TOLERANCE:
            return Notes(method=method)
        message = f"It still differs from the full model by {errors[-1]:.1e}. Start again from these values."
        return Notes([Finding(NOT_CONVERGED, "reduced model", message)], method)
