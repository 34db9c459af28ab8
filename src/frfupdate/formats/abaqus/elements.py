"""The elements of a deck, and the shapes that their types have."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from frfupdate.core.mesh import Family, Shape
from frfupdate.errors import InputError
from frfupdate.formats.abaqus.assembly import Scope
from frfupdate.formats.abaqus.fields import cells, place, real, required, whole
from frfupdate.formats.abaqus.keywords import DataLine, Keyword
from frfupdate.formats.abaqus.sets import MAX_GENERATED

# How the names of the types start. Letters for the formulation may follow, as in C3D8RH.
_TYPES: dict[tuple[Shape, Family], str] = {
    ("tet4", "solid"): "C3D4",
    ("tet10", "solid"): "C3D10",
    ("wedge6", "solid"): "C3D6|SC6R|COH3D6|GK3D6",
    ("wedge15", "solid"): "C3D15",
    ("hex8", "solid"): "C3D8|SC8R|CSS8|COH3D8|GK3D8",
    ("hex20", "solid"): "C3D20|C3D27",
    ("tri3", "shell"): "S3|STRI3|M3D3|CP[SE]3",
    ("tri6", "shell"): "S6|STRI65|M3D6|CP[SE]6",
    ("quad4", "shell"): "S4R5|S4|M3D4|CP[SE]4",
    ("quad8", "shell"): "S[89]R5|S8|M3D[89]|CP[SE]8",
    ("line2", "beam"): "B[23][13]|PIPE[23]1|ELBOW31|FRAME[23]D",
    ("line3", "beam"): "B[23]2|PIPE[23]2|ELBOW32",
    ("line2", "bar"): "T[23]D2",
    ("line3", "bar"): "T[23]D3",
    ("line2", "spring"): "SPRING[A2]|DASHPOT[A2]|GAPUNI|JOINTC|CONN[23]D2",
    ("point", "spring"): "SPRING1|DASHPOT1|DCOUP[23]D",
    ("point", "mass"): "MASS|ROTARYI",
}
Table = tuple[Keyword, np.ndarray]  # an element's number in each row, and then its nodes in the mesh's order


def element_kind(keyword: Keyword) -> tuple[Shape, Family] | None:
    """The shape and family of the elements of an *ELEMENT. None for a type that is not known here."""
    name = required(keyword, "TYPE")
    return next((kind for kind, names in _TYPES.items() if re.fullmatch(f"({names})[A-Z]*", name)), None)


def read_elements(scope: Scope) -> list[Table]:
    """A table for each *ELEMENT and each line of *ELGEN. That of an unknown type has the numbers alone."""
    tables: list[Table] = []
    for keyword in scope.keywords:
        if keyword.name == "ELEMENT" and keyword.data:
            tables.append((keyword, _table(keyword, scope)))
        elif keyword.name == "ELGEN":
            for line in keyword.data:
                tables += _generated(keyword, line, tables, scope)
                if sum(len(table) for _, table in tables) > MAX_GENERATED:
                    raise InputError(
                        f"{place(line)}: the deck passes the limit of {MAX_GENERATED:,} elements"
                    )
    return tables


def _table(keyword: Keyword, scope: Scope) -> np.ndarray:
    shape, family = element_kind(keyword) or (None, None)
    width = 1 if shape is None else 2 if shape == "point" else 1 + int(re.sub(r"\D", "", shape))
    # A connector to the ground has one node, and some types have more than their shape.
    runs_on = family not in (None, "spring") and not required(keyword, "TYPE").startswith("C3D27")
    rows = _rows(keyword.data, width) if runs_on else _rows_by_commas(keyword.data, width)
    table = np.fromiter(
        ([_number(text, line, scope) for text in row] for line, row in rows), np.dtype((np.int64, (width,)))
    )
    return table[:, [0, 1, 3, 2]] if shape == "line3" else table


def _number(text: str, line: DataLine, scope: Scope) -> int:
    number = scope.number(text)
    return whole(text, line) if number is None else number


def _rows(lines: Sequence[DataLine], width: int) -> Iterator[tuple[DataLine, list[str]]]:
    """An element runs on until it has its nodes.

    Any that follow on that line, such as a beam's third, are ignored.
    """
    row: list[str] = []
    for line in lines:
        row += cells(line)[: width - len(row)]
        if len(row) == width:
            yield line, row
            row = []
    if row:
        raise InputError(
            f"{place(lines[-1])}: element {row[0]:.20} lacks some of its {width - 1} nodes; add them"
        )


def _rows_by_commas(lines: Sequence[DataLine], width: int) -> Iterator[tuple[DataLine, list[str]]]:
    """An element runs on after a full line that ends in a comma. A node that it lacks repeats another."""
    row: list[str] = []
    for line in lines:
        texts = cells(line)
        row += filter(None, texts)
        if row and not (line.text.rstrip().endswith(",") and len(texts) >= 8 and line is not lines[-1]):
            yield line, (row + row[-1:] * width)[:width]
            row = []


def _generated(keyword: Keyword, line: DataLine, tables: Sequence[Table], scope: Scope) -> list[Table]:
    """A master element, then for rows, columns and layers: the count, and the steps of the numbers."""
    master, *texts = [*cells(line), *[""] * 9][:10]
    counts, node_steps, element_steps = (
        np.array([int(real(text, line)) or 1 for text in texts]).reshape(3, 3).T
    )
    if np.prod(counts.astype(float)) > MAX_GENERATED or counts.min() < 1:
        raise InputError(f"{place(line)}: give counts from 1, with at most {MAX_GENERATED:,} elements in all")
    for source, table in tables:
        for row in table[table[:, 0] == _number(master, line, scope)]:
            steps = np.array(list(product(*map(range, counts))))
            rows = row + (steps @ node_steps)[:, None]
            rows[:, 0] = row[0] + steps @ element_steps
            # The master is a member of the new set too, but has its own row already.
            parameters = {"TYPE": source.parameters["TYPE"], "ELSET": keyword.parameters.get("ELSET", "")}
            generated = Keyword("ELGEN", parameters, keyword.path, keyword.line, spelling=keyword.spelling)
            return [(generated, rows)]
    return []
