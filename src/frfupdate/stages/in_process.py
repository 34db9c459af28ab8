"""The stages of a study, one after the other in this process. The workflow runs the same ones as jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from frfupdate.core.layout import Layout
from frfupdate.core.notes import Notes
from frfupdate.core.results import Results
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.experiment.measured import Measured
from frfupdate.models.model import Model
from frfupdate.models.reduction.basis import Reduction
from frfupdate.models.system import System
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.assemble import assemble
from frfupdate.stages.assess import Update, assess, check
from frfupdate.stages.command_runs import CommandSettings, CommandSolver
from frfupdate.stages.command_settings import command_of, planning_of, surrogate_of
from frfupdate.stages.confirm import confirm, solver_notes
from frfupdate.stages.draw import draw
from frfupdate.stages.estimate_errors import estimate_errors
from frfupdate.stages.global_search import global_search
from frfupdate.stages.identify import identify
from frfupdate.stages.identify_ambient import identify_ambient
from frfupdate.stages.measure import SimulatedTest, TrueFrfs, measure
from frfupdate.stages.place import place_test
from frfupdate.stages.reduce import Instrumentation, reduce
from frfupdate.stages.simulate import simulator_of
from frfupdate.stages.suggest import suggest
from frfupdate.stages.surrogate import build_surrogate
from frfupdate.stages.truth import true_frfs_of, true_frfs_of_command
from frfupdate.stages.update import update
from frfupdate.stages.update_by_runs import PlanSettings, final_update, initial_model, update_by_runs
from frfupdate.stages.verify import reduced_model, verify
from frfupdate.study.deck import deck_of
from frfupdate.study.files import has_own_axes
from frfupdate.study.problem import problem_of
from frfupdate.study.study import Study
from frfupdate.surrogates.section import global_search_of


class Outcome(NamedTuple):
    """The results, with each test's model in a form that is accurate near the results' values."""

    results: Results
    models: Sequence[Model]


@dataclass(frozen=True, eq=False)
class InProcess:
    """Each stage runs when its output is first needed. Each list has one entry for each test."""

    study: Study
    where: Workspace

    @cached_property
    def problem(self) -> ProblemSettings:
        return problem_of(self.study)

    @cached_property
    def ambient(self) -> list[Measured]:
        study = self.study
        return [
            identify_ambient(test.ambient, test.fit, study.folder, has_own_axes(study), self.where.progress)
            for test in study.tests
        ]

    @cached_property
    def layouts(self) -> list[Layout]:
        study = self.study
        initial = {name: parameter.initial for name, parameter in study.parameters.items()}
        return [
            place_test(
                test.measurements, has_own_axes(study), setup, test.model, initial, study.folder, ambient
            )
            for test, setup, ambient in zip(study.tests, self.problem.setups, self.ambient, strict=True)
        ]

    @cached_property
    def decks(self) -> list[DeckSettings | None]:
        return [deck_of(self.study, number, layout) for number, layout in enumerate(self.layouts)]

    @cached_property
    def instrumentation(self) -> list[Instrumentation]:
        tests = zip(self.study.tests, self.problem.setups, self.layouts, strict=True)
        return [Instrumentation.of(setup, test.binding, layout) for test, setup, layout in tests]

    @cached_property
    def systems(self) -> list[System]:
        """None for a command."""
        tests = zip(self.study.tests, self.decks, self.layouts, strict=True)
        return [
            assemble(deck or test.model, self.where, layout)
            for test, deck, layout in tests
            if test.model.kind != "command"
        ]

    @cached_property
    def reductions(self) -> list[Reduction]:
        tests = zip(self.systems, self.instrumentation, strict=True)
        return [reduce(system, self.study.space, each, self.where.progress) for system, each in tests]

    @cached_property
    def measured(self) -> list[Measured]:
        """With their identified modes."""
        return [
            identify(setup.fit, self.measure(number), self.where.progress)
            for number, setup in enumerate(self.problem.setups)
        ]

    def measure(self, number: int) -> Measured:
        """That test's measurements, before the identification."""
        study = self.study
        simulated = SimulatedTest.of(study, number, self.layouts[number], self.decks[number])
        true_frfs = None if simulated is None else self._true_frfs(number, simulated)
        return measure(
            study.tests[number].measurements,
            study.folder,
            has_own_axes(study),
            simulated,
            true_frfs,
            ambient=self.ambient[number],
        )

    def check(self) -> Outcome:
        """The findings on the data, and the initial model beside it."""
        is_command = self.study.model.kind == "command"
        if is_command:
            models = [initial_model(self._planning, self.measured[0], self._solver)]
            warnings = Notes()
        else:
            models = self.problem.models([each.system for each in self.reductions])
            warnings = solver_notes(self.problem, [system.notes for system in self.systems])
        results = check(self.problem, self.layouts, self.measured, models, warnings, not is_command)
        return Outcome(self._drawn(results), models)

    def update(self) -> Outcome:
        """The update, and how far to trust it."""
        found = self._update_by_runs() if self.study.model.kind == "command" else self._update_systems()
        results = assess(self.problem, self.layouts, self.measured, found, self.where.progress)
        return Outcome(self._drawn(results), found.models)

    def suggest(self) -> Results:
        """The update, or a check if there is nothing to update, and what else should be updated."""
        results, models = self.update() if self.study.free else self.check()
        return suggest(
            self.problem,
            [deck or test.model for test, deck in zip(self.study.tests, self.decks, strict=True)],
            self.instrumentation,
            self.study.model_keys,
            self.layouts[0],
            self.measured,
            models,
            results,
            self.where,
        )

    def _update_systems(self) -> Update:
        study, problem, measured, progress = self.study, self.problem, self.measured, self.where.progress
        reduced = [each.system for each in self.reductions]
        global_estimate = None
        if search := global_search_of(study.method, study.optimizers):
            scored = None
            if surrogate := surrogate_of(study, self.layouts[0]):
                scored = build_surrogate(
                    surrogate, simulator_of(reduced[0], study.space, self.layouts[0]), progress
                )
            (model,) = problem.models(reduced)
            global_estimate = global_search(problem, search, study.seed, model, measured[0], scored, progress)
        searched, notes = update(
            problem, study.search, study.seed, reduced, measured, global_estimate, progress
        )
        corrected = estimate_errors(problem, reduced, measured, searched)
        tests = zip(self.instrumentation, self.systems, self.reductions, strict=True)
        models = [reduced_model(study.space, *each, progress) for each in tests]
        verified = verify(problem, study.seed, reduced, models, measured, searched, corrected, notes)
        if decks := list(filter(None, self.decks)):
            tested = list(zip(self.instrumentation, decks, self.systems, self.reductions, strict=True))
            verified = confirm(problem, study.seed, tested, measured, searched, verified, self.where)
        return Update.of(verified, reduced, problem)

    def _update_by_runs(self) -> Update:
        (measured,) = self.measured
        return final_update(self._planning, measured, *update_by_runs(self._planning, measured, self._solver))

    def _true_frfs(self, number: int, simulated: SimulatedTest) -> TrueFrfs:
        if self.study.model.kind != "command":
            return true_frfs_of(simulated, self.systems[number], self.where)
        return true_frfs_of_command(self._planning.model, self._planning.coordinates, self._solver)

    def _drawn(self, results: Results) -> Results:
        """With the tables of the stage `draw`."""
        tests = self.study.tests
        models = [deck or self._command or test.model for test, deck in zip(tests, self.decks, strict=True)]
        bindings = [test.binding for test in tests]
        tables: dict[str, Any] = draw(
            self.problem.setups,
            models,
            bindings,
            self.layouts,
            self.measured,
            [each.system for each in self.reductions] if any(self.decks) else [],
            results.values,
            results.pairs,
            results.pair_shapes,
            self.where,
        )
        return replace(results, **tables)

    @cached_property
    def _planning(self) -> PlanSettings:
        return planning_of(self.study, self.layouts[0])

    @cached_property
    def _command(self) -> CommandSettings | None:
        return command_of(self.study, self.layouts[0], self.where.cache)

    @cached_property
    def _solver(self) -> CommandSolver:
        """One run at a time: a command may take a licence, or every core."""
        assert self._command is not None
        return CommandSolver(self._command, self.where._replace(cores=1), self._planning.model.threads)
