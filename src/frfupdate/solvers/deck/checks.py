"""Whether a deck's numbers make sense in the units that the study gives it, and beside the study's own."""

from collections.abc import Iterator, Mapping

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.units import unit_system
from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Deck, Property
from frfupdate.formats.common.text import some
from frfupdate.solvers.deck.parametrized import MODULI, ParametrizedDeck, unit_of
from frfupdate.solvers.deck.section import DeckModel

WRONG_UNITS = Code("wrong_units", Severity.CAUTION)
LEFT_OUT = Code("elements_left_out", Severity.NOTE)
MASSLESS = Code("massless_elements", Severity.CAUTION)

_USUAL_UNITS = ("SI", "mm-tonne-s", "mm-kg-ms", "mm-kg-s", "mm-g-ms", "in-lbf-s")
# Between those of steel and aluminium, in SI.
_USUAL_DENSITY = 4500.0
_USUAL_WAVE_SPEED = 5000.0
_INCH_GRAVITY = 386.09  # in/s²
_MOST_FOR_SIZE = 3.0  # a twentieth: the test may cover a small part, or have a wrong unit itself
_REAL_DENSITIES = (10.0, 1e5)  # from the lightest foams to beyond the heaviest metals
# A value so many times the deck's own, or so small a share of it, is in another unit.
_OTHER_UNIT = 300.0
_WITH_UNITS: tuple[Property, ...] = (*MODULI, "density", "thickness")


def materials_of(deck: Deck) -> np.ndarray:
    """The modulus and the density of each element, in rows."""
    moduli = np.fmax(deck.values("E", deck.elements), deck.values("E1", deck.elements))
    return np.column_stack([moduli, deck.values("density", deck.elements)])


def likeliest_units(materials: np.ndarray, length: float | None = None) -> str:
    """Those in which rows of a modulus and a density come nearest to ordinary materials.

    `length` is the unit of length, in m, at which the model would be as large as the test's geometry.
    """
    materials = materials[(materials > 0).all(axis=1)]

    def strangeness(name: str) -> float:
        units = unit_system(name)
        of_size = min(abs(np.log(length / units.length)), _MOST_FOR_SIZE) if length else 0.0
        if not len(materials):
            return of_size
        modulus, density = np.median(materials, axis=0) * [unit_of("E", units), unit_of("density", units)]
        # Decks in inches often give weights, which PARAM,WTMASS or nothing at all turns into masses.
        densities = density / np.array([1.0, _INCH_GRAVITY] if name == "in-lbf-s" else [1.0])
        speeds = np.sqrt(modulus / densities)
        return of_size + min(
            abs(np.log(densities / _USUAL_DENSITY)) + 2 * abs(np.log(speeds / _USUAL_WAVE_SPEED))
        )

    return min(_USUAL_UNITS, key=strangeness)


def check_units(model: ParametrizedDeck, initial: Mapping[str, float]) -> None:
    """Refuse values that cannot be meant, since the deck's own are of another order."""
    for assignment, change in zip(model.assignments, model.changes(initial), strict=True):
        if change.property not in _WITH_UNITS:
            continue
        own = float(np.median(model.deck.values(change.property, change.elements)))
        if own > 0 and not 1 / _OTHER_UNIT < change.value / own < _OTHER_UNIT:
            likeliest = likeliest_units(materials_of(model.deck))
            remedy = f"state the deck's units in model.units, which seem to be {likeliest}"
            if np.allclose(unit_system(likeliest), model.units):
                remedy = "write it in SI units, whatever the deck's are"
            name = f" ({assignment.value})" if isinstance(assignment.value, str) else ""
            raise InputError(
                f"model.properties: {change.property} is set to {change.value * assignment.unit:g}{name}, "
                f"but the deck's own is {own * assignment.unit:g} in SI units; {remedy}"
            )


def left_out_of(deck: Deck) -> str:
    """The elements that its mesh lacks, counted by their types."""
    return some([f"{count:,} {kind:.40}" for kind, count in deck.left_out.most_common()])


def deck_findings(deck: Deck, model: DeckModel) -> Iterator[Finding]:
    """On the elements that could not be read, and on its densities."""
    if deck.left_out:
        kinds = left_out_of(deck)
        message = (
            f"The solver has them all, but these are left out of the pictures and the alignment: {kinds}."
        )
        yield Finding(LEFT_OUT, model.file, message)
    blocks = [block.numbers for block in deck.mesh.blocks if block.family not in ("spring", "mass")]
    numbers = np.concatenate([np.empty(0, int), *blocks])
    densities = deck.values("density", numbers)
    massless = numbers[densities == 0]
    if len(massless) and not any(entry.density for entry in model.properties):
        message = (
            f"{len(massless)} of its {len(numbers)} elements have no density, such as element {massless[0]}. "
            "Give their material one, unless other masses stand for theirs."
        )
        yield Finding(MASSLESS, model.file, message)
    if (densities > 0).any():
        density = np.median(densities[densities > 0]) * unit_of("density", unit_system(model.units))
        if not _REAL_DENSITIES[0] < density < _REAL_DENSITIES[1]:
            likeliest = likeliest_units(materials_of(deck))
            cause = f"Its units seem to be {likeliest}."
            if np.allclose(unit_system(likeliest), unit_system(model.units)):
                cause = "It may give weights in place of masses."
            message = f"Read as {model.units}, the deck has a density of {density:.3g} kg/m³. {cause}"
            yield Finding(WRONG_UNITS, "model.units", message)
