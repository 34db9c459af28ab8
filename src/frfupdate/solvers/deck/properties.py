"""From the `model` section of a deck to the deck, with each of its `properties` on its elements."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from frfupdate.core.study_fields import suggestion
from frfupdate.core.units import unit_system
from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Deck, Property
from frfupdate.formats.common.deck_properties import FACTORS
from frfupdate.formats.deck_files import read_deck
from frfupdate.models.expression import Binding
from frfupdate.solvers.deck.parametrized import Assignment, ParametrizedDeck, unit_for
from frfupdate.solvers.deck.section import DeckModel, PropertySection


def parametrize(model: DeckModel, folder: Path, binding: Binding) -> ParametrizedDeck:
    """Read the deck. The study's file names are relative to `folder`."""
    deck = read_deck(folder / model.file, model.solver_name)
    units = unit_system(model.units)
    assignments: list[Assignment] = []
    for number, entry in enumerate(model.properties, 1):
        place = f"model.properties[{number}]"
        elements = _chosen(deck, entry, units.length, place)
        for name, value in entry.stated.items():
            _check_settable(deck, name, elements, assignments, place)
            bound = binding.get(value, value) if isinstance(value, str) else value
            unit = unit_for(deck, name, elements, units)
            if np.isnan(unit):
                raise InputError(f"{place}: only some of these springs act on rotations; set each kind apart")
            assignments.append(Assignment(name, elements, bound, unit))
    return ParametrizedDeck(deck, units, tuple(assignments))


def _chosen(deck: Deck, entry: PropertySection, length: float, place: str) -> np.ndarray:
    numbers = deck.elements
    chosen = np.ones(len(numbers), bool)
    for names, known, what in (
        (entry.material, deck.materials, "material"),
        (entry.elements, deck.sets, "set"),
    ):
        if names:
            chosen &= np.isin(numbers, np.concatenate([_named(name, known, what, place) for name in names]))
    if entry.box:
        low, high = np.sort(entry.box, axis=0)
        drawn, centres = deck.mesh.centres()
        chosen &= np.isin(
            numbers, drawn[((centres * length >= low) & (centres * length <= high)).all(axis=1)]
        )
    if not chosen.any():
        hint = "; a `box` is in m, and must hold the elements' centres" if entry.box else ""
        raise InputError(f"{place}: no element of the deck meets all of its keys{hint}")
    return numbers[chosen]


def _named(name: str, known: Mapping[str, np.ndarray], what: str, place: str) -> np.ndarray:
    """A set's name without an instance means that set in every instance."""
    wanted = "".join(name.split()).upper()
    matching = [wanted] if wanted in known else [each for each in known if each.endswith(f".{wanted}")]
    if not matching:
        hint = suggestion(name, [each.lower() for each in known]).replace("choose from", "it has")
        raise InputError(f"{place}: the deck has no {what} {name}; {hint}")
    return np.concatenate([known[each] for each in matching])


def _check_settable(
    deck: Deck, name: Property, elements: np.ndarray, earlier: list[Assignment], place: str
) -> None:
    lacking = elements[np.isnan(deck.values(name, elements))]
    if len(lacking):
        otherwise = "" if name in FACTORS else ", or a stiffness_factor or mass_factor"
        raise InputError(
            f"{place}: element {lacking[0]} has no `{name}` to set. It has {deck.section_of(lacking[0])}, "
            f"and {len(lacking)} of the {len(elements)} chosen are like it; choose other elements{otherwise}"
        )
    for other in earlier:
        if other.property != name or name in FACTORS:
            continue
        if len(shared := np.intersect1d(other.elements, elements)):
            raise InputError(
                f"{place}: an earlier entry sets the `{name}` of element {shared[0]} too; set it once, or "
                "multiply it by a stiffness_factor or mass_factor"
            )
