"""The properties of a deck that could be parameters."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from frfupdate.core.units import unit_system
from frfupdate.diagnostics.candidates.lines import FACTOR, parameter_name
from frfupdate.formats.common.deck import Deck, Property
from frfupdate.solvers.deck.parametrized import MODULI, unit_for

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
            if key == "elements" and not np.isnan(deck.values("stiffness_factor", elements)).any():
                name = parameter_name(label, "factor")
                yield Possible({key: group, "stiffness_factor": name}, name, FACTOR)


def modulus_parameter(value: float) -> dict[str, Any]:
    """For a modulus of that value."""
    return _parameter(value, _OF_MATERIALS["E"])


def _parameter(value: float, bounds: tuple[float, float]) -> dict[str, Any]:
    parameter = {
        "initial": float(f"{value:.10g}"),
        "bounds": [float(f"{value * each:.3g}") for each in bounds],
    }
    return parameter | {"scale": "log"} if bounds[1] / bounds[0] > _LOG_SCALE_FROM else parameter
