"""A deck of keywords, and the jobs that CalculiX runs for it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frfupdate.core.frf import Dof
from frfupdate.errors import InputError
from frfupdate.formats.abaqus.deck import AbaqusDeck
from frfupdate.formats.abaqus.editing import unused_name
from frfupdate.formats.abaqus.fields import number_lines
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.model import Model, read_model
from frfupdate.formats.abaqus.steps import Outline, outline
from frfupdate.formats.calculix.deck.abaqus_cards import card_obstacles, cautions
from frfupdate.formats.calculix.deck.abaqus_model import model_obstacles
from frfupdate.formats.calculix.deck.hourglass import check_not_loose, loose_nodes
from frfupdate.formats.calculix.deck.log import error, failed_tie, model_warnings, read_ties
from frfupdate.formats.calculix.deck.misreadings import check_readable
from frfupdate.formats.calculix.deck.probes import probe_lines, read_export
from frfupdate.formats.calculix.deck.refusals import native_obstacles
from frfupdate.formats.calculix.deck.surfaces import Surfaces
from frfupdate.formats.calculix.deck.translation import Translation
from frfupdate.formats.common.deck import JOB, Change, Export, FreeSolverDeck, SolverJob
from frfupdate.formats.common.deck_obstacles import refuse
from frfupdate.formats.common.deck_sources import Edits, encoded


class CalculixDeck(AbaqusDeck, FreeSolverDeck):
    """Its jobs are written afresh, from the keywords that bear on the modes."""

    program = "ccx"
    solver_title = "CalculiX"
    how_to_install = "install CalculiX, as Debian's calculix-ccx or conda-forge's calculix"

    def __init__(self, path: Path, is_native: bool) -> None:
        self.is_native = is_native
        super().__init__(path, self.program)
        keywords, model = self._outline.keywords, self._model
        self._translation = None if is_native else Translation(self._outline, model)
        self._ties = [] if is_native else read_ties(keywords, Surfaces(keywords, model))
        self._loose_nodes = loose_nodes(model.mesh, model.tables, model.held_nodes)

    def modal_job(self, changes: Sequence[Change], count: int, nodes: np.ndarray) -> SolverJob:
        check_not_loose(np.asarray(nodes).tolist(), self._loose_nodes)
        name = unused_name("FRFUPDATE_NODES", set(self._names))
        node_set = [f"*NSET, NSET={name}", *number_lines(np.unique(nodes).tolist())]
        output = [f"*NODE PRINT, NSET={name}, GLOBAL=YES", "U"]
        return self._job(changes, node_set, ["*FREQUENCY", str(count)], output)

    def matrix_job(self, changes: Sequence[Change], dofs: Sequence[Dof]) -> SolverJob:
        check_not_loose([dof.node for dof in dofs], self._loose_nodes)
        probes = probe_lines(self.mesh, dofs, int(self.elements[-1]), set(self._names))
        return self._job(changes, probes, ["*FREQUENCY, SOLVER=MATRIXSTORAGE"], [])

    def read_matrices(self, folder: Path, dofs: Sequence[Dof], needs_mass: bool = True) -> Export:
        return read_export(folder / JOB, self.mesh, dofs, needs_mass)

    def complaint(self, folder: Path, log: str) -> str | None:
        return error(log, folder / f"{JOB}.dat", self.is_native) or (
            failed_tie(log, self._ties, int(self.mesh.nodes[-1])) if self._ties else None
        )

    def warnings(self, folder: Path, log: str) -> list[str]:
        return model_warnings(log, self.is_native) + ([] if self.is_native else cautions(self._outline))

    def _read_model(self, path: Path) -> tuple[Outline, Model]:
        """Unless there are obstacles. Those of the whole model are listed too, if it can be read."""
        kept = outline(self._keywords, self.is_native)
        if self.is_native:
            obstacles = [each for keyword in kept.keywords for each in native_obstacles(keyword)]
        else:
            obstacles = list(card_obstacles(kept))
        try:
            model = read_model(path, kept, has_diameters=self.is_native)
            check_readable(path, kept, model)
        except InputError:
            refuse(obstacles, path, self.program, self.owner)
            raise
        if not self.is_native and len(model.scopes) == 1:
            obstacles += model_obstacles(kept, model)
        refuse(obstacles, path, self.program, self.owner)
        return kept, model

    def _job(
        self, changes: Sequence[Change], additions: list[str], procedure: list[str], output: list[str]
    ) -> SolverJob:
        """One file, with the model, the additions to it, any preload, and a frequency step."""
        edits = self._edits(changes)
        lines = self._lines(self._outline.model, edits, self.is_preloaded) + additions
        lines += self._lines(self._outline.preload, edits, True)
        lines.append("*STEP, PERTURBATION" if self._outline.is_perturbation else "*STEP")
        lines += procedure + self._lines(self._outline.conditions, edits, False) + output
        lines.append("*END STEP\n")
        return SolverJob({JOB + self.suffix: encoded("\n".join(lines))}, self._arguments)

    def _lines(self, keywords: Sequence[Keyword], edits: Edits, is_preloaded: bool) -> list[str]:
        lines = []
        for keyword in keywords:
            for place in keyword.places:
                lines += edits.get(place) or [self._sources.line(*place)]
        return self._translation.lines(lines, is_preloaded) if self._translation else lines
