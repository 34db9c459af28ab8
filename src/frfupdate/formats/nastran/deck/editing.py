"""The cards that change when properties do."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from frfupdate.errors import InputError
from frfupdate.formats.common.deck import Change
from frfupdate.formats.common.deck_properties import Material, Settings, material_variants
from frfupdate.formats.common.deck_sources import Edits, Place, Sources
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import NewFields, number, with_field
from frfupdate.formats.nastran.deck.model import Model, is_property
from frfupdate.formats.nastran.deck.sections import SEVERAL

_PROPERTY_FIELD = 1  # of an element


class Rewrite(NamedTuple):
    """The first version takes the card's place, and the others are copies."""

    card: Card
    versions: list[NewFields]


def start_of(card: Card) -> Place:
    """Its first line."""
    return card.path, card.lines[0]


def rewrites(changes: Sequence[Change], model: Model, cards: Sequence[Card]) -> dict[Place, Rewrite]:
    """Values change in place. For a part alone, its property and material are copied under new numbers."""
    parts = model.properties.parts(changes)
    unused = _unused_numbers(model, cards)
    found = []
    copies: dict[tuple[Material, Settings], int] = {}
    for material, variants in material_variants(parts).items():
        versions = [material.source.changed(settings) for settings in variants]
        for settings, version in zip(variants[1:], versions[1:], strict=True):
            version[0] = next(unused)
            copies[material, settings] = version[0]
        found.append(Rewrite(material.source.card, versions))

    for section, of_section in parts.items():
        card = section.source.card
        materials = {int(material.name): material for material in section.materials}
        versions = [section.source.changed(part.of_section) for part in of_section]
        for part, version in zip(of_section, versions, strict=True):
            for field in section.source.material_fields:
                if copy := copies.get((materials[number(card, field)], part.of_materials)):
                    version[field] = copy
        for part, version in zip(of_section[1:], versions[1:], strict=True):
            version[0] = next(unused)
            moved: list[NewFields] = [{_PROPERTY_FIELD: version[0]}]
            found += [Rewrite(model.elements[element], moved) for element in part.elements.tolist()]
        found.append(Rewrite(card, versions))
    return {start_of(each.card): each for each in found if any(each.versions)}


def _unused_numbers(model: Model, cards: Sequence[Card]) -> Iterator[int]:
    """Of properties and materials, known or not.

    An element without a property's number has its own for it.
    """
    numbered = (card for card in cards if is_property(card) or card.name.startswith("MAT"))
    used = {text.lstrip("0") for card in numbered for text in card.fields[:: SEVERAL.get(card.name, 999)]}
    used |= {str(element) for element, card in model.elements.items() if not card.text(_PROPERTY_FIELD)}
    yield from (each for each in itertools.count(1) if str(each) not in used)


def edits_for(found: Sequence[Rewrite], sources: Sources) -> Edits:
    """The user's lines with those fields changed. Copies stand before their card."""
    edits: Edits = {}
    for card, (own, *copies) in found:
        if card.is_replicated:
            raise InputError(
                f"{card.place()}: this {card.name} takes part in a replication with = or *, so it cannot be "
                "changed alone; write it and the card after it out in full"
            )
        added = []
        for copy in copies:
            added.append(f"$ frfupdate: a copy of {card.name} {card.text(0)}, for some of its elements")
            added += _lines(card, copy, sources).values()
        for line, text in _lines(card, own, sources).items():
            edits[card.path, line] = [*added, text]
            added = []
    sources.check_included_once(edits)
    return edits


def _lines(card: Card, new: NewFields, sources: Sources) -> dict[int, str]:
    lines = {line: sources.line(card.path, line) for line in card.lines}
    for field, value in new.items():
        if field >= len(card.lines):
            raise card.error(field, "a line with the value that is to change")
        line = card.lines[field]
        lines[line] = with_field(lines[line], field - card.lines.index(line), value)
    return lines
