"""A mesh from a deck, an ANSYS .cdb file, or a result file that has one."""

from pathlib import Path
from typing import NamedTuple

from frfupdate.core.mesh import Mesh
from frfupdate.errors import InputError
from frfupdate.formats.ansys.model import is_cdb, read_cdb_mesh
from frfupdate.formats.common.deck import Deck
from frfupdate.formats.deck_files import deck_files, read_deck
from frfupdate.formats.result_files import read_as_stored, result_format


class MeshFile(NamedTuple):
    """In the file's own units."""

    mesh: Mesh
    deck: Deck | None = None


def read_mesh_file(path: Path) -> MeshFile:
    """A deck needs no materials, and may hold any cards."""
    if result_format(path):
        mesh = read_as_stored(path, with_mesh=True).mesh
        if mesh is None:
            raise InputError(f"{path}: has no mesh; name the deck instead")
        return MeshFile(mesh)
    if is_cdb(path):
        return MeshFile(read_cdb_mesh(path))
    deck = read_deck(path, "owner")
    return MeshFile(deck.mesh, deck)


def mesh_includes(path: Path) -> list[Path]:
    """The other files that the mesh is read from."""
    return [] if result_format(path) or is_cdb(path) else deck_files(path)[1:]
