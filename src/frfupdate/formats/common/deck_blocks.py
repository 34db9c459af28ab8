"""From the nodes and elements that a deck lists to a mesh."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.mesh import ElementBlock, Family, Shape
from frfupdate.errors import InputError
from frfupdate.formats.common.deck_properties import Properties


class Listed(NamedTuple):
    """Elements of one type, as a deck lists them."""

    type_name: str
    shape: Shape
    family: Family
    numbers: np.ndarray
    nodes: np.ndarray  # (element, node): their numbers


@dataclass
class Unread:
    """What could not be read of a deck. Its own solver may know better, but a free solver will not."""

    elements: Counter[str] = field(default_factory=Counter)  # that the mesh leaves out, by type
    faults: list[str] = field(default_factory=list)  # such as a missing node, each as a message

    def refuse_faults(self) -> None:
        """Raise an InputError for the first, if there is any."""
        if self.faults:
            raise InputError(self.faults[0])


def element_blocks(
    path: Path, nodes: np.ndarray, listed: Iterable[Listed], properties: Properties, unread: Unread
) -> tuple[ElementBlock, ...]:
    """One block for each shape and family. `nodes` are the ascending numbers of all nodes."""
    widths = [section.width for section in properties.sections]
    offsets = [section.offset for section in properties.sections]
    kinds: dict[tuple[Shape, Family], list[tuple[np.ndarray, np.ndarray]]] = {}
    for each in listed:
        is_known = np.isin(each.nodes, nodes)
        is_whole = is_known.all(axis=1)
        if not is_whole.all():
            row, column = np.argwhere(~is_known)[0]
            unread.elements[each.type_name] += int(np.count_nonzero(~is_whole))
            unread.faults.append(
                f"{path}: element {each.numbers[row]} uses node {each.nodes[row, column]}, which the deck "
                "does not define; add the node, or include the file that has it"
            )
        if is_whole.any():
            kinds.setdefault((each.shape, each.family), []).append(
                (each.numbers[is_whole], each.nodes[is_whole])
            )
    blocks = []
    for (shape, family), pieces in kinds.items():
        numbers, on_nodes = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
        thickness = properties.spread(widths, numbers, 0.0)
        offset = properties.spread(offsets, numbers, 0.0)
        blocks.append(
            ElementBlock(shape, family, numbers, np.searchsorted(nodes, on_nodes), thickness, offset)
        )
    if not blocks:
        unread.refuse_faults()
        types = f" but {', '.join(unread.elements):.200}, which cannot be drawn" if unread.elements else ""
        raise InputError(f"{path}: has no elements{types}; give the deck of the whole model")
    return tuple(blocks)
