"""Which of a deck's springs act on rotations, since their stiffness has another unit."""

from collections.abc import Mapping, Sequence

import numpy as np

from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import real

_ROTATIONS = ("4", "5", "6")
_COMPONENT = 3  # its field in CELAS1 and CELAS2


def rotational_springs(cards: Sequence[Card], sets: Mapping[str, np.ndarray]) -> np.ndarray:
    """Their element numbers. `sets` holds the elements of each property."""
    numbers = []
    for card in cards:
        if card.name in ("CELAS1", "CELAS2") and card.text(_COMPONENT) in _ROTATIONS:
            numbers.append(int(card.text(0)))
        elif card.name == "PBUSH" and "K" in card.fields:
            first = card.fields.index("K") + 1
            if not any(card.text(field) == "RIGID" or real(card, field) for field in range(first, first + 3)):
                numbers += np.asarray(sets.get(str(int(card.text(0))), [])).tolist()
    return np.array(numbers, np.int64)
