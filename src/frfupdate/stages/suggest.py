"""The stage `suggest`: what should be updated, beyond the study's parameters at their best values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from frfupdate.core.layout import Layout
from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.results import Results
from frfupdate.diagnostics.candidates.candidate import Candidate, Parts
from frfupdate.diagnostics.candidates.deck import deck_parts
from frfupdate.diagnostics.candidates.matrices import matrix_parts
from frfupdate.diagnostics.candidates.points import mass_edit, support_edit
from frfupdate.diagnostics.candidates.structure import structure_parts
from frfupdate.diagnostics.pictures import regions_table
from frfupdate.diagnostics.suggestions import Suggestion, suggestions
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.experiment.measured import Measured
from frfupdate.formats.common.deck import FreeSolverDeck
from frfupdate.models.model import Model
from frfupdate.models.reduction.basis import enrich
from frfupdate.models.reduction.exact import DENSE_LIMIT
from frfupdate.models.reduction.full import FullSolution
from frfupdate.models.structure.from_section import describe
from frfupdate.models.structure.section import StructureModel
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.assemble import assemble
from frfupdate.stages.reduce import Instrumentation
from frfupdate.study.model import ModelSection

_COLUMNS = {
    "rank": int, "kind": "str", "subject": "str", "x": float, "y": float, "z": float,
    "explains": float, "change": float, "group": int, "lines": "str",
}  # fmt: skip


def suggest(
    problem: ProblemSettings,
    sections: Sequence[ModelSection | DeckSettings],
    instrumentation: Sequence[Instrumentation],
    model_keys: Sequence[str],
    layout: Layout,
    measured: Sequence[Measured],
    models: Sequence[Model],
    results: Results,
    where: Workspace,
) -> Results:
    """Those results with their `suggestions`. The models are accurate near the results' values.

    Each sequence has one entry for each test, and `layout` is the first test's. The study's file has that
    test's model at the paths `model_keys`.
    """
    posed, _ = problem.pose(models, measured)
    where.progress("finding what each candidate would do")
    # The candidates are parts of the first test's model.
    parts = [
        None if setup.family else _parts(section, problem.space, each, results.values, where)
        for setup, section, each in zip(problem.setups, sections, instrumentation, strict=True)
    ]
    found = suggestions(posed, posed.space.to_point(posed.space.values_of(results.values)), parts)
    candidates = [_as_candidate(each, sections[0], where, layout, results) for each in found]
    rows = [
        (
            rank,
            candidate.kind,
            candidate.subject,
            *candidate.centre,
            each.explains,
            each.change,
            each.group,
            candidate.edit.lines(model_keys, results.values, problem.fixed),
        )
        for rank, (each, candidate) in enumerate(zip(found, candidates, strict=True), 1)
    ]
    regions = results.regions
    if len(results.faces):
        drawn = regions_table(
            [(each.subject, each.elements) for each in candidates], results.faces["element"].to_numpy()
        )
        regions = pd.concat([regions, drawn], ignore_index=True)
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return replace(results, suggestions=table, regions=regions, summary=results.summary | {"suggested": True})


def _parts(
    model: ModelSection | DeckSettings,
    space: ParameterSpace,
    instrumentation: Instrumentation,
    values: Mapping[str, float],
    where: Workspace,
) -> Parts | None:
    """With a small system. None for a model that gives no matrices."""
    if isinstance(model, DeckSettings):
        solver = model.solver(where)
        if not isinstance(solver.model.deck, FreeSolverDeck):
            return None
        parts = deck_parts(solver, values)
    elif model.kind == "structure":
        parts = structure_parts(model, where.folder, values)
    elif model.kind == "matrices":
        parts = matrix_parts(model, assemble(model, where).bound(instrumentation.binding))
    else:
        return None
    # A configuration's own name is never a key of its binding, so binding twice does no harm.
    system = instrumentation.applied(parts.system)
    if system.size > DENSE_LIMIT:
        every = {**values, **dict.fromkeys(parts.factors, 1.0)}
        full = FullSolution(
            system,
            system.factors(list(every))(np.array(list(every.values()))),
            instrumentation.scope_for(system),
        )
        full.converge()
        system = enrich(None, full, space, None).system
    return parts._replace(system=system)


def _as_candidate(
    suggestion: Suggestion,
    model: ModelSection | DeckSettings,
    where: Workspace,
    layout: Layout,
    results: Results,
) -> Candidate:
    """Those at a point get their place. The study's edit depends on the change that was found."""
    model_kind = "deck" if isinstance(model, DeckSettings) else model.kind
    what = suggestion.what
    if isinstance(what, Candidate):
        if what.node is None:
            return replace(what, edit=what.edit.holding(1 + suggestion.change))
        return replace(what, edit=mass_edit(model_kind, what.node, suggestion.change))
    if not isinstance(what, int):
        place = np.mean([_place(results.vertices, "node", dof.node) for dof in what], axis=0)
        subject = ", ".join(f"{dof.node}{dof.direction}" for dof in what)
        assert isinstance(model, StructureModel)  # no other gives the forces at its supports
        edit = support_edit(describe(model, where.folder), what, suggestion.change)
        return Candidate("support", subject, place, np.empty(0), (), edit)
    place = _place(results.points, "point", what) if layout.points else _place(results.vertices, "node", what)
    node = what
    if layout.points and np.isfinite(place).all():
        vertices = results.vertices[results.vertices["node"] > 0]  # the others come from a beam's subdivision
        node = int(vertices["node"].iloc[np.linalg.norm(vertices[["x", "y", "z"]] - place, axis=1).argmin()])
    edit = mass_edit(model_kind, node, suggestion.change)
    return Candidate("mass", f"point {what}", place, np.empty(0), (), edit)


def _place(table: pd.DataFrame, column: str, number: int) -> np.ndarray:
    places = (
        table.loc[table[column] == number, ["x", "y", "z"]].to_numpy() if len(table) else np.empty((0, 3))
    )
    return places[0] if len(places) else np.full(3, np.nan)
