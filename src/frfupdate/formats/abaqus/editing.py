"""The lines that change when properties do."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.abaqus.fields import (
    number_lines,
    required,
    with_field,
    with_parameter,
    written,
)
from frfupdate.formats.abaqus.keywords import Keyword
from frfupdate.formats.abaqus.materials import Definition
from frfupdate.formats.abaqus.model import Model
from frfupdate.formats.abaqus.sections import MATERIAL_PARAMETERS, PLY_MATERIAL, ply_material
from frfupdate.formats.common.deck import Change
from frfupdate.formats.common.deck_properties import (
    Material,
    Part,
    Section,
    Settings,
    material_variants,
)
from frfupdate.formats.common.deck_sources import Edits, Place, Sources

# CalculiX allows 80 characters, of which a number at the end takes a few.
_STEM_LENGTH = 70


def unused_name(stem: str, used: set[str]) -> str:
    """A name for a new set or material, which is added to those that are `used`."""
    stem = stem.encode("ascii", "ignore").decode()[:_STEM_LENGTH]
    number = 1
    while f"{stem}_{number}" in used:
        number += 1
    used.add(f"{stem}_{number}")
    return f"{stem}_{number}"


def edits_for(changes: Sequence[Change], model: Model, sources: Sources, names: Collection[str]) -> Edits:
    """Values change in place. For a part alone, its section and material are copied under new names."""
    parts = model.properties.parts(changes)
    editor = _Editor(model, sources, set(names))
    for material, variants in material_variants(parts).items():
        editor.write_material(material, variants)
    for section, of_section in parts.items():
        editor.write_section(section, of_section)
    sources.check_included_once(editor.edits)
    return editor.edits


def _set_parameter(lines: dict[Place, str], keyword: Keyword, parameter: str, value: str) -> None:
    for place in keyword.head:
        lines[place] = with_parameter(lines[place], parameter, value)


class _Editor:
    def __init__(self, model: Model, sources: Sources, used_names: set[str]) -> None:
        self.edits: Edits = {}
        self._offsets = np.array(sorted(scope.offset for scope in model.scopes))
        self._has_copies = any(each.name == "ELCOPY" for scope in model.scopes for each in scope.keywords)
        self._sources = sources
        self._used_names = used_names
        self._copies: dict[tuple[Material, Settings], str] = {}

    def write_material(self, material: Material[Definition], variants: Sequence[Settings]) -> None:
        added = []
        for settings in variants[1:]:
            name = unused_name(material.name, self._used_names)
            self._copies[material, settings] = name
            lines = self._lines(material.source, settings)
            _set_parameter(lines, material.source.keywords[0], "NAME", name)
            added += ["** frfupdate: a copy of the next material, for some of its elements", *lines.values()]
        self._replace(self._lines(material.source, variants[0]), added)

    def write_section(self, section: Section[Definition], parts: Sequence[Part]) -> None:
        versions = [self._section_lines(section, part) for part in parts]
        added = []
        if len(parts) > 1:
            keyword = section.source.keywords[0]
            added.append(f"** frfupdate: this section is split into {len(parts)} parts")
            for numbers, lines in zip(self._own_numbers(section, parts), versions, strict=True):
                name = unused_name(required(keyword, "ELSET"), self._used_names)
                added += [f"*ELSET, ELSET={name}", *number_lines(numbers.tolist())]
                _set_parameter(lines, keyword, "ELSET", name)
            added += [text for lines in versions[1:] for text in lines.values()]
        self._replace(versions[0], added)

    def _own_numbers(self, section: Section, parts: Sequence[Part]) -> list[np.ndarray]:
        """Of each part's elements, within their instances."""
        if self._has_copies:
            raise InputError(
                f"{section.place}: the elements of *ELCOPY are not known here, so this section cannot be "
                "split; choose all of it"
            )
        offsets = (
            self._offsets[np.searchsorted(self._offsets, part.elements, "right") - 1] for part in parts
        )
        numbers = [np.unique(part.elements - own) for part, own in zip(parts, offsets, strict=True)]
        if len(np.unique(np.concatenate(numbers))) < sum(map(len, numbers)):
            raise InputError(
                f"{section.place}: several instances share this section, so it cannot change in only some; "
                "name the set without its instance, or give that instance a part of its own"
            )
        return numbers

    def _section_lines(self, section: Section[Definition], part: Part) -> dict[Place, str]:
        lines = self._lines(section.source, part.of_section)
        keyword = section.source.keywords[0]
        for material in section.materials:
            name = self._copies.get((material, part.of_materials))
            if name is None:
                continue
            for parameter in MATERIAL_PARAMETERS:
                _set_parameter(lines, keyword, parameter, name)
            for ply in keyword.data if "COMPOSITE" in keyword.parameters else ():
                if ply_material(ply) == material.name:
                    lines[ply.path, ply.line] = with_field(lines[ply.path, ply.line], PLY_MATERIAL, name)
        return lines

    def _lines(self, definition: Definition, settings: Settings) -> dict[Place, str]:
        """All its lines, with the new values."""
        places = [place for keyword in definition.keywords for place in keyword.places]
        lines = {place: self._sources.line(*place) for place in places}
        for field, value in definition.changed(settings).items():
            place = (field.line.path, field.line.line)
            lines[place] = with_field(lines[place], field.column, written(value))
        return lines

    def _replace(self, lines: Mapping[Place, str], before: list[str]) -> None:
        for place, text in lines.items():
            if before or text != self._sources.line(*place):
                self.edits[place] = [*before, text]
            before = []
