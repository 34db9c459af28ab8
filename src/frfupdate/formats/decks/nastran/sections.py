"""The property cards of a deck, and the elements that carry their own properties."""

from collections.abc import Mapping

from frfupdate.errors import InputError
from frfupdate.formats.cards.bulk_data import Card
from frfupdate.formats.decks.nastran.fields import number, real
from frfupdate.formats.decks.nastran.materials import Definition
from frfupdate.formats.decks.properties import Material, Section

_LINE = 8  # fields
_PLY = 4  # fields
# For each TYPE of PBARL that MYSTRAN has: its count of dimensions.
BAR_SHAPES = {
    "BAR": 2, "BOX": 4, "BOX1": 6, "CHAN": 4, "CHAN1": 4, "CHAN2": 4, "CROSS": 4, "H": 4, "HAT": 4, "HEXA": 3,
    "I": 6, "I1": 4, "ROD": 1, "T": 4, "T1": 4, "T2": 4, "TUBE": 2, "Z": 4,
}  # fmt: skip
# For cards of a fixed layout: the fields of the materials, and those of a mass that is not theirs.
_LAYOUTS: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "PSHELL": ((1, 3, 5), (7,)),
    "PSHEAR": ((1,), (3,)),
    "PSOLID": ((1,), ()),
    "PBAR": ((1,), (6,)),
    "PROD": ((1,), (5,)),
    "CONROD": ((3,), (7,)),
    "CONM2": ((), (3, 8, 9, 10, 11, 12, 13)),
}


def read_section(card: Card, materials: Mapping[int, Material]) -> Section[Definition]:
    """What one card says, as yet without elements."""
    definition = Definition(card)
    section = Section(card.place(), definition)
    if card.name in _LAYOUTS:
        definition.material_fields, definition.scaled["mass_factor"] = _LAYOUTS[card.name]
    if card.name in ("PSHELL", "PSHEAR"):
        definition.named["thickness"] = 2
        section.width = card.real(2)
    elif card.name == "PCOMP":
        _read_laminate(card, section)
    elif card.name == "PBAR":
        section.width = _bar_width(card)
    elif card.name == "PBARL":
        _read_bar_shape(card, section)
    elif card.name == "CONM2":
        definition.named["mass"] = 3
    elif card.name in ("PELAS", "CELAS2", "PBUSH"):
        _read_spring(card, definition)
    definition.material_fields = [at for at in definition.material_fields if card.text(at) not in ("", "0")]
    for at in definition.material_fields:
        if number(card, at) not in materials:
            raise InputError(f"{card.place(at)}: there is no material {card.text(at)}; add it")
    section.materials = tuple(dict.fromkeys(materials[number(card, at)] for at in definition.material_fields))
    section.values = definition.values()
    return section


def _read_laminate(card: Card, section: Section[Definition]) -> None:
    plies = [at for at in range(_LINE, len(card.fields), _PLY) if any(card.fields[at : at + _PLY])]
    thickness = 0.0
    for at in plies:
        thickness = real(card, at + 1) or thickness  # a blank repeats the ply before
        section.width += thickness * (2 if card.text(7) == "SYM" else 1)
    if card.text(1):
        section.offset = card.real(1) + section.width / 2
    section.source.material_fields = plies
    section.source.scaled["mass_factor"] = (2,)


def _bar_width(card: Card) -> float:
    """That of a rectangle with the same area and the larger of the two second moments."""
    area = real(card, 2)
    return (12 * max(real(card, 3), real(card, 4), 0) / area) ** 0.5 if area > 0 else 0.0


def _read_bar_shape(card: Card, section: Section[Definition]) -> None:
    shape = card.text(3)
    if shape not in BAR_SHAPES:
        raise InputError(f"{card.place(3)}: MYSTRAN has no PBARL of type {shape!r}; give it as a PBAR")
    end = _LINE + BAR_SHAPES[shape]
    section.width = max(card.real(at) for at in range(_LINE, end)) * (2 if shape in ("ROD", "TUBE") else 1)
    section.source.material_fields = (1,)
    section.source.scaled["mass_factor"] = (end,)


def _read_spring(card: Card, definition: Definition) -> None:
    """A PBUSH has a `stiffness` if just one of its six is not zero."""
    fields = [1]
    if card.name == "PBUSH":
        flags = [at for at in range(1, len(card.fields), _LINE) if card.text(at) == "K"]
        fields = [at for flag in flags for at in range(flag + 1, flag + 7) if real(card, at)]
    definition.scaled["stiffness_factor"] = fields
    if len(fields) == 1:
        definition.named["stiffness"] = fields[0]
