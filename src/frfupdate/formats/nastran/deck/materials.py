"""The values of material cards, and the fields that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Property
from frfupdate.formats.common.deck_properties import FACTORS, Material, Settings
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import number, real

_E = 1
_G = 2
_NU = 3
# For each card: the fields with a name, those of its stiffness, and that of its density.
_LAYOUTS: dict[str, tuple[dict[Property, int], Sequence[int], int]] = {
    "MAT1": ({}, (_E, _G), 4),
    "MAT2": ({}, range(1, 7), 7),
    "MAT8": ({"E1": 1, "E2": 2, "G12": 4, "G13": 5, "G23": 6}, (1, 2, 4, 5, 6), 7),
    "MAT9": ({}, range(1, 22), 22),
    "MAT11": ({"E1": 1, "E2": 2, "E3": 3, "G12": 7, "G13": 8, "G23": 9}, (1, 2, 3, 7, 8, 9), 10),
}
_TABLES = ("MATT1", "MATT2", "MATT8", "MATT9", "MATT11")
MATERIAL_CARDS = tuple(_LAYOUTS)


@dataclass
class Definition:
    """The card of a material or a property, and the fields that changes reach."""

    card: Card
    named: dict[Property, int] = field(default_factory=dict)
    scaled: dict[Property, Sequence[int]] = field(default_factory=dict)  # by each factor
    material_fields: Sequence[int] = ()

    def values(self) -> dict[Property, float]:
        """Those that can be set. A blank field has none."""
        values = {name: real(self.card, at) for name, at in self.named.items() if self.card.text(at)}
        return values | (_isotropic_values(self.card) if self.card.name == "MAT1" else {})

    def changed(self, settings: Settings) -> dict[int, float]:
        """The new numbers of the fields."""
        wanted = dict(settings)
        new = {at: wanted[name] for name, at in self.named.items() if name in wanted}
        if wanted.keys() & {"E", "poisson"}:
            new |= _isotropic_fields(self.card, wanted)
        for factor, fields in self.scaled.items():
            if factor in wanted:
                new |= {at: wanted[factor] * new.get(at, real(self.card, at)) for at in fields}
        return {at: value for at, value in new.items() if value != real(self.card, at)}


def _isotropic_values(card: Card) -> dict[Property, float]:
    """A blank one of E, G and nu follows from the other two. With two blank, both are zero."""
    modulus, shear, ratio = (real(card, at) for at in (_E, _G, _NU))
    if not card.text(_NU):
        return {"E": modulus, "poisson": modulus / (2 * shear) - 1} if modulus and shear else {"E": modulus}
    return {"E": modulus if card.text(_E) else 2 * shear * (1 + ratio), "poisson": ratio}


def _isotropic_fields(card: Card, wanted: dict[Property, float]) -> dict[int, float]:
    """G follows E and nu in proportion. A blank field stays blank, since Nastran works it out."""
    old = {"poisson": 0.0} | _isotropic_values(card)
    modulus = wanted.get("E", old["E"])
    ratio = wanted.get("poisson", old["poisson"])
    if not old["E"] or ratio <= -1:
        raise InputError(f"{card.place()}: this MAT1 needs a positive E, and a ratio above -1; give both")
    shear = real(card, _G) * modulus / old["E"] * (1 + old["poisson"]) / (1 + ratio)
    return {at: value for at, value in ((_E, modulus), (_G, shear), (_NU, ratio)) if card.text(at)}


def density_of(card: Card) -> float:
    """As it is written, without WTMASS."""
    return real(card, _LAYOUTS[card.name][2])


def plane_constants(card: Card) -> list[float]:
    """E1, E2, NU12, G12, G1Z and G2Z of a MAT1 or MAT8. Of a MAT2, only G12 is meant."""
    if card.name != "MAT1":
        return [real(card, at) for at in range(1, 7)] if card.name == "MAT8" else [real(card, 6)] * 6
    values = _isotropic_values(card)
    shear = real(card, _G)
    if not card.text(_G) and card.text(_NU) and values["poisson"] > -1:
        shear = values["E"] / (2 + 2 * values["poisson"])
    return [values["E"], values["E"], values.get("poisson", 0.0), shear, shear, shear]


def moduli_of(card: Card) -> list[float]:
    """Those that the card gives."""
    return [real(card, at) for at in _LAYOUTS[card.name][1]]


def read_materials(cards: Sequence[Card], has_temperature: bool) -> dict[int, Material[Definition]]:
    """By their numbers. At a stated temperature, a table takes the place of a material's own values."""
    tabulated = {card.text(0) for card in cards if has_temperature and card.name in _TABLES}
    materials: dict[int, Material[Definition]] = {}
    for card in cards:
        if card.name not in _LAYOUTS:
            continue
        if number(card, 0) in materials and materials[number(card, 0)].source.card.fields != card.fields:
            raise InputError(f"{card.place()}: defines material {card.text(0)} again; renumber or remove one")
        named, stiffness, density = _LAYOUTS[card.name]
        scaled: dict[Property, Sequence[int]] = {"stiffness_factor": stiffness, "mass_factor": (density,)}
        definition = Definition(card, named | {"density": density}, scaled)
        values: dict[Property, float] = {"density": 0.0, **definition.values()}  # a blank one is zero
        material = Material(str(number(card, 0)), definition, values)
        if card.text(0) in tabulated or card.is_replicated:
            material.values, material.unscalable = {}, set(FACTORS)
        materials[number(card, 0)] = material
    return materials
