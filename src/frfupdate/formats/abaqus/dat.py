"""The modes and the errors in the data file (.dat) of Abaqus/Standard."""

import re
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.numbering import ASSEMBLY, offsets_of
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.common.solver_modes import (
    SolverModes,
    choose_case,
    cut_short,
    frequencies_of,
    scale_to_unit_mass,
)
from frfupdate.formats.common.text import read_text, shown

_PROGRAM = re.compile(r"^ +(Abaqus\b.*?) +Date \d", re.MULTILINE | re.IGNORECASE)
_STEP = re.compile(r"S T E P +(\d+) ")
# A buckling step has the same title, but no column of frequencies.
_EIGENVALUES = re.compile(
    r"E I G E N V A L U E +O U T P U T\s+MODE NO +EIGENVALUE +FREQUENCY +GENERALIZED MASS.*\n.*\n\s*\n"
    r"((?: +\d+ .*\n)+)"
)
_MODE = re.compile(r"E I G E N V A L U E +N U M B E R +(\d+)")
_NODE_TABLE = re.compile(r"NODE FOOT-(.*)\n *NOTE\s*\n((?: +\d+ .*\n)*)")
_COLUMNS = ("U1", "U2", "U3", "UR1", "UR2", "UR3")
# Each row has the number that the tables print, the number in the deck, and the instance.
_NODE_MAP = re.compile(r"GLOBAL TO LOCAL NODE AND ELEMENT MAPS(?:\n.*){1,8}?\n((?: *\d+ +\d+\b.*\n)+)")
# The file repeats the keywords that it has processed.
_TRANSFORM = re.compile(r"^ +\*transform", re.MULTILINE)
_IN_GLOBAL_AXES = re.compile(r"^ +\*nodeprint.*global=YES", re.MULTILINE | re.IGNORECASE)
_END = "ANALYSIS COMPLETE"
# Abaqus starts an error with three stars, and CalculiX with one.
_ERROR = re.compile(r"\*+ERROR.*(?:\n {2,}(?!\*)\S.*){0,4}|Abaqus Error:.*")
_LONGEST_COMPLAINT = 300


def is_abaqus_dat(start: str) -> bool:
    """Whether a file that starts so is one."""
    return _PROGRAM.search(start) is not None


def error_message(text: str) -> str | None:
    """The first error in a data file, a message file or a log."""
    found = _ERROR.search(text)
    return " ".join(found[0].split())[:_LONGEST_COMPLAINT] if found else None


def read_abaqus_dat(path: Path, step: int | None, has_instances: bool = False) -> SolverModes:
    """Without *NODE PRINT of U in the step, it has frequencies alone.

    `has_instances` says that the deck has several, so that the printed numbers cannot be the deck's own.
    """
    text = read_text(path)
    if error := error_message(text):
        raise InputError(f"{path}: Abaqus reports {error}")
    if _END not in text:
        raise cut_short(path)
    _, *parts = _STEP.split(text)
    steps: dict[int, str] = {}
    for number, part in zip(parts[::2], parts[1::2], strict=True):
        steps[int(number)] = steps.get(int(number), "") + part
    tables = {number: table for number, part in steps.items() if (table := _EIGENVALUES.search(part))}
    table = choose_case(path, tables, step, "step")
    rows = np.array([_numbers(path, row.split()[:5], 5) for row in table[1].splitlines()])

    _, *modes = _MODE.split(table.string[table.end() :])
    printed = {
        int(mode): _displacements(path, part) for mode, part in zip(modes[::2], modes[1::2], strict=True)
    }
    if any(printed.values()):
        rows = rows[np.isin(rows[:, 0], list(printed))]
    nodes, shapes = _shapes([printed.get(int(mode), {}) for mode in rows[:, 0]])
    scale_to_unit_mass(path, shapes, rows[:, 4])
    nodes = _own_numbers(path, text, nodes, has_instances)
    order = np.argsort(nodes)
    program = _PROGRAM.search(text)
    return SolverModes(
        program[1] if program else "Abaqus",
        frequencies_of(rows[:, 1]),
        nodes[order],
        shapes[:, order],
        in_own_axes=bool(_TRANSFORM.search(text)) and not _IN_GLOBAL_AXES.search(text),
        omits_zeros=bool(len(nodes)) and "PRINTED FOR ALL NODES" in table.string,
    )


def _displacements(path: Path, text: str) -> dict[tuple[int, int], float]:
    """One mode's values by node and component, from all its tables."""
    values: dict[tuple[int, int], float] = {}
    for heading, rows in _NODE_TABLE.findall(text):
        names = heading.split()
        columns = [(at, _COLUMNS.index(name)) for at, name in enumerate(names) if name in _COLUMNS]
        for row in rows.splitlines() if columns else ():
            # A footnote is made of letters. A node without rotations leaves their columns blank.
            node, *cells = (cell for cell in row.split() if not cell.isalpha())
            numbers = _numbers(path, cells, 1)
            values |= {(int(node), component): numbers[at] for at, component in columns if at < len(numbers)}
    return values


def _shapes(modes: list[dict[tuple[int, int], float]]) -> tuple[np.ndarray, np.ndarray]:
    """A table leaves out each row that is all zeros, so a node may be listed in only some modes."""
    nodes = np.array(sorted({node for mode in modes for node, _ in mode}), np.int64)
    components = {component for mode in modes for _, component in mode}
    shapes = np.zeros((len(modes), len(nodes), 6 if components - {0, 1, 2} else 3))
    # A plane model has U1, U2 and UR3 alone, and the rest are zero. Otherwise the rest were not asked for.
    if not {0, 1} <= components:
        shapes[..., sorted(set(range(shapes.shape[2])) - components)] = np.nan
    for shape, mode in zip(shapes, modes, strict=True):
        keys = np.reshape(list(mode), (-1, 2)).astype(np.int64)
        shape[np.searchsorted(nodes, keys[:, 0]), keys[:, 1]] = list(mode.values())
    return nodes, shapes


def _own_numbers(path: Path, text: str, nodes: np.ndarray, has_instances: bool) -> np.ndarray:
    found = _NODE_MAP.search(text)
    if found is None:
        if has_instances and len(nodes):
            raise InputError(
                f"{path}: does not say which instance each node belongs to; solve again with "
                "*PREPRINT, MODEL=YES"
            )
        return nodes
    rows = [[*row.split(maxsplit=2), ASSEMBLY][:3] for row in found[1].splitlines()]
    names = [instance_name(name) for _, _, name in rows]
    offsets = offsets_of(names)
    own = {
        int(printed): int(local) + offsets[name]
        for (printed, local, _), name in zip(rows, names, strict=True)
    }
    if not own.keys() >= set(nodes.tolist()):
        raise cut_short(path)
    return np.array([own[node] for node in nodes.tolist()], np.int64)


def instance_name(text: str) -> str:
    """As the deck's reader spells it."""
    name = "".join(text.split()).replace('"', "").upper()
    return ASSEMBLY if name == "ASSEMBLY" else name


def _numbers(path: Path, cells: list[str], fewest: int) -> list[float]:
    try:
        if len(cells) >= fewest:
            return list(map(fortran_float, cells))
    except ValueError:
        pass
    raise InputError(f"{path}: has {shown(' '.join(cells))} where numbers belong; solve it again")
