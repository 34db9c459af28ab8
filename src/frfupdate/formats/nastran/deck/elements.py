"""The element cards whose shapes are known, and where each has its grids."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from frfupdate.core.mesh import Family, Shape


class Element(NamedTuple):
    """One card."""

    family: Family
    shape: Shape
    corners: list[int]  # their fields, in the mesh's order
    properties: tuple[str, ...] = ()  # the cards that it may name; none if it carries its own
    quadratic: Shape | None = None
    middles: list[int] = []  # of its edges

    @property
    def fields(self) -> list[int]:
        """Of all its grids."""
        return self.corners + self.middles


def _fields(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


_SHELLS = ("PSHELL", "PCOMP", "PCOMPG")
_SOLIDS = ("PSOLID",)
_QUAD = Element("shell", "quad4", _fields(2, 5), _SHELLS)
_TRIANGLE = Element("shell", "tri3", _fields(2, 4), _SHELLS)
ELEMENTS = {
    **dict.fromkeys(("CQUAD4", "CQUADR", "CQUAD4K"), _QUAD),
    **dict.fromkeys(("CTRIA3", "CTRIAR", "CTRIA3K"), _TRIANGLE),
    "CQUAD8": _QUAD._replace(quadratic="quad8", middles=_fields(6, 9)),
    "CTRIA6": _TRIANGLE._replace(quadratic="tri6", middles=_fields(5, 7)),
    "CSHEAR": _QUAD._replace(properties=("PSHEAR",)),
    "CTETRA": Element("solid", "tet4", _fields(2, 5), _SOLIDS, "tet10", _fields(6, 11)),
    # Nastran lists the middles of the upright edges before those of the top face.
    "CPENTA": Element(
        "solid",
        "wedge6",
        _fields(2, 7),
        _SOLIDS,
        "wedge15",
        _fields(8, 10) + _fields(14, 16) + _fields(11, 13),
    ),
    "CHEXA": Element(
        "solid", "hex8", _fields(2, 9), _SOLIDS, "hex20", _fields(10, 13) + _fields(18, 21) + _fields(14, 17)
    ),
    "CPYRAM": Element("solid", "hex8", [2, 3, 4, 5, 6, 6, 6, 6], _SOLIDS),  # a brick whose top has collapsed
    "CBAR": Element("beam", "line2", [2, 3], ("PBAR", "PBARL")),
    "CBEAM": Element("beam", "line2", [2, 3], ("PBEAM", "PBEAML", "PBCOMP")),
    "CBEND": Element("beam", "line2", [2, 3], ("PBEND",)),
    "CROD": Element("bar", "line2", [2, 3], ("PROD",)),
    "CTUBE": Element("bar", "line2", [2, 3], ("PTUBE",)),
    "CONROD": Element("bar", "line2", [1, 2]),
    "CELAS1": Element("spring", "line2", [2, 4], ("PELAS",)),
    "CELAS2": Element("spring", "line2", [2, 4]),
    "CBUSH": Element("spring", "line2", [2, 3], ("PBUSH",)),
    "CBUSH1D": Element("spring", "line2", [2, 3], ("PBUSH1D",)),
    "CONM1": Element("mass", "point", [1]),
    "CONM2": Element("mass", "point", [1]),
    "CMASS1": Element("mass", "point", [2], ("PMASS",)),
    "CMASS2": Element("mass", "point", [2]),
}
# Other cards that start with a C, and have no stiffness or mass of their own.
NO_ELEMENTS = (
    "CAERO",
    "CBARAO",
    "CDAMP",
    "CEND",
    "CHBDY",
    "CLOAD",
    "CON",
    "CORD",
    "CREEP",
    "CS",
    "CVISC",
    "CY",
)


def shapes_of(element: Element, grids: np.ndarray) -> Iterator[tuple[Shape, np.ndarray, np.ndarray]]:
    """Each shape that those cards take, with its rows and their grids. `grids` has 0 for a blank field.

    An element that lacks any of its mid-side grids is drawn by its corners. A grounded spring is a point.
    """
    corners = grids[:, : len(element.corners)]
    is_whole = grids.all(axis=1)
    groups = [(element.quadratic or element.shape, is_whole, grids)]
    if element.family == "spring":
        groups.append(("point", ~is_whole, corners.max(axis=1, keepdims=True)))
    else:
        groups.append((element.shape, ~is_whole, corners))
    for shape, is_chosen, nodes in groups:
        if is_chosen.any():
            yield shape, np.flatnonzero(is_chosen), nodes[is_chosen]
