"""The property cards of a deck, and the elements that carry their own properties."""

from collections.abc import Mapping, Sequence

from frfupdate.formats.common.deck_blocks import Unread
from frfupdate.formats.common.deck_properties import FACTORS, Material, Section
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, real
from frfupdate.formats.nastran.deck.materials import Definition
from frfupdate.formats.nastran.deck.plies import offset_of, plies_of, ply_fields

# For each TYPE of PBARL and PBEAML that the free solver has: its count of dimensions.
BAR_SHAPES = {
    "BAR": 2, "BOX": 4, "BOX1": 6, "CHAN": 4, "CHAN1": 4, "CHAN2": 4, "CROSS": 4, "H": 4, "HAT": 4, "HEXA": 3,
    "I": 6, "I1": 4, "ROD": 1, "T": 4, "T1": 4, "T2": 4, "TUBE": 2, "TUBE2": 2, "Z": 4,
}  # fmt: skip
_DIMENSIONS = BAR_SHAPES | {"DBOX": 10, "HAT1": 5, "L": 4}
_ROUND = ("ROD", "TUBE", "TUBE2")  # whose first dimension is a radius
_LINE = 8  # fields
_STATIONS = ("YES", "YESA", "NO")  # start each further section along a beam
# For cards of a fixed layout: the fields of the materials, and those of a mass that is not theirs.
_LAYOUTS: dict[str, tuple[Sequence[int], Sequence[int]]] = {
    "PSHELL": ((1, 3, 5, 10), (7,)),
    "PSHEAR": ((1,), (3,)),
    "PSOLID": ((1,), ()),
    "PBAR": ((1,), (6,)),
    "PBEAM": ((1,), (7,)),
    "PROD": ((1,), (5,)),
    "PTUBE": ((1,), (4,)),
    "CONROD": ((3,), (7,)),
    "CONM1": ((), range(3, 24)),
    "CONM2": ((), (3, 8, 9, 10, 11, 12, 13)),
    "CMASS2": ((), (1,)),
    "PMASS": ((), (1,)),
}
_MASS_FIELDS = {"CONM2": 3, "CMASS2": 1, "PMASS": 1}
_SPRINGS = ("PELAS", "CELAS2", "PBUSH", "PBUSH1D")
# These may define several properties, each in so many fields.
SEVERAL = {"PELAS": 4, "PMASS": 2}


def read_section(card: Card, materials: Mapping[int, Material], unread: Unread) -> Section[Definition]:
    """What one card says, as yet without elements. Of an unknown card, nothing can be changed."""
    definition = Definition(card)
    section = Section(card.place(), definition, card_name=card.name)
    if card.name in _LAYOUTS:
        definition.material_fields, definition.scaled["mass_factor"] = _LAYOUTS[card.name]
    if card.name in ("PSHELL", "PSHEAR"):
        definition.named["thickness"] = 2
        section.width = real(card, 2)
    elif card.name in ("PCOMP", "PCOMPG"):
        _read_laminate(card, section)
    elif card.name in ("PBAR", "PBEAM"):
        _read_beam(card, section)
    elif card.name in ("PBARL", "PBEAML"):
        _read_beam_shape(card, section)
    elif card.name == "PTUBE":
        section.width = real(card, 2)
    elif card.name in _MASS_FIELDS:
        definition.named["mass"] = _MASS_FIELDS[card.name]
    elif card.name in _SPRINGS:
        _read_spring(card, definition)
    elif card.name == "PBEND":
        definition.material_fields = (1,)
        section.unscalable = {"mass_factor"}
    elif card.name not in _LAYOUTS:
        section.unscalable = set(FACTORS)
    # A PSHELL for plane strain has -1 for its second material.
    named = [at for at in definition.material_fields if card.text(at) not in ("", "0", "-1")]
    definition.material_fields = [at for at in named if number(card, at) in materials]
    for at in set(named).difference(definition.material_fields):
        unread.faults.append(f"{card.place(at)}: there is no material {card.text(at)}; add it")
        section.unscalable = set(FACTORS)
    section.materials = tuple(dict.fromkeys(materials[number(card, at)] for at in definition.material_fields))
    section.values = definition.values()
    # A change or a copy of these would reach other properties too.
    if card.is_replicated or any(card.fields[SEVERAL.get(card.name, len(card.fields)) :]):
        section.values, section.unscalable = {}, set(FACTORS)
    return section


def bar_width(area: float, *moments: float) -> float:
    """That of a rectangle with the same area and the larger of the two second moments."""
    return (12 * max(*moments, 0) / area) ** 0.5 if area > 0 else 0.0


def shape_width(shape: str, dimensions: Sequence[float]) -> float:
    """The largest width of a section from the library."""
    return max(dimensions[: _DIMENSIONS.get(shape, 1)], default=0.0) * (2 if shape in _ROUND else 1)


def _read_laminate(card: Card, section: Section[Definition]) -> None:
    section.width = sum(ply.thickness for ply in plies_of(card))
    section.offset = offset_of(card)
    section.source.material_fields = ply_fields(card)
    section.source.scaled["mass_factor"] = (2,)


def _read_beam(card: Card, section: Section[Definition]) -> None:
    section.width = bar_width(real(card, 2), real(card, 3), real(card, 4))
    starts = [at for at in range(_LINE, len(card.fields), _LINE) if card.text(at) in _STATIONS]
    section.source.scaled["mass_factor"] = [*section.source.scaled["mass_factor"], *(at + 7 for at in starts)]


def _read_beam_shape(card: Card, section: Section[Definition]) -> None:
    """The dimensions are followed by the mass for each length, and then by those of any further station."""
    count = _DIMENSIONS.get(card.text(3))
    section.source.material_fields = (1,)
    if count is None:
        section.unscalable = {"mass_factor"}
        return
    section.width = shape_width(card.text(3), [real(card, at) for at in range(_LINE, _LINE + count)])
    section.source.scaled["mass_factor"] = range(_LINE + count, len(card.fields), count + 3)


def _read_spring(card: Card, definition: Definition) -> None:
    """A PBUSH has a `stiffness` if just one of its six is not zero. A rigid one is no number."""
    fields = [1]
    if card.name == "PBUSH":
        flags = [at for at in range(1, len(card.fields), _LINE) if card.text(at) == "K"]
        given = [at for flag in flags for at in range(flag + 1, flag + 7) if card.text(at) != "RIGID"]
        fields = [at for at in given if real(card, at)]
    definition.scaled["stiffness_factor"] = fields
    if len(fields) == 1:
        definition.named["stiffness"] = fields[0]
