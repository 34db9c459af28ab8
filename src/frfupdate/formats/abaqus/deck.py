"""A deck of Abaqus keywords."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from frfupdate.core.frf import ROTATIONS, TRANSLATIONS
from frfupdate.formats.abaqus.dat import error_message
from frfupdate.formats.abaqus.editing import edits_for
from frfupdate.formats.abaqus.fields import name_of
from frfupdate.formats.abaqus.keywords import (
    include_statement,
    include_statements,
    included_files,
    read_keywords,
)
from frfupdate.formats.abaqus.modal_job import modal_edits
from frfupdate.formats.abaqus.model import Model, read_model
from frfupdate.formats.abaqus.nodes import local_axes
from frfupdate.formats.abaqus.parameters import with_parameters
from frfupdate.formats.abaqus.sections import is_rotational_spring
from frfupdate.formats.abaqus.steps import Outline, outline
from frfupdate.formats.common.deck import JOB, Change, Deck, Property, SolverJob, job_file, stamped_job
from frfupdate.formats.common.deck_sources import Edits, Sources, encoded
from frfupdate.formats.common.text import read_text

_ABAQUS_NAMES = ("abaqus", "abq")  # such as abq2024
# The option `interactive` makes the command wait for the analysis.
ABAQUS_OPTIONS = ("interactive", "ask_delete=OFF")


class AbaqusDeck(Deck):
    """Only its mesh and its properties are read. The program that `solver` names gets the rest as it is.

    A program that is not Abaqus by its name is called as CalculiX is.
    """

    owner = "Abaqus"
    suffix = ".inp"
    result_suffixes = (".dat",)
    too_many_modes = "*ERROR in d[n,s]aupd: info=-3"  # of CalculiX

    def __init__(self, path: Path, solver: str) -> None:
        is_abaqus = any(name in solver for name in _ABAQUS_NAMES)
        self._arguments = (f"job={JOB}", *ABAQUS_OPTIONS) if is_abaqus else ("-i", JOB)
        self._keywords = with_parameters(list(read_keywords(path, with_data=None)))
        self._outline, self._model = self._read_model(path)
        self._names = {name_of(value) for keyword in self._keywords for value in keyword.parameters.values()}
        self.files = [path, *included_files(path)]
        includes = [each for file in self.files for each in include_statements(file, path.parent)]
        self._sources = Sources(self.files, includes, include_statement)

        model = self._model
        self.mesh = model.mesh
        # A sensor beside a beam's axis needs its rotations. CalculiX prints none, and cannot read an
        # assembly.
        if (is_abaqus or len(model.scopes) > 1) and any(block.family == "beam" for block in self.mesh.blocks):
            self.mesh = replace(self.mesh, directions=(*TRANSLATIONS, *ROTATIONS))
        self.elements = model.elements
        self.left_out = model.unread.elements
        self.sets = model.element_sets
        self.materials = model.properties.materials()
        self.held_nodes = model.held_nodes
        turning = [
            each.elements
            for each in model.properties.sections
            if is_rotational_spring(each.source.keywords[0])
        ]
        self.rotational_springs = np.concatenate([self.elements[:0], *turning])
        self.is_preloaded = bool(self._outline.preload)
        self.has_instances = len(model.scopes) > 2 or self.mesh.nodes[-1] > model.scopes[-1].offset > 0

    def local_axes(self) -> tuple[np.ndarray, np.ndarray]:
        axes: dict[int, np.ndarray] = {}
        for scope in self._model.scopes:
            axes |= local_axes(scope, self._model.node_sets, self.mesh.nodes, self.mesh.places)
        return np.array(list(axes), np.int64), np.reshape(list(axes.values()), (-1, 3, 3))

    def values(self, property: Property, elements: np.ndarray) -> np.ndarray:
        return self._model.properties.values(property, elements)

    def section_of(self, element: int) -> str:
        return self._model.properties.section_of(element)

    def updated(self, changes: Sequence[Change]) -> dict[str, bytes]:
        return self._sources.written(self._edits(changes))

    def modal_job(self, changes: Sequence[Change], count: int, nodes: np.ndarray) -> SolverJob:
        edits, below = modal_edits(
            self._keywords, self._outline, self._model.scopes, self._sources, count, nodes
        )
        content = self._sources.joined(self._edits(changes) | edits) + encoded("\n".join([*below, ""]))
        return stamped_job(JOB + self.suffix, content, self._arguments)

    def complaint(self, folder: Path, log: str) -> str | None:
        files = (job_file(folder, suffix) for suffix in (".dat", ".msg", ".log"))
        texts = (read_text(file) for file in files if file.is_file())
        return next(filter(None, map(error_message, (*texts, log))), None)

    def _read_model(self, path: Path) -> tuple[Outline, Model]:
        kept = outline(self._keywords, is_native=False)
        return kept, read_model(path, kept)

    def _edits(self, changes: Sequence[Change]) -> Edits:
        return edits_for(changes, self._model, self._sources, self._names)
