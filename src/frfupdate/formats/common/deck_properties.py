"""Which section and material give each element its values, and how changes divide them into parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Change, Property

FACTORS: tuple[Property, ...] = ("stiffness_factor", "mass_factor")
# New values and factors, in the order of their names. Empty for no change.
Settings = tuple[tuple[Property, float], ...]
Source = TypeVar("Source")


@dataclass(eq=False)
class Material(Generic[Source]):
    """A material with the values that can be changed. `source` is what the deck writes for it."""

    name: str
    source: Source
    values: dict[Property, float]
    unscalable: set[Property] = field(default_factory=set)  # as for a section


@dataclass(eq=False)
class Section(Generic[Source]):
    """What gives some elements their size, and names their materials. A laminate may have several."""

    place: str
    source: Source
    values: dict[Property, float] = field(default_factory=dict)
    materials: tuple[Material, ...] = ()
    elements: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    width: float = 0.0  # a shell's thickness, or the largest width of a beam
    offset: float = 0.0  # of a shell's middle surface
    card_name: str = ""
    unscalable: set[Property] = field(default_factory=set)  # the factors that would miss some of its values

    def value(self, property: Property) -> float:
        """NaN if the section has no such property, or several of it."""
        if property in self.unscalable.union(*(each.unscalable for each in self.materials)):
            return np.nan
        if property in FACTORS:
            return 1.0
        if property in self.values or len(self.materials) != 1:
            return self.values.get(property, np.nan)
        return self.materials[0].values.get(property, np.nan)


class Part(NamedTuple):
    """Those elements of a section that are changed alike."""

    elements: np.ndarray
    of_section: Settings
    of_materials: Settings  # the factors are in both, since either may hold some stiffness or mass


class Properties:
    """The sections of a deck. No element is in two."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = [section for section in sections if len(section.elements)]
        numbers = np.concatenate([np.empty(0, np.int64), *(section.elements for section in self.sections)])
        counts = [len(section.elements) for section in self.sections]
        order = np.argsort(numbers)
        self._numbers = numbers[order]
        self._section_of = np.repeat(np.arange(len(counts)), counts)[order]

    def materials(self) -> dict[str, np.ndarray]:
        """The elements of each material that is used."""
        pieces: dict[str, list[np.ndarray]] = {}
        for section in self.sections:
            for material in section.materials:
                pieces.setdefault(material.name, []).append(section.elements)
        return {name: np.sort(np.concatenate(arrays)) for name, arrays in pieces.items()}

    def values(self, property: Property, elements: np.ndarray) -> np.ndarray:
        """Each element's value, or NaN."""
        values = [section.value(property) for section in self.sections]
        return self.spread(values, elements, 1.0 if property in FACTORS else np.nan)

    def section_of(self, element: int) -> str:
        """Its card and its place, for a message."""
        found = [f"{each.card_name} at {each.place}" for each in self.sections if element in each.elements]
        return found[0] if found else "no section"

    def spread(self, by_section: Sequence[float], elements: np.ndarray, otherwise: float) -> np.ndarray:
        """For each element, the value of its section."""
        is_known = np.isin(elements, self._numbers)
        values = np.full(len(elements), otherwise)
        rows = np.searchsorted(self._numbers, np.asarray(elements)[is_known])
        values[is_known] = np.array(by_section, float)[self._section_of[rows]]
        return values

    def parts(self, changes: Sequence[Change]) -> dict[Section, list[Part]]:
        """The parts of every section. The least changed comes first, and of those the largest."""
        columns = self._columns(changes)
        groups = self._section_of
        for column in columns.values():
            kinds = np.unique(column, return_inverse=True)[1]
            groups = np.unique(groups * len(column) + kinds, return_inverse=True)[1]
        order = np.argsort(groups, kind="stable")
        parts: dict[Section, list[Part]] = {section: [] for section in self.sections}
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else ():
            section = self.sections[self._section_of[rows[0]]]
            new = {name: float(column[rows[0]]) for name, column in sorted(columns.items())}
            parts[section].append(_part(section, self._numbers[rows], new))
        for of_section in parts.values():
            of_section.sort(key=lambda part: (len(part.of_section + part.of_materials), -len(part.elements)))
        return parts

    def _columns(self, changes: Sequence[Change]) -> dict[Property, np.ndarray]:
        """Every element's final value of each property that is changed."""
        columns: dict[Property, np.ndarray] = {}
        for change in changes:
            self._check(change)
            if change.property not in columns:
                columns[change.property] = self.values(change.property, self._numbers)
            chosen = np.isin(self._numbers, change.elements)
            if change.property in FACTORS:
                columns[change.property][chosen] *= change.value
            else:
                columns[change.property][chosen] = change.value
        return columns

    def _check(self, change: Change) -> None:
        lacking = np.isnan(self.values(change.property, change.elements))
        if not lacking.any():
            return
        element = int(np.asarray(change.elements)[lacking.argmax()])
        raise InputError(
            f"element {element}, with {self.section_of(element)}, has no single {change.property} to change; "
            "choose other elements, or use stiffness_factor or mass_factor"
        )


def _part(section: Section, elements: np.ndarray, new: Mapping[Property, float]) -> Part:
    of_section = []
    of_materials = []
    for name, value in new.items():
        if np.isnan(value) or value == section.value(name):
            continue
        if name in FACTORS or name in section.values:
            of_section.append((name, value))
        if name not in section.values:
            of_materials.append((name, value))
    return Part(elements, tuple(of_section), tuple(of_materials))


def material_variants(parts: Mapping[Section, list[Part]]) -> dict[Material, list[Settings]]:
    """The versions that are needed of each material.

    The first keeps its name. It is the one with the fewest changes, which are those of the whole material.
    """
    variants: dict[Material, dict[Settings, None]] = {}
    for section, of_section in parts.items():
        for material in section.materials:
            variants.setdefault(material, {}).update({part.of_materials: None for part in of_section})
    return {material: sorted(needed, key=len) for material, needed in variants.items()}
