"""From the `model` section of a deck to the solver that runs it for a test."""

from pathlib import Path

import numpy as np

from frfupdate.core.files import file_hash
from frfupdate.core.frf import Dof
from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.settings import Section
from frfupdate.core.study_fields import File
from frfupdate.errors import InputError
from frfupdate.formats.common.includes import is_file
from frfupdate.formats.deck_files import dialect_of
from frfupdate.geometry.drawing import drawing_of
from frfupdate.solvers.deck.properties import parametrize
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.solvers.deck.solver import DeckSolver
from frfupdate.solvers.programs import find_executable
from frfupdate.solvers.workspace import Workspace


class DeckSettings(Section):
    """All that decides a deck's runs."""

    model: DeckModel
    also_read: list[File]  # listed so that a change to one of them counts as a change of the model
    program: tuple[str, ...]  # none for `solver: manual`
    program_hashes: tuple[str, ...]
    space: ParameterSpace
    binding: dict[str, float | str]
    dofs: tuple[Dof, ...]  # that the sensors read
    band_hz: tuple[float, float]  # the lowest line and the highest

    def solver(self, where: Workspace) -> DeckSolver:
        """Read the deck, ready to be run."""
        model = parametrize(self.model, where.folder, self.binding)
        nodes = np.union1d(drawing_of(model.mesh).nodes, [dof.node for dof in self.dofs]).astype(int)
        damping = self.model.damping.build().bound(self.binding)
        return DeckSolver(
            model,
            self.program,
            self.program_hashes,
            self.model.timeout,
            where,
            self.dofs,
            nodes,
            self.band_hz,
            damping,
            self.model.results is not None,
        )


def find_program(model: DeckModel, folder: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words that start the solver from any folder, and the hashes of the files among them."""
    if model.is_manual:
        return (), ()
    dialect, _ = dialect_of(folder / model.file)
    name, *arguments = model.solver or [dialect.program]
    program = find_executable(name, folder)
    if program is None and model.solver:
        raise InputError(
            f"model.solver: there is no program {name}; give one on the PATH or its path, or say "
            "`solver: manual` to solve on another machine"
        )
    if program is None:
        raise InputError(
            f"model.file: this deck needs {name}, which is not on the PATH; {dialect.how_to_install}, or "
            "name it in model.solver"
        )
    words = [program.absolute(), *((folder / w).absolute() if is_file(folder / w) else w for w in arguments)]
    return tuple(map(str, words)), tuple(file_hash(word) for word in words if isinstance(word, Path))
