"""The two routes from a deck to a system: by the solver's matrices where they serve, or else by its modes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from frfupdate.core.modes import ModeSet
from frfupdate.core.parameters import ParameterSpace
from frfupdate.errors import InputError
from frfupdate.models.logarithmic import model_of
from frfupdate.models.system import System
from frfupdate.solvers.deck import by_modes
from frfupdate.solvers.deck.by_matrices import assembled, suits_matrices
from frfupdate.solvers.deck.solver import MOST_MODES, DeckSolver, Values

# Beside matrices, the solver's modes only confirm and draw those in the band.
_CONFIRMED_REACH = 1.05
# Rayleigh-Ritz frequencies lie a little high, and the pictures mix modes that are a tenth apart.
_EXPECTED_REACH = 1.1
_FEWEST_CONFIRMED = 10  # with fewer, Lanczos's method may pass over a repeated mode
_USUAL_COUNT = 20


def build_system(solver: DeckSolver, space: ParameterSpace) -> System:
    """The deck as a function of the parameters, at its best near their initial values."""
    if suits_matrices(solver.model):
        system = assembled(solver, space)
    else:
        initial = space.named(space.initial)
        system = by_modes.linearized(solver, space, initial, *many_modes(solver, space, initial))
    return replace(system, solver_runs=len(solver.used), notes=solver.notes)


def many_modes(
    solver: DeckSolver, space: ParameterSpace, values: Values | None, likely: Sequence[Values] = ()
) -> tuple[ModeSet, int]:
    """Enough modes to make the FRFs of, and the number asked for, which the initial values decide."""
    initial = space.named(space.initial)
    first_batch = [*by_modes.neighbours(solver, space, initial), *([None] if solver.has_results else [])]
    modes, count = solver.modes_up_to(initial, by_modes.REACH, by_modes.FEWEST_MODES, first_batch)
    if modes.natural_hz[-1] < solver.top_hz:
        raise InputError(
            f"band: it reaches {solver.top_hz:.4g} Hz, but the {len(modes.natural_hz)} modes that can be had "
            f"of the deck end at {modes.natural_hz[-1]:.4g} Hz; check model.units, lower the band, or refine "
            "a very coarse mesh"
        )
    return (modes if values == initial else solver.modes([values], count, likely)[0]), count


def modes_in_band(
    solver: DeckSolver, space: ParameterSpace, values: Values | None, count: int = _USUAL_COUNT
) -> ModeSet:
    """From the run that confirms an estimate at those values. None stands for the deck as it is.

    Beside matrices, the solver is first asked for `count` modes.
    """
    if suits_matrices(solver.model):
        return solver.modes_up_to(values, _CONFIRMED_REACH, count)[0]
    return many_modes(solver, space, values)[0]


def expected_count(
    solver: DeckSolver, space: ParameterSpace, values: Values, reduced: System, least_hz: float = 0.0
) -> int:
    """How many modes just pass the band and `least_hz`. Each further one lengthens the run."""
    if not suits_matrices(solver.model) or solver.has_modes(values, _USUAL_COUNT):
        return _USUAL_COUNT  # the route by modes ignores the count, and a cached run costs nothing
    response = model_of(reduced, space.names).solve(np.array([values[name] for name in space.names]))
    within = np.count_nonzero(response.natural_hz <= max(_EXPECTED_REACH * solver.top_hz, least_hz))
    return min(max(response.rigid_modes + int(within) + 1, _FEWEST_CONFIRMED), MOST_MODES)
