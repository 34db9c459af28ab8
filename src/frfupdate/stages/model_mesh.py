"""`model.mesh`: the nodes and elements of a model that is given as matrices or as a command."""

from pathlib import Path

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.core.units import unit_system
from frfupdate.errors import InputError
from frfupdate.formats.mesh_files import read_mesh_file
from frfupdate.models.matrices.section import MatricesModel
from frfupdate.solvers.command.section import CommandModel


def read_model_mesh(model: MatricesModel | CommandModel, folder: Path) -> tuple[Mesh, np.ndarray]:
    """The mesh in metres, and its nodes with supports, for which the model may have no equations."""
    assert model.mesh is not None
    mesh, deck = read_mesh_file(folder / model.mesh)
    has_matrices = model.kind == "matrices" or model.output.kind == "matrices"
    if has_matrices and deck and deck.owner == "Nastran" and len(turned := deck.local_axes()[0]):
        raise InputError(
            f"model.mesh: grid {turned[0]} has a CD, so the matrices are in its local axes; export them "
            "without CD, or use kind: deck"
        )
    return mesh.scaled(unit_system(model.units).length), deck.held_nodes if deck else mesh.nodes[:0]
