"""A CONM2 from which MYSTRAN 16 builds the right inertia.

It moves the inertia to the grid and turns it into the grid's axes as if the products I21, I31 and I32 were
the tensor's own terms, and only then reverses their sign. That spoils the products which an offset or a turn
gives rise to.
"""

import numpy as np

from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import new_card, number, real
from frfupdate.formats.nastran.deck.grids import Grids

_LOWER = np.tril_indices(3)
_SIGNS = 2 * np.eye(3) - 1  # from the products of inertia to the tensor, and back
_ROUND_OFF = 1e-12


def equivalent_mass(card: Card, grids: Grids) -> Card | None:
    """In basic axes. None if MYSTRAN gets the card right as it is."""
    is_place = card.text(2) == "-1"  # X1 to X3 are then the centre's basic coordinates
    if not is_place and not any(card.fields[4:]):
        return None
    grid = number(card, 1)
    axes = np.eye(3) if is_place else grids.axes(number(card, 2, 0), card)
    offset = axes @ [real(card, at) for at in range(4, 7)] - is_place * grids.places_of(np.array(grid))
    written = np.zeros((3, 3))
    written[_LOWER] = written.T[_LOWER] = [real(card, at) for at in range(8, 14)]
    parallel_axes = real(card, 3) * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    at_grid = axes @ (_SIGNS * written) @ axes.T + parallel_axes
    own = grids.directions(grid)
    needed = own @ (_SIGNS * (own.T @ at_grid @ own)) @ own.T - parallel_axes
    if not is_place and np.abs(needed - axes @ written @ axes.T).max() <= _ROUND_OFF * np.trace(at_grid):
        return None
    return new_card(card, "CONM2", [*card.fields[:2], "", real(card, 3), *offset, "", *needed[_LOWER]])
