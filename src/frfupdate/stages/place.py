"""The stage `place`: which channels and lines a test has, and where on the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from frfupdate.core.findings import Finding
from frfupdate.core.frf import Dof, measured_dofs
from frfupdate.core.layout import Layout, Point
from frfupdate.core.mesh import Mesh
from frfupdate.core.parquet import read_metadata, write_table
from frfupdate.core.sensors import Sensor
from frfupdate.core.settings import from_plain, to_plain
from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import Setup, selection_of
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.experiment.measurements.simulated_section import SimulatedMeasurement
from frfupdate.formats.point_files import read_points
from frfupdate.geometry.place import place
from frfupdate.models.structure.as_mesh import mesh_of
from frfupdate.models.structure.from_section import describe
from frfupdate.solvers.deck.checks import check_units, deck_findings
from frfupdate.solvers.deck.properties import parametrize
from frfupdate.solvers.stored_modes import StoredModel
from frfupdate.stages.identify import identify
from frfupdate.stages.measure import measure
from frfupdate.stages.model_mesh import read_model_mesh
from frfupdate.study.model import ModelSection

_GAP_DECIMALS = 9  # of a metre; the rest is round-off


def needs_mesh(model: ModelSection, setup: Setup) -> bool:
    """Whether the test's sensors must be found on the model. Otherwise the layout does not depend on it."""
    return model.kind in ("deck", "modes") or bool(setup.conditions and setup.conditions.geometry)


def without_values(measurements: Sequence[Measurement]) -> list[Measurement]:
    """A simulation's truth and noise change no channel and no line."""
    return [
        SimulatedMeasurement(simulated=each.simulated.model_copy(update={"noise": 0.0, "truth": {}}))
        if isinstance(each, SimulatedMeasurement)
        else each
        for each in measurements
    ]


def place_test(
    measurements: Sequence[Measurement],
    own_axes: bool,
    setup: Setup,
    model: ModelSection | None,
    initial: dict[str, float],
    folder: Path,
    ambient: Measured | None = None,
) -> Layout:
    """The layout on the model at its `initial` values. Bad measurements and decks are refused here."""
    measured = measure(measurements, folder, own_axes, needed=selection_of(setup.fit).covers, ambient=ambient)
    layout = Layout.of(setup.test(measured).grids)
    if model is None or not needs_mesh(model, setup):
        return layout
    conditions = setup.conditions
    findings: tuple[Finding, ...] = ()
    mean_mac = None
    if model.kind == "modes":
        stored = StoredModel.read(model, folder)
        if stored.mesh is None and not (conditions and conditions.geometry):
            return layout
        mesh = stored.require_mesh()
        maybe_absent = mesh.nodes
        test_modes = cache(lambda: setup.test(identify(setup.fit, measured)).mode_sets)
        mean_mac = lambda sensors: stored.mean_mac(test_modes(), sensors)  # noqa: E731
    else:
        mesh, findings, maybe_absent = _mesh(model, initial, folder)
    dofs = measured_dofs(layout.grids)
    if conditions is None or conditions.geometry is None:
        _require_points(setup, mesh.nodes, "the deck has no node")
        return replace(layout, sensors=_on_nodes(mesh, dofs), findings=findings)

    # Findings name the file as the study does, so that they are the same wherever it lies.
    geometry = replace(read_points(folder / conditions.geometry), source=conditions.geometry)
    _require_points(setup, geometry.numbers, f"{conditions.geometry} has no point")
    placed = place(mesh, geometry, dofs, conditions.align, conditions.position, mean_mac)
    points = [
        Point(each.point, (each.x, each.y, each.z), round(each.gap, _GAP_DECIMALS), each.axes)
        for each in placed.points
    ]
    read = [dof.node for sensor in placed.sensors for dof in sensor.dofs]
    free_nodes = tuple(np.setdiff1d(read, maybe_absent).tolist())
    findings += placed.findings
    return Layout(
        layout.blocks, placed.sensors, tuple(points), placed.traces, findings, placed.method, free_nodes
    )


def _mesh(
    model: ModelSection, initial: dict[str, float], folder: Path
) -> tuple[Mesh, tuple[Finding, ...], np.ndarray]:
    """With what was found in it, and the nodes that the model's equations need not have."""
    if model.kind == "structure":
        mesh = mesh_of(describe(model, folder), initial)
        return mesh, (), mesh.nodes
    if model.kind != "deck":
        assert model.kind != "modes"
        mesh, held_nodes = read_model_mesh(model, folder)
        return mesh, (), held_nodes
    deck = parametrize(model, folder, {})
    check_units(deck, initial)
    return deck.mesh, tuple(deck_findings(deck.deck, model)), deck.mesh.nodes


def _require_points(setup: Setup, known: np.ndarray, lacking: str) -> None:
    """Those that were not measured."""
    named = {
        "predict": [dof.node for dof in setup.predicted_dofs],
        "masses": [point for point, _ in setup.added_masses],
    }
    for key, points in named.items():
        if len(missing := np.setdiff1d(points, known)):
            raise InputError(f"{key}: {lacking} {missing[0]}; correct the number, or add the point")


def _on_nodes(mesh: Mesh, dofs: tuple[Dof, ...]) -> tuple[Sensor, ...]:
    """Every DOF of the deck's nodes that the channels name."""
    on_elements = mesh.nodes[np.concatenate([block.nodes.ravel() for block in mesh.blocks])]
    for dof, is_there in zip(dofs, np.isin([dof.node for dof in dofs], on_elements), strict=True):
        if not is_there:
            raise InputError(
                f"the measured DOF {dof} is at no element's node in the deck; if the test has point numbers "
                "of its own, name the file of their places in test.geometry"
            )
        if dof.direction not in mesh.directions:
            raise InputError(
                f"the measured DOF {dof} is not among those that the solver gives "
                f"({', '.join(mesh.directions)}); place it by test.geometry, or leave its channels out"
            )
    nodes = sorted({dof.node for dof in dofs})
    return tuple(Sensor.on(Dof(node, direction)) for node in nodes for direction in mesh.directions)


def write_layout(path: Path, layout: Layout) -> None:
    """One row for each channel in use. The whole layout is in the metadata."""
    ends = [(str(each.response), str(each.reference)) for block in layout.blocks for each in block.channels]
    write_table(path, pd.DataFrame(ends, columns=["response", "reference"]), {"layout": to_plain(layout)})


def read_layout(path: Path) -> Layout:
    """The inverse of `write_layout`."""
    return from_plain(Layout, read_metadata(path)["layout"])
