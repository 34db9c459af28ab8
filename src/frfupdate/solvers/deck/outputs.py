"""What a deck's run gave, as plain arrays. The cache keeps these in place of the solver's own files."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy import sparse

from frfupdate.core.files import lock, written_together
from frfupdate.core.frf import DIRECTIONS, Dof
from frfupdate.core.labels import Labels
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Deck, Export, job_file
from frfupdate.formats.common.matrix import mirrored
from frfupdate.formats.common.solver_modes import SolverModes
from frfupdate.formats.result_files import read_as_stored
from frfupdate.solvers.cache import RunFolder

Arrays = dict[str, np.ndarray]


class TooManyModesError(InputError):
    """The mesh is too small for the solver to find so many modes."""


def solver_error(deck: Deck, complaint: str, message: str) -> InputError:
    """The error with that message, of the kind that the solver's own words call for."""
    return (TooManyModesError if deck.too_many_modes in complaint else InputError)(message)


def kept(folder: RunFolder, name: str, read: Callable[[], Arrays]) -> Arrays:
    """The arrays of that name.

    The first time, `read` makes them from the solver's files, which are then deleted.
    """
    path = folder.path / f"{name}.npz"
    with (folder.path / "reading").open("ab") as held:
        lock(held, wait=True)  # two stages may need the same run
        if path.is_file():
            try:
                with np.load(path, allow_pickle=False) as stored:
                    return dict(stored)
            except (ValueError, OSError, EOFError, BadZipFile):
                path.unlink()  # the run is made again
        arrays = read()
        with written_together([path]) as drafts:
            np.savez(drafts[path], **arrays)  # type: ignore[arg-type]
        shutil.rmtree(folder.work)
        folder.work.mkdir()  # the paths of outside files are relative to it
        return arrays


def result_files(deck: Deck, work: Path) -> list[Path]:
    """Those of a modal job that exist, the best first."""
    return [path for suffix in deck.result_suffixes if (path := job_file(work, suffix)).is_file()]


def read_job_modes(deck: Deck, work: Path, nodes: np.ndarray) -> tuple[str, ModeSet]:
    """The program that solved a modal job, and its modes there, in global axes and the deck's units."""
    errors = []
    for path in result_files(deck, work):
        try:
            stored = read_as_stored(path, deck=deck)
            return stored.program, _at_nodes(deck, path, stored, nodes)
        except InputError as error:
            errors.append(error)
    names = " or ".join(job_file(work, suffix).name for suffix in deck.result_suffixes)
    raise errors[0] if errors else InputError(f"{work}: the solver wrote no {names}")


def _at_nodes(deck: Deck, path: Path, stored: SolverModes, nodes: np.ndarray) -> ModeSet:
    # A job of keywords asks for global axes. Abaqus leaves out the nodes that do not move.
    if deck.owner == "Nastran" and stored.in_own_axes:
        stored = stored.turned(*deck.local_axes())
    if stored.program.lower().startswith("abaqus") and len(stored.nodes):
        stored = replace(stored, omits_zeros=bool(np.isin(stored.nodes, nodes).all()))
    modes = stored.at(nodes, deck.mesh.directions)
    if len(modes.dofs) != len(np.unique(nodes)) * len(deck.mesh.directions):
        raise InputError(f"{path}: does not hold every mode at the nodes that were asked for; solve it again")
    return modes


def arrays_of_modes(modes: ModeSet) -> Arrays:
    """The inverse of `modes_of`."""
    labels = Labels.of(modes.dofs)
    return {
        "natural_hz": modes.natural_hz,
        "shapes": modes.shapes,
        "nodes": labels.nodes,
        "directions": labels.directions,
    }


def modes_of(arrays: Arrays) -> ModeSet:
    """The modes that a run gave."""
    labels = zip(arrays["nodes"].tolist(), arrays["directions"].tolist(), strict=True)
    dofs = tuple(Dof(node, DIRECTIONS[direction]) for node, direction in labels)
    return ModeSet(arrays["natural_hz"], dofs, arrays["shapes"])


def arrays_of_export(export: Export) -> Arrays:
    """The inverse of `export_of`. One triangle of each matrix is enough."""
    matrices = {
        "stiffness": sparse.triu(export.stiffness, format="csr"),
        "mass": sparse.triu(export.mass, format="csr"),
        "observation": sparse.csr_array(export.observation),
    }
    arrays = {"nodes": export.labels.nodes, "directions": export.labels.directions}
    for name, matrix in matrices.items():
        arrays |= {name: matrix.data, f"{name}_columns": matrix.indices, f"{name}_starts": matrix.indptr}
    return arrays


def export_of(arrays: Arrays) -> Export:
    """The matrices that a run gave."""

    def matrix(name: str) -> sparse.csr_array:
        parts = (arrays[name], arrays[f"{name}_columns"], arrays[f"{name}_starts"])
        return sparse.csr_array(parts, shape=(len(parts[2]) - 1, len(arrays["nodes"])))

    labels = Labels(arrays["nodes"], arrays["directions"])
    return Export(mirrored(matrix("stiffness")), mirrored(matrix("mass")), labels, matrix("observation"))
