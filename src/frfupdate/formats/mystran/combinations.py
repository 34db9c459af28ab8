"""Finds the combinations of accepted cards that MYSTRAN 16 gets wrong, which `accepted.py` lists."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from frfupdate.formats.common.deck_obstacles import Obstacle
from frfupdate.formats.mystran.accepted import COMBINATIONS
from frfupdate.formats.mystran.laminates import is_centred, is_symmetric
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, real
from frfupdate.formats.nastran.deck.grids import Grids
from frfupdate.formats.nastran.deck.materials import MATERIAL_CARDS, plane_constants
from frfupdate.formats.nastran.deck.model import has_middle_grids
from frfupdate.formats.nastran.deck.plies import plies_of

# The shapes or the masses would be misread with these, whoever the deck was written for.
_NEVER = ("a grid whose CD is spherical", "two values of WTMASS")
_ANGLE_FIELDS = {"CQUAD4": 6, "CTRIA3": 5}  # ZOFFS follows
# The gap between the diagonals of a quadrilateral, over their length. With more, a mode of 268 Hz was found
# at 0.3 Hz.
_MOST_WARP = 5e-5
# Of the radius of gyration of an RBE3's grids. It changes the motion of the reference grid by as much.
_MOST_LEVER = 0.01
# Linear wedges were 2.5 times as stiff in bending as theory, so this share raises a frequency by about 3 %.
_MOST_STIFF_SHARE = 0.05
# A single layer of linear bricks cannot contract. That raises a plate's frequencies by the factor
# (1 - nu) / sqrt(1 - 2 nu), which is 1.016 at this ratio and 1.107 at 0.3.
_MOST_POISSON = 0.15
# The fields of the quadrilateral faces. A brick's come in opposite pairs.
_FACES = {
    "CHEXA": ((2, 3, 4, 5), (6, 7, 8, 9), (2, 3, 7, 6), (5, 4, 8, 9), (3, 4, 8, 7), (2, 5, 9, 6)),
    "CPENTA": ((2, 3, 6, 5), (3, 4, 7, 6), (4, 2, 5, 7)),
}


def combination_obstacles(cards: Sequence[Card], grids: Grids) -> Iterator[Obstacle]:
    """One for each card that takes part in such a combination."""
    finder = _Finder(cards, grids)
    found = [(what, card) for card in cards for what in finder.faults(card)]
    found += [("a warped CQUAD4", card) for card in _warped(cards, grids)]
    found += _stiff_solids(cards)
    factors = [card for card in cards if card.name == "PARAM" and card.text(0) == "WTMASS"]
    found += [("two values of WTMASS", card) for card in factors if real(card, 1) != real(factors[0], 1)]
    for what, card in found:
        yield Obstacle(what, COMBINATIONS[what], card.place(), needs_native=what not in _NEVER)


class _Finder:
    def __init__(self, cards: Sequence[Card], grids: Grids) -> None:
        self._grids = grids
        self._materials = {number(card, 0): card.name for card in cards if card.name in MATERIAL_CARDS}
        self._shells = {number(card, 0): card for card in cards if card.name in ("PSHELL", "PCOMP")}
        self._without_shear = {
            number(card, 0) for card in cards if card.name == "MAT1" and not any(card.fields[2:4])
        }
        isotropic = {each for each, name in self._materials.items() if name == "MAT1"}
        self._unsymmetric = {
            each
            for each, card in self._shells.items()
            if card.name == "PCOMP" and not is_symmetric(card, isotropic)
        }

    def faults(self, card: Card) -> Iterator[str]:
        if card.name in ("PSHELL", "PCOMP", "PSOLID") and self._without_shear & set(_materials_of(card)):
            yield "a shell or solid whose MAT1 has neither G nor NU"
        match card.name:
            case "GRID" if self._grids.motion_kind(card) == "S":
                yield "a grid whose CD is spherical"
            case "CQUAD4" | "CTRIA3" if number(card, 1, number(card, 0)) in self._shells:
                yield from self._shell_faults(card, number(card, 1, number(card, 0)))
            case "PCOMP":
                if not is_centred(card):
                    yield "PCOMP with an offset Z0"
                if "MAT2" in self._material_kinds(card):
                    yield "PCOMP with a MAT2"
            case "PSHELL" if card.text(3) == "-1":
                yield "PSHELL for plane strain"
            case "PSHELL" if not card.text(1):
                yield "PSHELL without MID1"
            case "PSOLID" if self._materials.get(number(card, 1)) == "MAT9" and self._is_curved(card, 2):
                yield "material axes that are not rectangular"
            case "CBUSH" | "CELAS1" | "CELAS2" if _is_grounded(card):
                yield "a spring to the ground"
            case "CBUSH" if self._is_curved(card, 7):
                yield "CBUSH whose CID is not rectangular"
            case "CONM2" if card.text(2) != "-1" and self._is_curved(card, 2):
                yield "CONM2 whose CID is not rectangular"
            case "RBE3":
                yield from self._rbe3_faults(card)

    def _shell_faults(self, card: Card, property: int) -> Iterator[str]:
        section = self._shells[property]
        angle = _ANGLE_FIELDS[card.name]
        if card.name == "CTRIA3" and property in self._unsymmetric:
            yield "CTRIA3 with an unsymmetric PCOMP"
        if section.name == "PCOMP" and real(card, angle + 1):
            yield "ZOFFS with a PCOMP"
        is_system = card.text(angle).isdigit()
        if is_system and self._is_curved(card, angle) and self._material_kinds(section) != {"MAT1"}:
            yield "material axes that are not rectangular"

    def _material_kinds(self, section: Card) -> set[str | None]:
        return {self._materials.get(each) for each in _materials_of(section)}

    def _is_curved(self, card: Card, field: int) -> bool:
        """Negative numbers stand for axes that are no coordinate system's."""
        return card.text(field).startswith("-") or self._grids.kind(number(card, field, 0), card) != "R"

    def _rbe3_faults(self, card: Card) -> Iterator[str]:
        """Each group is a weight, which has a decimal point, its components and its grids."""
        filled = [at for at in range(4, len(card.fields)) if card.text(at)]
        weight = 0.0
        members = []
        for before, at in zip([3, *filled], filled, strict=False):
            if card.text(at).isalpha():
                break
            if "." in card.text(at):
                weight = real(card, at)
            elif "." not in card.text(before):
                members.append((weight, number(card, at)))
            elif sorted(card.text(at)) != list("123"):
                yield "RBE3 with other components than 123 at its independent grids"
                return
        if card.text(3) == "123" and members:
            weights, grids = np.array(members).T
            levers = self._grids.places_of(grids) - self._grids.places_of(np.array(number(card, 2)))
            if np.sum((weights @ levers) ** 2) > _MOST_LEVER**2 * weights.sum() * np.sum(weights @ levers**2):
                yield "RBE3 with REFC=123 away from the weighted centre of its grids"


