"""`kind: modes`: a solver's result file as the model, which can be correlated with a test but not updated."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from frfupdate.core.findings import Finding
from frfupdate.core.frf import DIRECTIONS, TRANSLATIONS, Dof, measured_dofs
from frfupdate.core.layout import Layout
from frfupdate.core.mesh import Mesh
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import COMPUTED_BY, Notes
from frfupdate.core.sensors import Sensor
from frfupdate.core.study_fields import File, known_units
from frfupdate.core.units import unit_system
from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Deck
from frfupdate.formats.common.solver_modes import SolverModes
from frfupdate.formats.mesh_files import read_mesh_file
from frfupdate.formats.result_files import deck_beside, read_results
from frfupdate.modal.pairing import pair_modes, visible_modes
from frfupdate.models.damping_section import DampingSection
from frfupdate.models.model_section import AnyModel
from frfupdate.models.system import System
from frfupdate.solvers.runs import SOLVER_WARNING, modal_system, usable_modes


class ModesModel(AnyModel):
    """The modes that your solver has computed, for a check."""

    kind: Literal["modes"]
    file: File
    """Nastran's .op2 or .f06, ANSYS's .rst, Abaqus's .dat, CalculiX's .dat or .frd, or a table of modes."""
    mesh: File | None = None
    """The deck, where the results lack the mesh. By default one of the same name beside them."""
    case: Annotated[int, Field(ge=0)] | None = None
    """The subcase or step, where several have modes."""
    units: Annotated[str, AfterValidator(known_units)] = "SI"
    """Of the results and the mesh, such as mm-tonne-s. The study stays in SI."""
    damping: DampingSection = DampingSection()

    @property
    def has_viscous_matrix(self) -> bool:
        """Normal modes have none."""
        return False


class StoredModel(NamedTuple):
    """The results in their own units, and the part of the mesh that they cover, in metres."""

    model: ModesModel
    results: SolverModes
    mesh: Mesh | None
    deck: Deck | None = None  # that the mesh is from

    @classmethod
    def read(cls, model: ModesModel, folder: Path) -> "StoredModel":
        """The study's file names are relative to `folder`."""
        path = folder / model.file
        named = read_mesh_file(folder / model.mesh) if model.mesh else None
        results = read_results(path, model.case, named and named.deck, with_mesh=named is None)
        _require_shapes(results, path)
        if named is None and results.mesh is None and (beside := deck_beside(path)):
            named = read_mesh_file(beside)
        mesh = named.mesh if named else results.mesh
        if mesh is None:
            return cls(model, results, None)
        # Some programs print no row for a node that does not move.
        held = named.deck.held_nodes if named and named.deck and not results.omits_zeros else mesh.nodes[:0]
        results = results.with_zeros(held) if results.program.lower().startswith("abaqus") else results
        covered = mesh.nodes if results.omits_zeros else results.nodes
        mesh = _part_on(mesh, covered, results, path).scaled(unit_system(model.units).length)
        return cls(model, results, mesh, named.deck if named else None)

    def require_mesh(self) -> Mesh:
        """For a test that has a geometry of its own."""
        if self.mesh is None:
            raise InputError(
                f"test.geometry: {self.model.file} has no mesh to place the points on; name its deck in "
                "model.mesh"
            )
        return self.mesh

    def modes(self, layout: Layout, further_nodes: np.ndarray) -> ModeSet:
        """In SI, at the nodes that the sensors read and at those further ones."""
        read = _read_dofs(layout)
        modes = self.results.at(np.append(further_nodes, [dof.node for dof in read]).astype(np.int64))
        return usable_modes(modes, read, unit_system(self.model.units), layout, Path(self.model.file))

    def mean_mac(self, tests: Sequence[ModeSet], sensors: Sequence[Sensor]) -> float:
        """Of the measured modes with their partners, over as many as could be paired."""
        modes = self.results.at(np.array([dof.node for sensor in sensors for dof in sensor.dofs], np.int64))
        modes = modes.by_magnitude().in_si(unit_system(self.model.units))
        by_label = {sensor.label: sensor for sensor in sensors}
        total = count = 0.0
        for test in tests:
            if test.dofs and by_label.keys() >= set(test.dofs):
                seen = modes.at([by_label[dof] for dof in test.dofs])
                total += pair_modes(test, seen).mac.sum()
                count += min(len(test.natural_hz), len(visible_modes(seen, np.inf)))
        return total / max(count, 1)

    def system(self, layout: Layout) -> System:
        """In modal coordinates."""
        modes = self.modes(layout, np.empty(0))
        texts = list(self.results.notes)
        if modes.natural_hz[-1] < layout.band_hz[1]:
            texts.append(
                f"The modes of {self.model.file} end at {modes.natural_hz[-1]:.4g} Hz, within the band, so "
                "the test's higher modes have no partner. Solve for more modes, lower the band, or check "
                "model.units."
            )
        findings = [Finding(SOLVER_WARNING, "model", text) for text in texts]
        notes = Notes(findings, [(COMPUTED_BY, f"{self.results.program}: {len(modes.natural_hz)} modes")])
        return replace(modal_system(modes, self.model.damping.build()), notes=notes)


def _require_shapes(results: SolverModes, path: Path) -> None:
    """Frequencies alone cannot be a model."""
    if not len(results.nodes):
        raise InputError(
            f"{path}: has frequencies but no shapes; solve again with DISPLACEMENT = ALL for Nastran, or "
            "with *NODE PRINT of U for Abaqus"
        )


def _read_dofs(layout: Layout) -> list[Dof]:
    return [dof for sensor in layout.sensors for dof in sensor.dofs] or list(measured_dofs(layout.grids))


def _part_on(mesh: Mesh, nodes: np.ndarray, results: SolverModes, path: Path) -> Mesh:
    """The elements that have results at all their nodes, with the directions that the results have."""
    has_results = np.isin(mesh.nodes, nodes)
    blocks = [block.where(has_results[block.nodes].all(axis=1)) for block in mesh.blocks]
    if not any(len(block.numbers) for block in blocks):
        raise InputError(
            f"{path}: lacks nodes of every element of the mesh; have the solver write them all. CalculiX "
            "renumbers those of shells and beams, unless *NODE FILE has OUTPUT=2D"
        )
    has_rotations = (
        results.shapes.shape[2] > len(TRANSLATIONS) and not np.isnan(results.shapes[0, :, 3:]).all()
    )
    directions = DIRECTIONS[:6] if has_rotations else TRANSLATIONS
    return replace(mesh, blocks=tuple(block for block in blocks if len(block.numbers)), directions=directions)
