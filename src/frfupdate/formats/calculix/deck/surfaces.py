"""The surfaces that ties and couplings name."""

from collections.abc import Mapping, Sequence

import numpy as np

from frfupdate.formats.abaqus.fields import cells, is_whole, name_of, option
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.model import Model

SHELL_FACES = {"SPOS", "SNEG"}
SOLID_FACES = {"S1", "S2", "S3", "S4", "S5", "S6"}
# The corners of each face of a solid, from S1 on, by the number of the element's nodes.
_TETRAHEDRON = ((0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0))
_WEDGE = ((0, 1, 2), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5))
_BRICK = ((0, 1, 2, 3), (4, 7, 6, 5), (0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0))
_CORNERS = {4: _TETRAHEDRON, 10: _TETRAHEDRON, 6: _WEDGE, 15: _WEDGE, 8: _BRICK, 20: _BRICK}


def members(text: str, sets: Mapping[str, np.ndarray]) -> np.ndarray:
    """What a number or a set's name stands for. CalculiX itself reports a name that it does not know."""
    return np.array([int(text)]) if is_whole(text) else sets.get(name_of(text), np.empty(0, np.int64))


def face_label(texts: Sequence[str]) -> str:
    """Of a data line of a surface of elements."""
    return "".join(texts[1:2]).upper()


class Surfaces:
    """Each by its name in capitals."""

    def __init__(self, keywords: Sequence[Keyword], model: Model) -> None:
        self._model = model
        self._cards = {option(each, "NAME"): each for each in keywords if each.name == "SURFACE"}

    def labels(self, name: str) -> set[str] | None:
        """Those of its faces; None for a surface of nodes."""
        card = self._cards.get(name)
        if card and option(card, "TYPE") == "NODE":
            return None
        return {face_label(cells(line)) for line in card.data} if card else set()

    def faces(self, name: str) -> list[np.ndarray]:
        """Tables with the corner nodes of a face in each row. A surface of nodes has one in a row."""
        is_nodal = self.labels(name) is None
        sets = self._model.node_sets if is_nodal else self._model.element_sets
        by_label: dict[str, set[str]] = {}
        for texts in map(cells, self._cards[name].data if name in self._cards else ()):
            by_label.setdefault(face_label(texts), set()).add(texts[0])
        faces = []
        for label, names in by_label.items():
            numbers = np.concatenate([members(text, sets) for text in names])
            for table in [numbers[:, None]] if is_nodal else self.connectivity(numbers):
                corners = dict(zip(sorted(SOLID_FACES), _CORNERS.get(table.shape[1], ()), strict=False))
                faces.append(table[:, corners[label]] if label in corners else table)
        return faces

    def nodes(self, name: str) -> np.ndarray:
        """Those of its `faces`."""
        return np.unique(
            np.concatenate([np.empty(0, np.int64), *(each.ravel() for each in self.faces(name))])
        )

    def connectivity(self, elements: np.ndarray) -> list[np.ndarray]:
        """The nodes of those elements, in a table for each kind."""
        mesh = self._model.mesh
        return [mesh.nodes[block.nodes[np.isin(block.numbers, elements)]] for block in mesh.blocks]
