"""Each parameter's unit, from the keys of the model that name it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from frfupdate.solvers.deck.parametrized import MODULI
from frfupdate.solvers.deck.properties import parametrize
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.study.model import ModelSection


class Quantity(NamedTuple):
    """What a parameter stands for."""

    unit: str = ""  # in SI
    is_any_size: bool = False  # whether the model is valid for every value above zero


_BY_KEY = {
    **dict.fromkeys((*MODULI, "G"), Quantity("Pa", True)),
    **dict.fromkeys(("width", "height"), Quantity("m", True)),
    **dict.fromkeys(("diameter", "thickness", "nodes"), Quantity("m")),  # a wall must fit in its tube
    **dict.fromkeys(("area", "shear_area_y", "shear_area_z"), Quantity("m²", True)),
    **dict.fromkeys(("Iy", "Iz", "J"), Quantity("m⁴", True)),
    **dict.fromkeys(("stiffness_factor", "mass_factor", "factor"), Quantity("", True)),
    **dict.fromkeys(("poisson", "at", "modal", "structural"), Quantity()),
    "density": Quantity("kg/m³", True),
    "mass": Quantity("kg", True),
    "inertia": Quantity("kg m²", True),
    "alpha": Quantity("1/s", True),
    "beta": Quantity("s", True),
}
# On translations, and on rotations.
_CONNECTORS = {"stiffness": ("N/m", "N m/rad"), "damping": ("N s/m", "N m s/rad")}


def parameter_quantities(model: ModelSection, folder: Path) -> dict[str, Quantity]:
    """Of the names that the model uses in one sense. A command's templates say nothing of theirs."""
    senses: dict[str, set[Quantity]] = {}
    named = [*_named(model.model_dump(), "", {}), *(_springs(model, folder) if model.kind == "deck" else ())]
    for name, quantity in named:
        senses.setdefault(name, set()).add(quantity)
    return {
        name: Quantity(min(own).unit, all(each.is_any_size for each in own))
        for name, own in senses.items()
        if len({each.unit for each in own}) == 1
    }


def _named(value: Any, key: str, entry: dict[str, Any]) -> Iterator[tuple[str, Quantity]]:
    """The names at or below that key of that entry."""
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _named(each, inner if isinstance(inner, str) else key, value)  # or a node's number
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _named(each, key, entry)
    elif isinstance(value, str) and key in _BY_KEY:
        yield value, _BY_KEY[key]
    elif isinstance(value, str) and key in _CONNECTORS:
        for direction in entry.get("direction", ()):
            yield value, Quantity(_CONNECTORS[key][direction.startswith("R")], True)


def _springs(model: DeckModel, folder: Path) -> Iterator[tuple[str, Quantity]]:
    """Only the deck says which of its springs act on rotations."""
    if any(isinstance(entry.stiffness, str) for entry in model.properties):
        parametrized = parametrize(model, folder, {})
        for each in parametrized.varying:
            if each.property == "stiffness":
                is_turning = bool(np.isin(each.elements, parametrized.deck.rotational_springs).any())
                yield str(each.value), Quantity(_CONNECTORS["stiffness"][is_turning], True)
