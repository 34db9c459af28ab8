"""The bulk data that MYSTRAN is given: every card written afresh, since it reads fewer forms than we do."""

import itertools
from collections.abc import Sequence

from frfupdate.formats.common.deck import Change
from frfupdate.formats.mystran.drilling import curved_facets, drilling_bars
from frfupdate.formats.mystran.equivalents import Equivalents
from frfupdate.formats.mystran.tolerances import edge_lengths, tolerance_lines
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.editing import rewrites, start_of
from frfupdate.formats.nastran.deck.fields import (
    LARGEST_NUMBER,
    NewFields,
    card_lines,
    new_card,
    number,
    values_of,
)
from frfupdate.formats.nastran.deck.materials import MATERIAL_CARDS
from frfupdate.formats.nastran.deck.model import Model
from frfupdate.formats.nastran.deck.supports import spc1_grids

_SET_BY_JOB = ("K6ROT", "GRIDSEQ", "PRT", "POST", "GRDPNT", "SPARSTOR", "MEFFMASS", "MPFACTOR")


class BulkData:
    """That of a deck. Unless the deck is native, what MYSTRAN would misread is replaced by an equivalent."""

    def __init__(self, cards: Sequence[Card], model: Model, is_native: bool) -> None:
        self._model = model
        self._is_native = is_native
        self._defaults = next((card for card in cards if card.name == "GRDSET"), None)
        self._facets = curved_facets(model.mesh)
        self._lengths = edge_lengths(model.mesh)
        switches = [card for card in cards if card.name == "PARAM" and card.text(0) == "AUTOSPC"]
        self._has_autospc = not any(card.text(1).startswith("N") for card in switches)
        self._has_own_tolerances = any(any(card.fields[2:]) for card in switches)
        self._cards = [card for card in cards if not _is_replaced(card)]

    def lines(self, changes: Sequence[Change]) -> list[str]:
        """With those changes, which are in the units of the cards."""
        found = rewrites(changes, self._model, self._cards)
        cards = [
            self._version(card, new)
            for card in self._cards
            for new in (found[start_of(card)].versions if start_of(card) in found else [{}])
        ]
        materials = _materials(cards)
        tolerances = []
        if not self._has_own_tolerances:
            tolerances = tolerance_lines(
                cards, materials, self._lengths, self._has_autospc, bool(self._facets)
            )
        if not self._is_native:
            # From the top, since the probes of a matrix job take the lowest numbers.
            used = {card.text(0).lstrip("0") for card in cards}
            unused = (each for each in range(LARGEST_NUMBER, 0, -1) if str(each) not in used)
            bars = drilling_bars(cards, self._facets, materials, unused)
            equivalents = Equivalents(cards, materials, self._model.grids, unused)
            cards = [new for card in cards for new in equivalents.of(card) or [card]] + bars
        return tolerances + [line for card in cards for line in card_lines(card.name, card.fields)]

    def known_errors(self) -> list[str]:
        """What MYSTRAN gets wrong in a native deck, and would get right in any other."""
        if not self._is_native:
            return []
        equivalents = Equivalents(self._cards, _materials(self._cards), self._model.grids, itertools.count(1))
        kinds = ["the twist of curved shells"] if self._facets else []
        for card in self._cards:
            if equivalents.of(card):
                kinds.append(f"{card.name} {card.text(3)}" if card.name == "PBARL" else card.name)
        return [
            f"MYSTRAN 16 can get {kind} wrong here; to have that corrected, name no `solver` in the study"
            for kind in dict.fromkeys(kinds)
        ]

    def _version(self, card: Card, new: NewFields) -> Card:
        values = values_of(card, new)
        if card.name == "GRID" and self._defaults:
            values = [value or self._defaults.text(field) for field, value in enumerate(values)]
        elif card.name == "SPC1":  # MYSTRAN allows no gap in a range
            values[2:] = spc1_grids(card, self._model.mesh.nodes)
        elif card.name == "RBE2":  # nor a coefficient of expansion
            values = [text for text in card.fields if "." not in text]
        return new_card(card, card.name, values)


def _is_replaced(card: Card) -> bool:
    """GRDSET goes to the user's grids, and not to the probes.

    MYSTRAN's K6ROT leaves the stiffness singular, so AUTOSPC always holds the DOFs that have none.
    """
    if card.name == "PARAM":
        is_switched_off = card.text(0) == "AUTOSPC" and card.text(1).startswith("N")
        return is_switched_off or card.text(0).startswith(_SET_BY_JOB)
    return card.name == "GRDSET"


def _materials(cards: Sequence[Card]) -> dict[int, Card]:
    return {number(card, 0): card for card in cards if card.name in MATERIAL_CARDS}
