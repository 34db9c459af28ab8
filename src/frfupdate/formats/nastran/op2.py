"""The real modes in an OP2 file of MSC Nastran, Simcenter (NX) Nastran or MYSTRAN.

A table of results alternates a record of 146 words, which says what follows, with a record of values.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.formats.common.solver_modes import (
    SolverModes,
    choose_case,
    cut_short,
    frequencies_of,
    masses_of,
    other_grids,
    scale_to_unit_mass,
)
from frfupdate.formats.common.text import opened
from frfupdate.formats.nastran.op2_mesh import read_grids, read_materials, read_mesh
from frfupdate.formats.nastran.op2_records import Op2File, Record

_IDENTIFICATION_WORDS = 146
# Positions in that record. The approach is ten times the kind of analysis, plus a code for the device.
_APPROACH, _TABLE, _SUBCASE, _MODE, _EIGENVALUE, _ENTRY_WORDS = 0, 1, 3, 4, 5, 9
_REAL_MODES = 2
_EIGENVECTORS = 7
_VECTOR_WORDS = 8  # ten times the point's number plus the device, the point's type, and six components
_GRID_POINT = 1
_LAMA_WORDS = 7  # the mode, its order of extraction, the eigenvalue, rad/s, Hz, its mass and its stiffness
# MSC Nastran's Quick Reference Guide, PARAM,POST, lists the data blocks with their axes. The others have
# each grid's own axes. Blocks with other names hold the fluid's modes, or those of a part of the DOFs.
_IN_BASIC_AXES = ("BOUGV1", "BOPHIG", "BOPHIGS", "OUGV1PAT")
_IN_OWN_AXES = ("OUGV1", "OUG1", "OPHIG")


class _Vector(NamedTuple):
    eigenvalue: float
    records: list[Record]  # one for each superelement


def read_op2(
    path: Path, subcase: int | None, listed_masses: Callable[[], np.ndarray], with_mesh: bool
) -> SolverModes:
    """The modes of one subcase.

    Many files lack the table of eigenvalues. `listed_masses` then gives the listing's, in rows of a mode's
    number, its eigenvalue and its generalized mass.
    """
    with opened(path) as stream:
        file = Op2File(path, stream)
        name, vectors = choose_case(path, _subcases(file), subcase, "subcase")
        nodes, shapes = _shapes(file, [vector.records for vector in vectors.values()])
        eigenvalues = np.array([vector.eigenvalue for vector in vectors.values()])
        table = _eigenvalue_table(file)
        masses = masses_of(list(vectors), eigenvalues, table if len(table) else listed_masses())
        scale_to_unit_mass(path, shapes, masses)
        grids = read_grids(file)
        mesh = read_mesh(file, grids) if grids and with_mesh else None
        materials = read_materials(file)
    program = "Simcenter Nastran" if file.label.startswith("NX") else "Nastran"
    is_own = name in _IN_OWN_AXES
    modes = SolverModes(
        program, frequencies_of(eigenvalues), nodes, shapes, mesh, is_own, materials=materials
    )
    return modes.turned(*grids.turned()) if grids and is_own else modes


def _tables(file: Op2File, names: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray, Record]]:
    """The block's name, the identification and the values of each table in those blocks."""
    for block in file.blocks:
        for first, second in zip(block.records[::2], block.records[1::2], strict=False):
            if block.name in names and first.size == _IDENTIFICATION_WORDS * file.word.itemsize:
                yield block.name, file.words(first), second


def _subcases(file: Op2File) -> dict[int, tuple[str, dict[int, _Vector]]]:
    """Each one's block, and its vectors by mode. An optimization writes a mode again, and the last counts."""
    subcases: dict[int, tuple[str, dict[int, _Vector]]] = {}
    for name, words, record in _tables(file, _IN_BASIC_AXES + _IN_OWN_AXES):
        kind = (words[_APPROACH] // 10, words[_TABLE], words[_ENTRY_WORDS])
        if kind == (_REAL_MODES, _EIGENVECTORS, _VECTOR_WORDS):
            first_name, vectors = subcases.setdefault(int(words[_SUBCASE]), (name, {}))
            if name == first_name:
                mode, eigenvalue = int(words[_MODE]), float(words.view(file.real)[_EIGENVALUE])
                if mode not in vectors or vectors[mode].eigenvalue != eigenvalue:
                    vectors[mode] = _Vector(eigenvalue, [])
                vectors[mode].records.append(record)
    return subcases


def _shapes(file: Op2File, modes: list[list[Record]]) -> tuple[np.ndarray, np.ndarray]:
    """The grids in ascending order, and the (mode, grid, component) values. Scalar points are left out."""
    records = [Record([piece for record in records for piece in record.pieces]) for records in modes]
    if len({record.size for record in records}) > 1:
        raise other_grids(file.path)
    count, rest = divmod(records[0].size, _VECTOR_WORDS * file.word.itemsize)
    if rest:
        raise cut_short(file.path)
    # The values stay where they are read, since a copy of them would take as long again.
    entries = np.empty((len(records), count, _VECTOR_WORDS), file.word)
    for words, record in zip(entries, records, strict=True):
        file.read_into(record, words.reshape(-1).view(np.uint8).data)
    points = entries[0, :, 0].copy()
    if not all(np.array_equal(words[:, 0], points) for words in entries):
        raise other_grids(file.path)
    rows = np.flatnonzero(entries[0, :, 1] == _GRID_POINT)
    grids, first_rows = np.unique(points[rows] // 10, return_index=True)
    chosen = slice(None) if np.array_equal(rows[first_rows], np.arange(count)) else rows[first_rows]
    shapes = entries.view(file.real)[:, chosen, 2:]
    return grids.astype(np.int64), shapes.astype(file.real.newbyteorder("="), copy=False)


def _eigenvalue_table(file: Op2File) -> np.ndarray:
    rows = [np.empty((0, 3))]
    for _, _, record in _tables(file, ("LAMA", "LAMAS")):
        words = file.words(record)
        words = words[: len(words) // _LAMA_WORDS * _LAMA_WORDS].reshape(-1, _LAMA_WORDS)
        rows.append(np.column_stack([words[:, 0], words.view(file.real)[:, [2, 5]]]))
    return np.vstack(rows)
