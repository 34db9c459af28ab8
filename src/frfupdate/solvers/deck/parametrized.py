"""A deck whose properties follow the parameters. Here SI units meet the deck's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frfupdate.core.mesh import Mesh
from frfupdate.core.units import UnitSystem
from frfupdate.formats.common.deck import Change, Deck, Property

MODULI: tuple[Property, ...] = ("E", "E1", "E2", "E3", "G12", "G13", "G23")
# The elements' stiffness, or their mass, is in proportion to these.
SCALE_STIFFNESS: tuple[Property, ...] = ("E", "stiffness", "stiffness_factor")
SCALE_MASS: tuple[Property, ...] = ("density", "mass", "mass_factor")


def unit_of(property: Property, units: UnitSystem) -> float:
    """The size in SI of the deck's unit for that property."""
    mass = units.force * units.time**2 / units.length
    sizes = {
        **dict.fromkeys(MODULI, units.force / units.length**2),
        "density": mass / units.length**3,
        "thickness": units.length,
        "stiffness": units.force / units.length,
        "mass": mass,
    }
    return sizes.get(property, 1.0)


def unit_for(deck: Deck, property: Property, elements: np.ndarray, units: UnitSystem) -> float:
    """The same for those elements. NaN if some of them are springs on rotations, and some are not."""
    turning = np.isin(elements, deck.rotational_springs)
    if property != "stiffness" or not turning.any():
        return unit_of(property, units)
    return units.force * units.length if turning.all() else np.nan


class Assignment(NamedTuple):
    """One property of some elements is a number in SI, or the parameter of that name."""

    property: Property
    elements: np.ndarray
    value: float | str
    unit: float  # the deck's, in SI


@dataclass(frozen=True, eq=False)
class ParametrizedDeck:
    """The deck with what the study's `properties` say of it."""

    deck: Deck
    units: UnitSystem
    assignments: tuple[Assignment, ...]

    @cached_property
    def mesh(self) -> Mesh:
        """In metres."""
        return self.deck.mesh.scaled(self.units.length)

    @property
    def varying(self) -> list[Assignment]:
        """Those that name a parameter."""
        return [each for each in self.assignments if isinstance(each.value, str)]

    def changes(self, values: Mapping[str, float]) -> list[Change]:
        """What makes the deck that of those values."""
        changes = []
        for each in self.assignments:
            value = values[each.value] if isinstance(each.value, str) else each.value
            changes.append(Change(each.property, each.elements, float(value / each.unit)))
        return changes