def _materials_of(section: Card) -> list[int]:
    if section.name == "PCOMP":
        return [ply.material for ply in plies_of(section)]
    return [
        int(text) for text in section.fields[1 : 6 if section.name == "PSHELL" else 2 : 2] if text.isdecimal()
    ]


def _is_grounded(card: Card) -> bool:
    return any(card.text(at) in ("", "0") for at in ((3,) if card.name == "CBUSH" else (2, 4)))


def _stiff_solids(cards: Sequence[Card]) -> list[tuple[str, Card]]:
    solids = [card for card in cards if card.name in (*_FACES, "CTETRA")]
    linear = [card for card in solids if card.name in _FACES and not has_middle_grids(card)]
    plain = {number(c, 0) for c in cards if c.name == "MAT1" and abs(plane_constants(c)[2]) <= _MOST_POISSON}
    sound = {number(card, 0) for card in cards if card.name == "PSOLID" and number(card, 1) in plain}

    def faces(card: Card) -> list[tuple[int, ...]]:
        return [tuple(sorted(number(card, at) for at in face)) for face in _FACES[card.name]]

    uses = Counter(face for card in linear for face in faces(card))

    def is_single_layer(card: Card) -> bool:
        counts = [uses[face] for face in faces(card)]
        is_bare = (1, 1) in zip(counts[::2], counts[1::2], strict=True)
        return is_bare and number(card, 1) not in sound

    bricks = [card for card in linear if card.name == "CHEXA"]
    kinds = {
        "CPENTA without mid-side grids": [card for card in linear if card.name == "CPENTA"],
        "CHEXA without mid-side grids in a single layer": [card for card in bricks if is_single_layer(card)],
    }
    return [
        (f"{kind}, as over 5 % of the solids", card)
        for kind, members in kinds.items()
        if len(members) > _MOST_STIFF_SHARE * len(solids)
        for card in members
    ]


def _warped(cards: Sequence[Card], grids: Grids) -> list[Card]:
    quads = [card for card in cards if card.name == "CQUAD4"]
    corners = np.array([[number(card, at) for at in range(2, 6)] for card in quads]).reshape(-1, 4)
    first, second, third, fourth = grids.places_of(corners.T)
    normals = np.cross(third - first, fourth - second)
    gaps = np.abs(np.sum(normals * (second - first), axis=1))
    allowed = _MOST_WARP * np.linalg.norm(normals, axis=1) * np.linalg.norm(third - first, axis=1)
    return [quads[row] for row in np.flatnonzero(gaps > allowed)]
