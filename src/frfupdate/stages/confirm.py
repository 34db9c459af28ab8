"""The stage `confirm`: a deck's estimate, validated against its solver's own modes of the updated deck."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from frfupdate.core.notes import Notes
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.estimation.search.multistart import Estimate
from frfupdate.experiment.measured import Measured
from frfupdate.models.approximation import Approximation, Disagreement
from frfupdate.models.reduction.basis import Reduction
from frfupdate.models.system import System
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.solvers.deck.validation import SolvedDeck
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.reduce import Instrumentation
from frfupdate.stages.verify import Verified, reduced_model, verify

# One test: what it asks of the model, its deck, and that deck's system with its first reduction.
TestedDeck = tuple[Instrumentation, DeckSettings, System, Reduction]


def confirm(
    problem: ProblemSettings,
    seed: int,
    tests: Sequence[TestedDeck],
    measured: Sequence[Measured],
    searched: Estimate,
    verified: Verified,
    where: Workspace,
) -> Verified:
    """If a solver disagrees at the `verified` estimate, the search goes on from the `searched` one."""
    space = problem.space
    values = space.to_values(verified.estimate.point)
    decks = []
    for number, (instrumentation, deck, system, reduction) in enumerate(tests):
        anew = partial(reduced_model, space, instrumentation, system, reduction, where.progress)
        matrices = None if system.logarithmic else _AlreadyVerified(verified, number, values, anew)
        whole = instrumentation.applied(system)
        solver = deck.solver(where)
        decks.append(SolvedDeck(solver, space, whole, reduction.system, matrices, instrumentation.applied))
    notes = verified.notes + solver_notes(problem, [system.notes for _, _, system, _ in tests])
    return verify(problem, seed, verified.reduced, decks, measured, searched, verified.estimate, notes)


def solver_notes(problem: ProblemSettings, of_tests: Sequence[Notes]) -> Notes:
    """Which program computed each test's model, and what it said of it; each text once."""
    notes = said = Notes()
    for number, (setup, own) in enumerate(zip(problem.setups, of_tests, strict=True)):
        notes += own.without(said).about(setup.name) if number else own
        said += own
    return notes


class _AlreadyVerified(Approximation):
    """A reduced model that has been validated at some values. Only other values cost a full solution."""

    def __init__(
        self, verified: Verified, test: int, values: np.ndarray, anew: Callable[[], Approximation]
    ) -> None:
        self.system = verified.reduced[test]
        self.confirmed = verified.confirmed[test]
        self._notes = verified.model_notes[test]
        self._values = values
        self._anew = anew
        self._elsewhere: Approximation | None = None

    def confirm(self, values: np.ndarray, disagreement: Disagreement) -> bool:
        if self._elsewhere is None and np.array_equal(values, self._values):
            return True
        self._elsewhere = self._elsewhere or self._anew()
        agrees = self._elsewhere.confirm(values, disagreement)
        self.system, self.confirmed = self._elsewhere.system, self._elsewhere.confirmed
        return agrees

    def improve(self, values: np.ndarray) -> bool:
        assert self._elsewhere is not None
        was_misleading = self._elsewhere.improve(values)
        self.system = self._elsewhere.system
        return was_misleading

    def notes(self) -> Notes:
        return self._elsewhere.notes() if self._elsewhere else self._notes
