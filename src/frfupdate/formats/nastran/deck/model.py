"""The mesh, the sets and the properties that a deck's cards define."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import ROTATIONS, TRANSLATIONS
from frfupdate.core.mesh import Mesh
from frfupdate.formats.common.deck_blocks import Listed, Unread, element_blocks
from frfupdate.formats.common.deck_properties import Material, Properties, Section
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.elements import ELEMENTS, NO_ELEMENTS, shapes_of
from frfupdate.formats.nastran.deck.fields import number, number_table, real_table
from frfupdate.formats.nastran.deck.grids import Grids
from frfupdate.formats.nastran.deck.sections import SEVERAL, read_section

# Other cards that start with a P and a number.
_NO_PROPERTIES = (
    "PAERO",
    "PLOAD",
    "PLOTEL",
    "POINT",
    "PRESAX",
    "PANEL",
    "PBUSHT",
    "PELAST",
    "PDAMP",
    "PVISC",
)
_DEFAULTS = {"CBAR": "BAROR", "CBEAM": "BEAMOR"}  # for a blank property
_SHELL_OFFSETS = {"CQUAD4": 7, "CQUADR": 7, "CTRIA3": 6, "CTRIAR": 6, "CQUAD8": 15, "CTRIA6": 9}


class Model(NamedTuple):
    """All that is read of the bulk data."""

    mesh: Mesh
    grids: Grids
    elements: dict[int, Card]
    sets: dict[str, np.ndarray]
    properties: Properties
    unread: Unread


def is_property(card: Card) -> bool:
    """Whether elements may name the card."""
    return card.name[0] == "P" and card.text(0).isdecimal() and not card.name.startswith(_NO_PROPERTIES)


def has_middle_grids(card: Card) -> bool:
    """Whether an element is quadratic."""
    return card.name in ELEMENTS and any(map(card.text, ELEMENTS[card.name].middles))


def read_model(
    path: Path,
    cards: Sequence[Card],
    grids: Grids,
    materials: Mapping[int, Material],
    control_sets: Mapping[int, list[range]],
) -> Model:
    """Of the deck whose main file is `path`."""
    by_name: dict[str, list[Card]] = {}
    for card in cards:
        by_name.setdefault(card.name, []).append(card)
    unread = Unread()
    elements: dict[int, Card] = {}
    listed = []
    for name, of_name in by_name.items():
        if name in ELEMENTS:
            of_name[:], numbers = _numbered_once(of_name, elements, unread)
            element = ELEMENTS[name]
            for shape, rows, nodes in shapes_of(element, number_table(of_name, element.fields)):
                listed.append(Listed(name, shape, element.family, numbers[rows], nodes))
        elif name[0] == "C" and not name.startswith(NO_ELEMENTS) and of_name[0].text(0).isdecimal():
            unread.elements[name] = len(of_name)
    properties = Properties(_sections(by_name, materials, unread))
    blocks = element_blocks(path, grids.numbers, listed, properties, unread)
    for name in by_name.keys() & _SHELL_OFFSETS:
        numbers, offsets = _own_offsets(by_name[name], _SHELL_OFFSETS[name])
        for block in blocks:
            _, rows, own = np.intersect1d(block.numbers, numbers, return_indices=True)
            block.offset[rows] += offsets[own]
    mesh = Mesh(grids.numbers, grids.places, blocks, (*TRANSLATIONS, *ROTATIONS))
    sets = _sets(properties, control_sets, np.sort(list(elements)))
    return Model(mesh, grids, elements, sets, properties, unread)


def _numbered_once(
    cards: list[Card], elements: dict[int, Card], unread: Unread
) -> tuple[list[Card], np.ndarray]:
    """The cards whose numbers are new, which are added to `elements`. Some Nastrans let a mass repeat one."""
    numbers = number_table(cards, [0])[:, 0]
    is_new = [
        elements.setdefault(each, card) is card for each, card in zip(numbers.tolist(), cards, strict=True)
    ]
    if not all(is_new):
        card = cards[is_new.index(False)]
        unread.elements[card.name] += is_new.count(False)
        unread.faults.append(f"{card.place()}: defines element {card.text(0)} again; renumber or remove one")
    return [card for card, is_kept in zip(cards, is_new, strict=True) if is_kept], numbers[is_new]


def _own_offsets(cards: Sequence[Card], field: int) -> tuple[np.ndarray, np.ndarray]:
    """The shells that state a number for ZOFFS, and those numbers."""
    stated = [card for card in cards if card.text(field) and not card.text(field).isalpha()]
    return np.array([number(card, 0) for card in stated], np.int64), real_table(stated, [field])[:, 0]


def _sections(
    by_name: Mapping[str, list[Card]], materials: Mapping[int, Material], unread: Unread
) -> list[Section]:
    property_cards: dict[int, Card] = {}
    for card in (
        card for name, cards in by_name.items() if name[0] == "P" for card in cards if is_property(card)
    ):
        starts = range(0, len(card.fields), SEVERAL[card.name]) if card.name in SEVERAL else [0]
        for each in (number(card, start) for start in starts if card.text(start)):
            if property_cards.setdefault(each, card).fields != card.fields:
                unread.faults.append(f"{card.place()}: defines property {each} again; renumber or remove one")
    members: dict[int, list[np.ndarray]] = {}
    owners = []
    for name in filter(by_name.get, ELEMENTS):
        cards, allowed = by_name[name], ELEMENTS[name].properties
        if not allowed:
            owners += [(card, [np.array([number(card, 0)])]) for card in cards]
            continue
        defaults = by_name.get(_DEFAULTS.get(name, ""))
        numbers, named = number_table(cards, [0, 1], number(defaults[0], 1, 0) if defaults else 0).T
        named = np.where(named > 0, named, numbers)
        order = np.argsort(named, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(named[order])) + 1):
            property = int(named[rows[0]])
            if property not in property_cards or property_cards[property].name not in allowed:
                unread.faults.append(
                    f"{cards[rows[0]].place()}: there is no {' or '.join(allowed[:2])} {property}; add it"
                )
            if property in property_cards:
                members.setdefault(property, []).append(numbers[rows])
    sections = []
    for card, pieces in [*((property_cards[each], members[each]) for each in sorted(members)), *owners]:
        sections.append(read_section(card, materials, unread))
        sections[-1].elements = np.sort(np.concatenate(pieces))
    return sections


def _sets(
    properties: Properties, control_sets: Mapping[int, list[range]], elements: np.ndarray
) -> dict[str, np.ndarray]:
    """Each property's elements, those without a property by their cards' name, and SET1 and so on."""
    pieces: dict[str, list[np.ndarray]] = {}
    for section in properties.sections:
        card = section.source.card
        name = card.name if card.name in ELEMENTS else str(number(card, 0))
        pieces.setdefault(name, []).append(section.elements)
    for set_number, ranges in control_sets.items():
        bounds = [np.searchsorted(elements, [each.start, each.stop]) for each in ranges]
        pieces[f"SET{set_number}"] = [elements[start:stop] for start, stop in bounds]
    sets = {name: np.unique(np.concatenate(arrays)) for name, arrays in pieces.items()}
    return {name: members for name, members in sets.items() if len(members)}
