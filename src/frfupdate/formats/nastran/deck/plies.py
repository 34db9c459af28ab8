"""The plies of a PCOMP or a PCOMPG."""

from typing import NamedTuple

from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, real

_LINE = 8  # fields
_PLY = 4  # fields


class Ply(NamedTuple):
    """Its angle is in degrees."""

    material: int
    thickness: float
    angle: float


def ply_fields(card: Card) -> list[int]:
    """The field of the material of each ply that is listed.

    A PCOMPG has a line for each, after its number.
    """
    first, step = (_LINE + 1, _LINE) if card.name == "PCOMPG" else (_LINE, _PLY)
    return [at for at in range(first, len(card.fields), step) if any(card.fields[at : at + _PLY])]


def plies_of(card: Card) -> list[Ply]:
    """From the bottom up, with those that SYM implies. A blank material or thickness repeats the last."""
    plies = []
    ply = Ply(0, 0.0, 0.0)
    for at in ply_fields(card):
        ply = Ply(number(card, at, ply.material), real(card, at + 1) or ply.thickness, real(card, at + 2))
        plies.append(ply)
    if not plies or not plies[0].material or min(ply.thickness for ply in plies) <= 0:
        raise card.error(_LINE, "plies with a material and a positive thickness")
    return plies + plies[::-1] if card.text(7) == "SYM" else plies


def offset_of(card: Card) -> float:
    """That of the middle surface from the grids."""
    return real(card, 1) + sum(ply.thickness for ply in plies_of(card)) / 2 if card.text(1) else 0.0
