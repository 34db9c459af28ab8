"""What `frfupdate init` can tell of a deck: its units, and the properties that could be parameters."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from frfupdate.assembly.candidates.lines import FACTOR, parameter_name
from frfupdate.formats.decks.deck import Deck, Property
from frfupdate.formats.units import unit_system
from frfupdate.models.deck.parametrized import MODULI, unit_for, unit_of

_USUAL_UNITS = ("SI", "mm-tonne-s", "mm-kg-ms", "mm-kg-s", "mm-g-ms", "in-lbf-s")
# Between those of steel and aluminium, in SI.
_USUAL_DENSITY = 4500.0
_USUAL_WAVE_SPEED = 5000.0
_MOST_LISTED = 100  # materials, and sets
# The bounds, over the deck's value.
_OF_MATERIALS: dict[Property, tuple[float, float]] = {
    **dict.fromkeys(MODULI, (0.7, 1.3)),
    "density": (0.8, 1.2),
}
_OF_SETS: dict[Property, tuple[float, float]] = {
    "thickness": (0.8, 1.2),
    "stiffness": (0.1, 10.0),
    "mass": (0.5, 1.5),
}
_LOG_SCALE_FROM = 10  # the ratio of the bounds


class Possible(NamedTuple):
    """A property that could be a parameter."""

    entry: dict[str, str]  # under `properties`
    name: str
    parameter: dict[str, Any]
    is_chosen: bool = False  # whether the study starts with it


def likeliest_units(deck: Deck) -> str:
    """Those in which its materials come nearest to ordinary ones."""
    numbers, _ = deck.mesh.centres()
    moduli = np.fmax(deck.values("E", numbers), deck.values("E1", numbers))
    densities = deck.values("density", numbers)
    has_both = (moduli > 0) & (densities > 0)
    if not has_both.any():
        return "SI"

    def strangeness(name: str) -> float:
        units = unit_system(name)
        density = np.median(densities[has_both]) * unit_of("density", units)
        speed = np.sqrt(np.median(moduli[has_both]) * unit_of("E", units) / density)
        return abs(np.log(density / _USUAL_DENSITY)) + 2 * abs(np.log(speed / _USUAL_WAVE_SPEED))

    return min(_USUAL_UNITS, key=strangeness)


def possible_parameters(deck: Deck, units: str) -> Iterator[Possible]:
    """By material, then by set. The study starts with each material's main modulus."""
    for key, groups, properties in (
        ("material", deck.materials, _OF_MATERIALS),
        ("elements", deck.sets, _OF_SETS),
    ):
        for group, elements in [named for named in groups.items() if len(named[1])][:_MOST_LISTED]:
            label = f"{key} {group}" if group.isdigit() else group
            for property, bounds in properties.items():
                values = deck.values(property, elements)
                values = values * unit_for(deck, property, elements, unit_system(units))
                if values[0] > 0 and np.all(values == values[0]):
                    name = parameter_name(label, property)
                    parameter = _parameter(values[0], bounds)
                    yield Possible({key: group, property: name}, name, parameter, property in ("E", "E1"))
            if key == "elements":
                name = parameter_name(label, "factor")
                yield Possible({key: group, "stiffness_factor": name}, name, FACTOR)


def _parameter(value: float, bounds: tuple[float, float]) -> dict[str, Any]:
    parameter = {
        "initial": float(f"{value:.10g}"),
        "bounds": [float(f"{value * each:.3g}") for each in bounds],
    }
    return parameter | {"scale": "log"} if bounds[1] / bounds[0] > _LOG_SCALE_FROM else parameter
