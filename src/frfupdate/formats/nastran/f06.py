"""The real modes and the errors in the F06 listing of Nastran or MYSTRAN."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.common.solver_modes import (
    COMPONENTS,
    SolverModes,
    choose_case,
    cut_short,
    frequencies_of,
    masses_of,
    other_grids,
    scale_to_unit_mass,
)
from frfupdate.formats.common.text import read_blocks, shown

# The heading of a page, or MYSTRAN's first line.
_PROGRAM = re.compile(r"((?:MSC|MD|NX|SIMCENTER)[ ./]NASTRAN)|(MYSTRAN) Version (\S+)", re.IGNORECASE)
_PROGRAMS = {"MSC": "MSC Nastran", "MD": "MD Nastran", "NX": "NX Nastran", "SIMCENTER": "Simcenter Nastran"}
_ENDS = ("END OF JOB", "MYSTRAN END")
_ANY_TITLE = re.compile(r"(?: [A-Z]){5}")  # titles are letter-spaced
_SUBCASE = re.compile(r"SUBCASE +(\d+)\s*$")
_EIGENVALUE = re.compile(r" +EIGENVALUE = +(\S+)")
# The vector of a buckling load has the same title, but no CYCLES.
_MODE = re.compile(r"(?:CYCLES = .*R E A L   E I G E N V E C T O R   N O \.|OUTPUT FOR EIGENVECTOR) +(\d+)")
_BUCKLING = re.compile(r" +SOL +(105|SEBUCKL)\b")
_MYSTRAN_VECTOR = "E I G E N V E C T O R"
_VECTOR = "R E A L   E I G E N V E C T O R"
_EIGENVALUES = "R E A L   E I G E N V A L U E S"
_EIGENVALUE_CELLS = (
    7  # the mode, its order of extraction, the eigenvalue, rad/s, Hz, its mass and its stiffness
)
# Nastran follows each point's number with its type, and MYSTRAN with its coordinate system.
_ROW = re.compile(r"[ 0] *(\d{1,9}) +(G|\d+)((?: +-?\d\.\S*){3,6}) *$")
# The message's text follows on indented lines.
_FATAL = re.compile(r"(?:(?:USER|SYSTEM) FATAL MESSAGE|\*ERROR).*(?:\n(?! \*|[01]).*\S.*){0,2}")
_LONGEST_COMPLAINT = 300


@dataclass
class _Vector:
    eigenvalue: float | None  # MYSTRAN does not repeat it here
    grids: list[str] = field(default_factory=list)
    values: list[np.ndarray] = field(default_factory=list)


@dataclass
class _Listing:
    program: str = "Nastran"
    has_ended: bool = False
    table: list[list[float]] = field(default_factory=list)  # a mode's number, eigenvalue and mass in each row
    subcases: dict[int, dict[int, _Vector]] = field(default_factory=dict)
    may_turn: bool = False
    is_buckling: bool = False  # whose load factors are listed as eigenvalues are
    ends_a_line: bool = False


def is_f06(start: str) -> bool:
    """Whether a file that starts so is a listing. A deck may name Nastran too, but only in a comment."""
    return bool(
        re.search(r"^1.*NASTRAN.*PAGE|^ MYSTRAN Version|^ +R E A L   E I G E N V", start, re.MULTILINE)
    )


def read_f06(path: Path, subcase: int | None) -> SolverModes:
    """Without a request for printed displacements, it has frequencies alone."""
    listing = _read(path)
    table = np.reshape(listing.table, (-1, 3))
    # Users trim their listings, so one without its last words serves if it has a vector for each eigenvalue.
    printed = {mode for vectors in listing.subcases.values() for mode in vectors}
    if not listing.has_ended and not (listing.ends_a_line and len(table) and printed >= set(table[:, 0])):
        raise cut_short(path)
    if not listing.subcases and len(table) and not listing.is_buckling:
        eigenvalues = table[np.flatnonzero(table[:, 0] == table[0, 0])[-1] :, 1]
        shapes = np.empty((len(eigenvalues), 0, COMPONENTS))
        return SolverModes(listing.program, frequencies_of(eigenvalues), np.empty(0, np.int64), shapes)
    vectors = choose_case(path, listing.subcases, subcase, "subcase")
    listed = dict(table[:, :2].tolist())
    grids = next(iter(vectors.values())).grids
    if any(vector.grids != grids for vector in vectors.values()) or not grids:
        raise other_grids(path)
    own = [listed.get(mode) if each.eigenvalue is None else each.eigenvalue for mode, each in vectors.items()]
    if None in own:
        raise cut_short(path)
    nodes, rows = np.unique(np.array(grids, np.int64), return_index=True)
    shapes = np.array([np.array(vector.values)[rows] for vector in vectors.values()])
    scale_to_unit_mass(path, shapes, masses_of(list(vectors), np.array(own), table))
    return SolverModes(listing.program, frequencies_of(np.array(own)), nodes, shapes, None, listing.may_turn)


def eigenvalue_table(path: Path) -> np.ndarray:
    """A mode's number, its eigenvalue and its generalized mass in each row. None without that file."""
    return np.reshape(_read(path, with_vectors=False).table if path.is_file() else [], (-1, 3))


