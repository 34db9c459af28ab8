"""The stage `assess`: the result tables, for any kind of model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from frfupdate.core.layout import Layout
from frfupdate.core.notes import COMPUTED_BY, Notes, Progress, silent
from frfupdate.core.parameter_section import build_space
from frfupdate.core.results import Results
from frfupdate.diagnostics import assess as assessment
from frfupdate.diagnostics.causes import in_own_labels
from frfupdate.diagnostics.tables import fixed_table
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.estimation.search.multistart import Estimate
from frfupdate.estimation.search.problem import Trial
from frfupdate.experiment.measured import Measured
from frfupdate.models.model import Model, Response
from frfupdate.models.system import System
from frfupdate.stages.verify import Verified


class Update(NamedTuple):
    """An estimate, with each test's full model before and after."""

    models: Sequence[Model]  # accurate near the estimate, for derivatives
    estimate: Estimate
    initial: Sequence[Response]
    confirmed: Sequence[Response]
    notes: Notes

    @classmethod
    def of(cls, verified: Verified, first: Sequence[System], settings: ProblemSettings) -> "Update":
        """From a verified estimate, and the reduced systems that the search began with."""
        space = settings.space
        values = space.to_values(verified.estimate.point)
        initial = [model.solve(space.initial) for model in settings.models(first)]
        confirmed = [model.solve(values) for model in settings.models(verified.confirmed)]
        return cls(
            settings.models(verified.reduced),
            verified.estimate,
            initial,
            confirmed,
            verified.all_notes(settings),
        )


def assess(
    settings: ProblemSettings,
    layouts: Sequence[Layout],
    measured: Sequence[Measured],
    update: Update,
    progress: Progress = silent,
) -> Results:
    """The intervals, the fit, the modes, the findings and the verdict."""
    problem, findings = settings.pose(update.models, measured)
    initial = Trial(problem, problem.space.initial, tuple(update.initial))
    notes = _notes(settings, layouts, measured) + update.notes + Notes(findings)
    twins = {own: parameter for own, (parameter, _) in settings.own.items()}
    results = assessment.assess(
        initial, update.estimate, tuple(update.confirmed), notes, progress, _relabel(settings), twins
    )
    return _in_study_terms(_with_spectra(results, settings, measured), settings)


def check(
    settings: ProblemSettings,
    layouts: Sequence[Layout],
    measured: Sequence[Measured],
    models: Sequence[Model],
    on_models: Notes,
    has_derivatives: bool = True,
) -> Results:
    """The findings on the data, and the initial model beside it. One run of a command has no derivatives."""
    problem, findings = settings.pose(models, measured)
    values = problem.space.initial
    initial = Trial(problem, values, tuple(model.solve(values) for model in models))
    notes = _notes(settings, layouts, measured) + on_models + Notes(findings)
    results = assessment.assess_initial(initial, notes, _relabel(settings), has_derivatives)
    return _in_study_terms(_with_spectra(results, settings, measured), settings)


def _with_spectra(results: Results, settings: ProblemSettings, measured: Sequence[Measured]) -> Results:
    """Those of the tests with ambient records."""
    tables = [
        each.spectra.assign(configuration=setup.name) if setup.name else each.spectra
        for setup, each in zip(settings.setups, measured, strict=True)
        if each.spectra is not None
    ]
    return replace(results, spectra=pd.concat(tables, ignore_index=True)) if tables else results


def _notes(settings: ProblemSettings, layouts: Sequence[Layout], measured: Sequence[Measured]) -> Notes:
    """On reading and placing each test. What the first has said is not said again."""
    first, *later = (each.notes + layout.notes for layout, each in zip(layouts, measured, strict=True))
    program = settings.setups[0].computed_by
    notes = Notes(method=[(COMPUTED_BY, program)] if program else []) + first
    for setup, own in zip(settings.setups[1:], later, strict=True):
        notes += own.without(first).about(setup.name)
    return notes


def _relabel(settings: ProblemSettings) -> assessment.Relabel:
    return partial(in_own_labels, nodes=settings.first.own_nodes, dofs=settings.first.own_dofs)


def _in_study_terms(results: Results, settings: ProblemSettings) -> Results:
    """With the fixed parameters, and with the configurations' own under their plain names."""
    parameters = results.parameters
    if settings.fixed:
        fixed = fixed_table(build_space(settings.fixed), results.updated)
        parameters = pd.concat([parameters, fixed], ignore_index=True) if len(parameters) else fixed
    if not settings.first.name:
        return replace(results, parameters=parameters)

    def with_plain_names(table: pd.DataFrame) -> pd.DataFrame:
        names = [settings.own.get(name, (name, settings.first.name)) for name in table["parameter"]]
        named = pd.DataFrame(names, columns=["parameter", "configuration"], dtype="str")
        return pd.concat([named[["configuration", "parameter"]], table.drop(columns="parameter")], axis=1)

    changes = with_plain_names(results.changes) if len(results.changes) else results.changes
    return replace(results, parameters=with_plain_names(parameters), changes=changes)
