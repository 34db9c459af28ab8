"""A deck's estimate is confirmed by the solver's own modes of the updated deck."""

from collections.abc import Callable

import numpy as np

from frfupdate.core.findings import NOT_CONVERGED, Finding
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import Notes
from frfupdate.core.parameters import ParameterSpace
from frfupdate.models.approximation import Approximation, Disagreement
from frfupdate.models.logarithmic import model_of
from frfupdate.models.system import System
from frfupdate.solvers.deck.by_modes import is_within_step, linearized, neighbours
from frfupdate.solvers.deck.routes import expected_count, many_modes, modes_in_band
from frfupdate.solvers.deck.solver import DeckSolver

# Of a frequency: a third of what is allowed for the form of any model.
TOLERANCE = 3e-4
_EXPORT_TOLERANCE = 1e-3  # an export has fewer digits than the solver works with
_NEEDS_NEW_SEARCH = 0.01


class SolvedDeck(Approximation):
    """`matrices` is the reduced model on that route. If the solver disagrees, the route by modes follows."""

    def __init__(
        self,
        solver: DeckSolver,
        space: ParameterSpace,
        first: System,
        reduced: System,
        matrices: Approximation | None,
        at_sensors: Callable[[System], System],
    ) -> None:
        self.system = first if matrices is None else matrices.system
        self._reduced = reduced  # as the stage `draw` has it, which is to ask for the same run
        self._solver = solver
        self._space = space
        self._matrices = matrices
        self._at_sensors = at_sensors
        self._first_runs = first.solver_runs
        self._shared_runs = 0
        if matrices is None:
            many_modes(solver, space, space.named(space.initial))  # from the cache, and counted already
            self._shared_runs = len(solver.used)
        self._error = np.inf
        self._base = space.named(space.initial)  # the values about which the modes were linearized

    def confirm(self, values: np.ndarray, disagreement: Disagreement) -> bool:
        named = self._space.named(values)
        if self._matrices is not None:
            agrees = self._matrices.confirm(values, disagreement)
            self.confirmed = self._matrices.confirmed
            if not agrees:
                return False
            count = expected_count(self._solver, self._space, named, self._reduced)
            modes = modes_in_band(self._solver, self._space, named, count)
            self._error = self._error_of(self.confirmed, values, modes)
            if self._error <= _EXPORT_TOLERANCE:
                return True
            self._matrices = None
        # Far from the base, the solver seldom agrees, and the next base is then here.
        is_near = is_within_step(self._solver, self._space, self._base, named)
        likely = [] if is_near else neighbours(self._solver, self._space, named)
        modes, count = many_modes(self._solver, self._space, named, likely)
        self.confirmed = self._at_sensors(linearized(self._solver, ParameterSpace(()), named, modes, count))
        self._error = self._error_of(self.system, values, modes)
        return self._error <= TOLERANCE

    def improve(self, values: np.ndarray) -> bool:
        if self._matrices is not None:
            was_misleading = self._matrices.improve(values)
            self.system = self._matrices.system
            return was_misleading
        self._base = self._space.named(values)
        solved = many_modes(self._solver, self._space, self._base)
        self.system = self._at_sensors(linearized(self._solver, self._space, self._base, *solved))
        return self._error > _NEEDS_NEW_SEARCH

    def notes(self) -> Notes:
        runs = self._first_runs + len(self._solver.used) - self._shared_runs
        route = "modes" if self._matrices is None else "matrices"
        method = [("Solver runs", f"{runs}, by the solver's {route}")]
        if np.isfinite(self._error):
            error = f"The solver's frequencies of the updated deck agree to {100 * self._error:.2g} %"
            method.append(("Confirmation", error))
        if self._matrices is not None:
            return self._matrices.notes() + Notes(method=method)
        top_hz = model_of(self.confirmed, self._space.names).solve(self._space.initial).natural_hz[-1]
        method.insert(0, ("Model", f"The deck's {self.confirmed.size} lowest modes, up to {top_hz:.4g} Hz"))
        if self._error <= TOLERANCE:
            return Notes(method=method)
        message = (
            f"Its frequencies still differ from those that the search expected by {100 * self._error:.2g} %. "
            "Start again from these values, or fix the parameters that the test cannot determine."
        )
        return Notes([Finding(NOT_CONVERGED, "solver", message)], method)

    def _error_of(self, system: System, values: np.ndarray, modes: ModeSet) -> float:
        """The largest relative error of a frequency in the band, or of the lowest one."""
        solved_hz = modes.natural_hz[modes.rigid_modes :]
        expected_hz = model_of(system, self._space.names).solve(values).natural_hz
        count = min(max(1, np.count_nonzero(solved_hz <= self._solver.top_hz)), len(expected_hz))
        return float(np.abs(expected_hz[:count] / solved_hz[:count] - 1).max())