def program_of(path: Path) -> str | None:
    """The name of the program that wrote a listing."""
    found = _PROGRAM.search(next(read_blocks(path), "")) if path.is_file() else None
    if found is None:
        return None
    return f"MYSTRAN {found[3]}" if found[2] else _PROGRAMS[re.split("[ ./]", found[1].upper())[0]]


def fatal_message(text: str) -> str | None:
    """The first error in a listing. Both programs can end with status 0 after one."""
    found = _FATAL.search(text)
    return " ".join(found[0].split())[:_LONGEST_COMPLAINT] if found else None


def _lines(path: Path) -> Iterator[str]:
    """The last is empty if the file ends with a whole line."""
    for block in read_blocks(path):
        yield from block.split("\n")


def _read(path: Path, with_vectors: bool = True) -> _Listing:
    listing = _Listing(program_of(path) or "Nastran")
    subcase = 1
    eigenvalue = None
    announced = vector = None  # the vector of the last heading, and the one whose rows are being read
    in_table = False
    line = ""
    for line in _lines(path):
        if vector is not None and (row := _ROW.match(line)):
            values = _numbers(path, row[3].split())
            vector.grids.append(row[1])
            vector.values.append(np.array(values + [0.0] * (COMPONENTS - len(values))))
            listing.may_turn |= row[2] != "0"
        elif in_table and len(cells := line.replace("*", " ").split()) == _EIGENVALUE_CELLS:
            if cells[0].isdecimal():  # a star marks a negative eigenvalue
                numbers = _numbers(path, cells)
                listing.table.append([numbers[0], numbers[2], numbers[5]])
        elif with_vectors and (heading := _MODE.search(line)):
            # A vector repeats its heading on each page and for each superelement. An optimization prints it
            # again in each cycle, and the last counts.
            vectors = listing.subcases.setdefault(subcase, {})
            mode = int(heading[1])
            if mode not in vectors or vectors[mode].eigenvalue != eigenvalue:
                vectors[mode] = _Vector(eigenvalue)
            announced = vectors[mode]
            vector = None if "OUTPUT FOR" in line else announced
            in_table = False
        elif _ANY_TITLE.search(line):
            in_table = _EIGENVALUES in line
            listing.is_buckling |= _VECTOR in line and "CYCLES" not in line
            vector = announced if line.strip() == _MYSTRAN_VECTOR else None
        elif found := _SUBCASE.search(line):
            subcase = int(found[1])
        elif found := _EIGENVALUE.match(line):
            (eigenvalue,) = _numbers(path, [found[1]])
        elif any(end in line for end in _ENDS):
            listing.has_ended = True
        elif _BUCKLING.match(line):
            listing.is_buckling = True
    listing.ends_a_line = not line
    # MYSTRAN announces a mode before its forces and stresses too, whether or not it prints the vector.
    listing.subcases = {
        number: vectors
        for number, vectors in listing.subcases.items()
        if any(v.grids for v in vectors.values())
    }
    return listing


def _numbers(path: Path, cells: list[str]) -> list[float]:
    try:
        return list(map(fortran_float, cells))
    except ValueError:
        raise InputError(
            f"{path}: has {shown(' '.join(cells))} where numbers belong; solve it again"
        ) from None
