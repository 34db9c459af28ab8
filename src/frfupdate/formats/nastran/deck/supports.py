"""The constraints that a deck selects, and the grids that they hold."""

from collections.abc import Sequence

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number

_CARDS = {"SPC": ("SPC", "SPC1", "SPCADD"), "MPC": ("MPC", "MPCADD")}
_PERMANENT = 6  # the field of GRID and GRDSET


def only_sets(cards: Sequence[Card]) -> dict[str, int]:
    """Bulk data without case control means the one set of each kind that no other set contains."""
    selected = {}
    for kind, names in _CARDS.items():
        by_set = {number(card, 0): card for card in cards if card.name in names}
        contained = {each for card in cards if card.name == f"{kind}ADD" for each in _numbers(card, 1)}
        candidates = sorted(by_set.keys() - contained)
        if len(candidates) > 1:
            raise InputError(
                f"{by_set[candidates[1]].place()}: there are several {kind} sets and no case control; put "
                f"{kind} = {candidates[0]}, or another, and then BEGIN BULK at the top of the deck"
            )
        if candidates:
            selected[kind] = candidates[0]
    return selected


def held_nodes(cards: Sequence[Card], chosen: int | None, nodes: np.ndarray) -> np.ndarray:
    """Those of the chosen set, and those with a permanent constraint of a translation."""
    unions = [card for card in cards if card.name == "SPCADD" and number(card, 0) == chosen]
    sets = {chosen, *(each for card in unions for each in _numbers(card, 1))}
    held = []
    for card in cards:
        if card.name == "SPC" and number(card, 0) in sets:
            held += [number(card, field) for field in (1, 4) if card.text(field)]
        elif card.name == "SPC1" and number(card, 0) in sets:
            held += spc1_grids(card, nodes)
        elif card.name in ("GRID", "GRDSET") and card.text(_PERMANENT).strip("0456"):
            held += [number(card, 0)] if card.name == "GRID" else nodes.tolist()
    return np.unique(np.array(held, np.int64))


def spc1_grids(card: Card, nodes: np.ndarray) -> list[int]:
    """A range may have gaps."""
    grids = []
    fields = [field for field in range(2, len(card.fields)) if card.text(field)]
    for before, field, after in zip([2, *fields], fields, [*fields[1:], len(card.fields)], strict=False):
        if card.text(field) == "THRU":
            grids += nodes[(nodes >= number(card, before)) & (nodes <= number(card, after))].tolist()
        elif "THRU" not in (card.text(before), card.text(after)):
            grids.append(number(card, field))
    return grids


def _numbers(card: Card, start: int) -> list[int]:
    return [number(card, field) for field in range(start, len(card.fields)) if card.text(field)]
