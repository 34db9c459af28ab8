"""The stage `draw`: the model's surface, the test's points on it, and the motion of each pair of modes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frfupdate.core.frf import TRANSLATIONS, Dof
from frfupdate.core.layout import Layout
from frfupdate.core.mesh import Mesh
from frfupdate.core.modes import ModeSet
from frfupdate.diagnostics.pictures import Picture, picture_tables
from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import Setup
from frfupdate.experiment.measured import Measured
from frfupdate.geometry.drawing import Drawing, drawing_of
from frfupdate.models.expression import Binding
from frfupdate.models.matrices import assembly as matrices
from frfupdate.models.matrices.section import MatricesModel
from frfupdate.models.reduction.full import Scope
from frfupdate.models.reduction.whole_modes import shapes_everywhere
from frfupdate.models.structure.as_mesh import mesh_of
from frfupdate.models.structure.assembly import assemble
from frfupdate.models.structure.from_section import describe
from frfupdate.models.structure.regions import members_by_parameter
from frfupdate.models.structure.section import StructureModel
from frfupdate.models.system import Damping, System
from frfupdate.report import configurations
from frfupdate.solvers.deck.routes import expected_count, modes_in_band
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.solvers.stored_modes import ModesModel, StoredModel
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.command_runs import CommandSettings, CommandSolver
from frfupdate.stages.model_mesh import read_model_mesh
from frfupdate.study.model import ModelSection

DRAWN = ("points", "traces", "vertices", "faces", "shapes", "regions")

DrawnModel = ModelSection | DeckSettings | CommandSettings
# The fields of a `Picture` that the model gives.
_Drawn = tuple[Mesh, Drawing, ModeSet, Sequence[tuple[str, np.ndarray]]]


def draw(
    setups: Sequence[Setup],
    models: Sequence[DrawnModel],
    bindings: Sequence[Binding],
    layouts: Sequence[Layout],
    measured: Sequence[Measured],
    reduced: Sequence[System],
    values: dict[str, float],
    pairs: pd.DataFrame,
    pair_shapes: pd.DataFrame,
    where: Workspace,
) -> dict[str, pd.DataFrame]:
    """The `DRAWN` tables at those values, from one of each per test. They are empty without a mesh.

    Only decks need their `reduced` systems.
    """
    pictures = []
    for number, (setup, model, layout) in enumerate(zip(setups, models, layouts, strict=True)):
        drawn: _Drawn | None
        if isinstance(model, DeckSettings):
            own_pairs = configurations.rows_of(pairs, setup.name)
            drawn = _deck_to_draw(model, bindings[number], reduced[number], own_pairs, values, where)
        else:
            drawn = _model_to_draw(model, bindings[number], layout, values, where)
        if drawn:
            test = _as_paired(setup, pairs).test(measured[number])
            pictures.append(Picture(test, layout, *drawn, configurations.rows_of(pair_shapes, setup.name)))
    return picture_tables(pictures) if pictures else dict.fromkeys(DRAWN, pd.DataFrame())


def _as_paired(setup: Setup, pairs: pd.DataFrame) -> Setup:
    """With the stated partners numbered as in the model that is drawn, whose modes may have crossed."""
    if not setup.fit.pairs:
        return setup
    stated = pairs[pairs["stated"] & (pairs.get("configuration", setup.name) == setup.name)]
    numbers = stated["mode_exported" if "mode_exported" in stated else "mode"]
    by_hz = {
        hz: None if pd.isna(mode) else int(mode) for hz, mode in zip(stated["test_hz"], numbers, strict=True)
    }
    return setup.model_copy(update={"fit": setup.fit.model_copy(update={"pairs": by_hz})})


def _deck_to_draw(
    deck: DeckSettings,
    binding: Binding,
    reduced: System,
    pairs: pd.DataFrame,
    values: dict[str, float],
    where: Workspace,
) -> _Drawn:
    solver = deck.solver(where)
    free = {name: values[name] for name in deck.space.names}
    # Before an update, a measured mode's partner may lie far above the band.
    partners_hz = pairs.get("exported_hz", pairs.get("updated_hz", pairs.get("initial_hz", [])))
    highest_hz = np.nanmax(np.asarray(partners_hz, float), initial=0.0)
    modes = modes_in_band(
        solver, deck.space, free, expected_count(solver, deck.space, free, reduced, highest_hz)
    )
    plain_names = {own: name for name, own in binding.items()}
    regions = [(plain_names.get(each.value, str(each.value)), each.elements) for each in solver.model.varying]
    return solver.model.mesh, drawing_of(solver.model.mesh), modes, regions


def _model_to_draw(
    model: ModelSection | CommandSettings,
    binding: Binding,
    layout: Layout,
    values: dict[str, float],
    where: Workspace,
) -> _Drawn | None:
    values = values | {name: values[own] for name, own in binding.items() if isinstance(own, str)}
    regions = []
    whole: ModeSet | System
    if isinstance(model, StructureModel):
        structure = describe(model, where.folder)
        mesh = mesh_of(structure, values)
        whole = assemble(structure, Damping())
        regions = members_by_parameter(structure)
    elif isinstance(model, ModesModel) and (stored := StoredModel.read(model, where.folder)).mesh:
        mesh = stored.require_mesh()
        whole = stored.modes(layout, drawing_of(mesh).nodes)
    elif isinstance(model, MatricesModel) and model.mesh:
        mesh, _ = read_model_mesh(model, where.folder)
        whole = matrices.assemble(model, where.folder)
    elif isinstance(model, CommandSettings) and model.model.mesh:
        mesh, _ = read_model_mesh(model.model, where.folder)
        whole = CommandSolver(model, where).whole_output({name: values[name] for name in model.read})
    else:
        return None
    drawing = drawing_of(mesh)
    return mesh, drawing, _modes_on(drawing, whole, layout, values), regions


def _modes_on(drawing: Drawing, whole: ModeSet | System, layout: Layout, values: dict[str, float]) -> ModeSet:
    """At the drawing's nodes, and at all that the sensors read. A DOF that the model lacks does not move."""
    scope = Scope.of(layout.grids)
    read = [dof for sensor in layout.sensors for dof in sensor.dofs] or scope.dofs
    drawn = [Dof(node, direction) for node in drawing.nodes.tolist() for direction in TRANSLATIONS]
    dofs = tuple(dict.fromkeys([*read, *drawn]))
    if isinstance(whole, System):
        return shapes_everywhere(whole.with_sensors(layout.sensors), values, scope, dofs)
    written = set(whole.dofs)
    if missing := [dof for dof in drawn if dof not in written]:
        raise InputError(
            f"model.mesh: the solver's modes lack {missing[0]}, which the pictures need; have it write "
            "the translations of every node"
        )
    return whole
