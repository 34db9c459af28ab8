"""A model's nodes and elements as geometry alone: what sensors are placed on, and what is drawn."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from frfupdate.core.frf import TRANSLATIONS

Shape = Literal[
    "point", "line2", "line3", "tri3", "tri6", "quad4", "quad8",
    "tet4", "tet10", "wedge6", "wedge15", "hex8", "hex20",
]  # fmt: skip
# A bar has no rotations. A spring stands for any connector, on which no sensor can sit.
Family = Literal["solid", "shell", "beam", "bar", "spring", "mass"]


@dataclass(frozen=True, eq=False)
class ElementBlock:
    """Elements of one shape and family.

    Nodes are in the order of Abaqus: the corners, then the middles of the edges. So a `line3` has its two
    ends first.
    """

    shape: Shape
    family: Family
    numbers: np.ndarray
    nodes: np.ndarray  # (element, node): rows of the mesh's `places`
    # Of each element: a shell's thickness, or the largest width of a beam's section. Zero for the others.
    thickness: np.ndarray
    offset: np.ndarray  # of a shell's middle surface from its nodes, along its normal

    def where(self, chosen: np.ndarray) -> "ElementBlock":
        """Those of the elements."""
        parts = (self.numbers, self.nodes, self.thickness, self.offset)
        return ElementBlock(self.shape, self.family, *(each[chosen] for each in parts))


@dataclass(frozen=True, eq=False)
class Mesh:
    """Places and directions are in the model's global axes."""

    nodes: np.ndarray  # their numbers, ascending
    places: np.ndarray  # (node, 3)
    blocks: tuple[ElementBlock, ...]
    # Those that the solver reports. Of rotations, only the nodes of shells and beams have any.
    directions: tuple[str, ...] = TRANSLATIONS

    def rows(self, nodes: np.ndarray) -> np.ndarray:
        """The rows of nodes that the mesh is known to have."""
        return np.searchsorted(self.nodes, nodes)

    def scaled(self, factor: float) -> "Mesh":
        """In another unit of length."""
        blocks = [
            replace(block, thickness=factor * block.thickness, offset=factor * block.offset)
            for block in self.blocks
        ]
        return replace(self, places=factor * self.places, blocks=tuple(blocks))

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of every element, and the mean place of its nodes."""
        numbers = np.concatenate([block.numbers for block in self.blocks])
        return numbers, np.vstack([self.places[block.nodes].mean(axis=1) for block in self.blocks])
