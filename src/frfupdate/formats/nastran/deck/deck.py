"""A deck of Nastran bulk data, with or without its executive and case control."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from frfupdate.formats.common.deck import JOB, Change, Deck, Property, SolverJob, job_file, stamped_job
from frfupdate.formats.common.deck_sources import Edits, Sources, encoded
from frfupdate.formats.common.text import read_text
from frfupdate.formats.nastran.bulk_data import Card, include_statements, included_files
from frfupdate.formats.nastran.deck.control import read_sections
from frfupdate.formats.nastran.deck.editing import edits_for, rewrites
from frfupdate.formats.nastran.deck.fields import real
from frfupdate.formats.nastran.deck.grids import read_grids
from frfupdate.formats.nastran.deck.materials import read_materials
from frfupdate.formats.nastran.deck.modal_job import modal_edits
from frfupdate.formats.nastran.deck.model import Model, read_model
from frfupdate.formats.nastran.deck.springs import rotational_springs
from frfupdate.formats.nastran.deck.supports import held_nodes, only_sets
from frfupdate.formats.nastran.f06 import fatal_message

_MASSES: tuple[Property, ...] = ("density", "mass")  # which WTMASS multiplies
# Keywords of the nastran command: run in the foreground, and keep neither the database nor earlier results.
NASTRAN_OPTIONS = ("batch=no", "scr=yes", "old=no")


class NastranDeck(Deck):
    """Only its mesh and its properties are read. The program that `solver` names gets the rest as it is."""

    owner = "Nastran"
    suffix = ".bdf"
    result_suffixes: ClassVar[tuple[str, ...]] = (".op2", ".f06")
    too_many_modes = "7121"  # the number of MYSTRAN's error

    def __init__(self, path: Path, solver: str) -> None:
        self._options = NASTRAN_OPTIONS if "nast" in solver else ()
        self.files = [path, *included_files(path)]
        includes = [each for file in self.files for each in include_statements(file, path)]
        self._control, self._cards = read_sections(path, includes)
        self._selected = self._control.selected if self._control.in_force else only_sets(self._cards)
        self._model = self._read_model()
        self._mass_factor = _mass_factor([*self._control.parameters, *self._cards])
        self._sources = Sources(self.files, includes, _include_statement)

        self.mesh = self._model.mesh
        self.elements = np.sort(list(self._model.elements))
        self.left_out = self._model.unread.elements
        if self._control.partitions:
            self.left_out["superelements"] = len(self._control.partitions)
        self.sets = self._model.sets
        self.materials = self._model.properties.materials()
        self.held_nodes = held_nodes(self._cards, self._selected.get("SPC"), self.mesh.nodes)
        self.rotational_springs = rotational_springs(self._cards, self.sets)
        self.is_preloaded = bool(self._control.value("STAT", self._control.in_force))

    def local_axes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._model.grids.turned()

    def values(self, property: Property, elements: np.ndarray) -> np.ndarray:
        factor = self._mass_factor if property in _MASSES else 1.0
        return factor * self._model.properties.values(property, elements)

    def section_of(self, element: int) -> str:
        return self._model.properties.section_of(element)

    def updated(self, changes: Sequence[Change]) -> dict[str, bytes]:
        return self._sources.written(self._edits(changes))

    def modal_job(self, changes: Sequence[Change], count: int, nodes: np.ndarray) -> SolverJob:
        above, edits = modal_edits(self._control, self._cards, self._selected, self._sources, count, nodes)
        content = encoded("".join(line + "\n" for line in above)) + self._sources.joined(
            self._edits(changes) | edits
        )
        if b"ENDDATA" not in content.upper():
            content += b"ENDDATA\n"
        return stamped_job(JOB + self.suffix, content, (JOB + self.suffix, *self._options))

    def complaint(self, folder: Path, log: str) -> str | None:
        files = (job_file(folder, suffix) for suffix in (".f06", ".err", ".log"))
        texts = (read_text(file) for file in files if file.is_file())
        return next(filter(None, map(fatal_message, (*texts, log))), None)

    def _read_model(self) -> Model:
        path = self.files[0]
        materials = read_materials(self._cards, self._control.has_temperature)
        return read_model(path, self._cards, read_grids(path, self._cards), materials, self._control.sets)

    def _edits(self, changes: Sequence[Change]) -> Edits:
        found = rewrites(self._as_written(changes), self._model, self._cards)
        return edits_for(list(found.values()), self._sources)

    def _as_written(self, changes: Sequence[Change]) -> list[Change]:
        return [
            each._replace(value=each.value / self._mass_factor) if each.property in _MASSES else each
            for each in changes
        ]


def _mass_factor(cards: Sequence[Card]) -> float:
    """The first PARAM,WTMASS, which turns the masses that are written into those of the deck's units."""
    for card in cards:
        if card.name == "PARAM" and card.text(0) == "WTMASS":
            if real(card, 1) <= 0:
                raise card.error(1, "a positive WTMASS")
            return real(card, 1)
    return 1.0


def _include_statement(line: str, name: str) -> list[str]:
    return [f"INCLUDE '{name}'"] if name else []
