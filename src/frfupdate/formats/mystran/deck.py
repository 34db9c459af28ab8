"""A deck of bulk data, and the jobs that MYSTRAN runs for it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frfupdate.core.frf import Dof
from frfupdate.formats.common.deck import JOB, Change, Export, FreeSolverDeck, SolverJob, job_file
from frfupdate.formats.common.deck_obstacles import refuse
from frfupdate.formats.common.deck_sources import encoded
from frfupdate.formats.mystran import listing
from frfupdate.formats.mystran.combinations import combination_obstacles
from frfupdate.formats.mystran.job import BulkData
from frfupdate.formats.mystran.probes import probe_lines, read_export
from frfupdate.formats.mystran.refusals import card_obstacles, control_obstacles, kept_cards
from frfupdate.formats.nastran.deck.deck import NastranDeck
from frfupdate.formats.nastran.deck.fields import card_lines
from frfupdate.formats.nastran.deck.grids import read_grids
from frfupdate.formats.nastran.deck.modal_job import displacement_set
from frfupdate.formats.nastran.deck.model import Model

# Lanczos finds the modes of free structures only in its shift-and-invert mode, and with a negative shift.
# That is in (rad/s)², whatever the other units. A far larger one loses some of the six rigid modes.
_SHIFT_AND_INVERT = 3
_SHIFT = -100.0


class MystranDeck(NastranDeck, FreeSolverDeck):
    """Its jobs are written afresh, from the cards that bear on the modes."""

    program = "mystran"
    solver_title = "MYSTRAN"
    how_to_install = "install MYSTRAN, as conda-forge's mystran"
    result_suffixes = (".f06",)

    def __init__(self, path: Path, is_native: bool) -> None:
        self.is_native = is_native
        super().__init__(path, self.program)
        self._bulk_data = BulkData(self._cards, self._model, is_native)

    def modal_job(self, changes: Sequence[Change], count: int, nodes: np.ndarray) -> SolverJob:
        return self._job(changes, count, [*displacement_set(1, nodes), "DISPLACEMENT(PRINT) = 1"], [])

    def matrix_job(self, changes: Sequence[Change], dofs: Sequence[Dof]) -> SolverJob:
        probes = probe_lines(self._model, self._cards, dofs)
        # These print the matrices of the free DOFs. OUTPUT4 would write every zero too.
        printing = ["PARAM,PRTSTIFF,0,0,0,0,1", "PARAM,PRTMASS,0,0,0,0,1"]
        return self._job(changes, 1, [], probes + printing)

    def read_matrices(self, folder: Path, dofs: Sequence[Dof], needs_mass: bool = True) -> Export:
        return read_export(job_file(folder, ".f06"), self._model, self._cards, dofs)

    def complaint(self, folder: Path, log: str) -> str | None:
        return listing.complaint(super().complaint(folder, log), job_file(folder, ".f06"), log)

    def warnings(self, folder: Path, log: str) -> list[str]:
        return self._bulk_data.known_errors() + listing.warnings(job_file(folder, ".f06"))

    def _read_model(self) -> Model:
        """The model, once the deck is known to hold no obstacle."""
        # A parameter of the case control overrides that of the bulk data.
        parameters = self._control.parameters
        overridden = {card.text(0) for card in parameters}
        cards = [card for card in self._cards if card.name != "PARAM" or card.text(0) not in overridden]
        self._cards = kept_cards([*cards, *parameters])
        obstacles = [*control_obstacles(self._control), *card_obstacles(self._cards)]
        try:
            obstacles += combination_obstacles(self._cards, read_grids(self.files[0], self._cards))
        finally:  # an obstacle is the likely cause of any error here, so it is reported instead
            remaining = (each for each in obstacles if not (self.is_native and each.needs_native))
            refuse(remaining, self.files[0], self.program, self.owner)
        model = super()._read_model()
        model.unread.refuse_faults()
        return model

    def _job(
        self, changes: Sequence[Change], count: int, requests: list[str], additions: list[str]
    ) -> SolverJob:
        lines = ["SOL 103", "CEND", "ECHO = NONE", "METHOD = 1"]
        lines += [f"{kind} = {chosen}" for kind, chosen in self._selected.items() if chosen]
        lines += [*requests, "BEGIN BULK"]
        lines += card_lines("EIGRL", [1, "", "", count, "", "", _SHIFT, "MASS", _SHIFT_AND_INVERT])
        # In any other sequence than that of their numbers, MYSTRAN puts each CONM2 on the wrong grid.
        lines.append("PARAM,GRIDSEQ,GRID")
        lines += self._bulk_data.lines(self._as_written(changes))
        lines += [*additions, "ENDDATA\n"]
        return SolverJob({JOB + self.suffix: encoded("\n".join(lines))}, (JOB + self.suffix,))
