"""The parameters that keep MYSTRAN 16 from taking a small stiffness for none.

Like Nastran, it holds a grid's translation or rotation that is 1e-8 as stiff as another of the same three.
Unlike Nastran, it then holds every DOF that is 1e-8 as stiff as the stiffest of the whole model, such as the
rotations of a thin shell in metres. It also raises any second moment of area below 2e-16 to ten times that.
A job gets these parameters only if it may need them, so that stored runs of other decks stay valid.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.formats.mystran.accepted import BAR_SHAPES
from frfupdate.formats.mystran.bar_shapes import FIRST_DIMENSION
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, real
from frfupdate.formats.nastran.deck.materials import moduli_of
from frfupdate.formats.nastran.deck.plies import plies_of

# Ten times MYSTRAN's ratio, since the terms are only estimated.
_SAFE_RATIO = 1e-7
_SMALLEST_MOMENT = 1e-15
# With these, a DOF's stiffness depends on levers or on values that are not estimated here.
_NOT_ESTIMATED = ("RBE2", "RBE3", "MPC", "CBUSH", "PSHEAR")
_SPRINGS = ("CELAS1", "CELAS2", "CBUSH")


def edge_lengths(mesh: Mesh) -> np.ndarray:
    """The least and the greatest distance between two grids of an element, springs aside."""
    lengths = [np.empty(0)]
    for block in mesh.blocks:
        for pair in itertools.combinations(block.nodes.T, 2) if block.family != "spring" else ():
            lengths.append(np.linalg.norm(mesh.places[pair[0]] - mesh.places[pair[1]], axis=1))
    positive = np.concatenate([each[each > 0] for each in lengths])
    return np.array([positive.min(), positive.max()]) if len(positive) else np.ones(2)


def tolerance_lines(
    cards: Sequence[Card],
    materials: Mapping[int, Card],
    lengths: np.ndarray,
    has_autospc: bool,
    is_curved: bool,
) -> list[str]:
    """Without AUTOSPC, Nastran would keep a soft spring at the grid of a very stiff one."""
    lines = []
    terms = np.abs(
        [term for card in cards for each in _terms(card, materials, lengths) for term in each.flat]
    )
    terms = terms[terms > 0]
    names = {card.name for card in cards}
    has_levers = any(card.name == "CBAR" and any(card.fields[10:]) for card in cards)
    if (
        is_curved
        or has_levers
        or names.intersection(_NOT_ESTIMATED)
        or terms.min(initial=np.inf) < _SAFE_RATIO * terms.max(initial=0)
    ):
        ratio = "1.-14" if not has_autospc and names.intersection(_SPRINGS) else ""
        lines.append(f"PARAM,AUTOSPC,Y,{ratio},1")
    if any(min(_section(card)[1:3]) < _SMALLEST_MOMENT for card in cards if card.name in ("PBAR", "PBARL")):
        lines.append("PARAM,EPSIL,1,1.-30")
    return lines


def _terms(card: Card, materials: Mapping[int, Card], lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The orders of magnitude of the diagonal terms that elements with this property give the stiffness."""

    def moduli(*numbers: int) -> np.ndarray:
        return np.array([value for each in numbers if each for value in moduli_of(materials[each])])[:, None]

    # A slender element is stiffer across than along by the square of its sides' ratio.
    slender = np.array([1.0, lengths[1] / lengths[0]])
    match card.name:
        case "PSHELL" | "PCOMP":
            if card.name == "PCOMP":
                used, thicknesses, _ = zip(*plies_of(card), strict=True)
                thickness, ratio = sum(thicknesses), 1.0
            else:
                used = (number(card, 1, 0), number(card, 3, 0), number(card, 5, 0))
                thickness, ratio = real(card, 2), real(card, 4) or 1.0
            bending = ratio * thickness**3 / 12
            yield moduli(*used) * [thickness, bending * 3, *bending * slender / lengths**2]
        case "PBAR" | "PBARL":
            area, *moments = _section(card)
            sizes = [area / lengths, *(each / lengths for each in moments)]
            yield moduli(number(card, 1)) * np.ravel(
                [*sizes, *(12 * each / lengths**3 for each in moments[:2])]
            )
        case "PROD" | "CONROD":
            at = 1 if card.name == "PROD" else 3
            yield (
                moduli(number(card, at))
                * np.outer([real(card, at + 1), real(card, at + 2)], 1 / lengths).ravel()
            )
        case "PSOLID":
            yield moduli(number(card, 1)) * lengths * slender
        case "PELAS" | "CELAS2":
            yield np.array([real(card, 1)])


def _section(card: Card) -> list[float]:
    """A, I1, I2 and J. For a PBARL: the most that A and I1 can be, and the least for I2 and J."""
    if card.name == "PBAR":
        return [real(card, at) for at in range(2, 6)]
    sizes = [real(card, FIRST_DIMENSION + at) for at in range(BAR_SHAPES[card.text(3)])]
    wall = min(
        size for size in [*sizes, *(abs(a - b) for a, b in itertools.combinations(sizes, 2)), np.inf] if size
    )
    least = wall**3 * max(sizes) / 12
    return [np.pi * max(sizes) ** 2, max(sizes) ** 4, least, least]
