"""Cards that mean to MYSTRAN 16 what the user's card means to Nastran."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from frfupdate.formats.mystran.bar_shapes import MISREAD_SHAPES, equivalent_bar
from frfupdate.formats.mystran.laminates import equivalent_laminate, is_misread
from frfupdate.formats.mystran.masses import equivalent_mass
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import new_card, number
from frfupdate.formats.nastran.deck.grids import Grids
from frfupdate.formats.nastran.deck.model import has_middle_grids


class Equivalents:
    """Those of a job's cards. `unused` gives the numbers of new cards."""

    def __init__(
        self, cards: Sequence[Card], materials: Mapping[int, Card], grids: Grids, unused: Iterator[int]
    ) -> None:
        self._materials = materials
        self._grids = grids
        self._unused = unused
        # Reduced integration leaves quadratic wedges up to 8 % too low, and full integration locks linear
        # solids.
        solids = [card for card in cards if card.name in ("CHEXA", "CPENTA")]
        wedges = {number(card, 1) for card in solids if card.name == "CPENTA"}
        self._fully_integrated = wedges - {number(card, 1) for card in solids if not has_middle_grids(card)}

    def of(self, card: Card) -> list[Card]:
        """None if MYSTRAN reads the card as Nastran does."""
        match card.name:
            case "PBARL" if card.text(3) in MISREAD_SHAPES:
                return [equivalent_bar(card)]
            case "PCOMP" if is_misread(card, self._materials):
                return equivalent_laminate(card, self._materials, self._unused)
            case "CONM2" if mass := equivalent_mass(card, self._grids):
                return [mass]
            case "PSOLID":
                return self._solid(card)
            # MYSTRAN cannot move a grid in a CORD1C, and takes any second system for a rectangular one.
            case "CORD1R" | "CORD1C" | "CORD1S" if card.name == "CORD1C" or card.text(4):
                return [self._by_points(card, start) for start in (0, 4) if card.text(start)]
        return []

    def _solid(self, card: Card) -> list[Card]:
        """A blank CORDM means the basic axes to Nastran, and the element's to MYSTRAN."""
        if number(card, 0) in self._fully_integrated:
            return [new_card(card, "PSOLID", [*card.fields[:2], card.text(2) or 0, 3, "", "FULL"])]
        if not card.text(2) and self._materials[number(card, 1)].name == "MAT9":
            return [new_card(card, "PSOLID", [*card.fields[:2], 0])]
        return []

    def _by_points(self, card: Card, start: int) -> Card:
        points = self._grids.places_of(np.array([number(card, start + each) for each in (1, 2, 3)]))
        return new_card(card, card.name.replace("1", "2"), [card.text(start), "", *points.ravel()])
