"""Which cards a job keeps, and which of them the table of accepted input does not cover."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from frfupdate.formats.common.deck_obstacles import Obstacle
from frfupdate.formats.common.text import shown
from frfupdate.formats.mystran import accepted
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.control import Control
from frfupdate.formats.nastran.deck.sections import BAR_SHAPES

_WITHOUT_EFFECT = tuple(" ".join(accepted.CARDS_WITHOUT_EFFECT.values()).split())
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(([ED][+-]?|[+-])\d+)?")
_UNPROVEN = "MYSTRAN is not known to read it as Nastran does; "
# Whoever the deck was written for, our reading or our changes of it would go wrong with these.
_NEVER_FIELDS = re.compile(r"(CQUAD4|CTRIA3) T\d|PBUSH LINE|GRID SEID|PSOLID FCTN")
_COMMANDS = {
    name[:4] for name in (*accepted.COMMANDS, *accepted.COMMANDS_WITHOUT_EFFECT.split(), "SOL", "ID")
}
# These change the modes, and our jobs leave them out, whoever the deck was written for.
_PASSED_OVER = ("A2GG", "BCON", "BCSE", "BGSE", "K2GG", "K2PP", "M2GG", "M2PP", "MFLU", "NSM", "STAT")
_OWN_SOLUTION = (
    "ALTER",
    "COMPILE",
    "INCLUDE",
    "MALTER",
    "RESTART",
)  # an INCLUDE is left only if its file is missing


class Field(NamedTuple):
    """One entry of a card's layout."""

    name: str
    is_accepted: bool
    has_effect: bool
    choices: tuple[str, ...]


@cache
def field_of(card_name: str, position: int) -> Field:
    """What the table says of that field."""
    fixed, repeated = (each.split() for each in accepted.CARDS[card_name])
    rest = repeated or ["-"]
    entry = fixed[position] if position < len(fixed) else rest[(position - len(fixed)) % len(rest)]
    name, _, choices = entry.strip("!()").partition("=")
    return Field(name, entry[0] not in "!-", entry[0] != "(", tuple(choices.split("|")) if choices else ())


def kept_cards(cards: Sequence[Card]) -> list[Card]:
    """Those that may bear on the modes, and all parameters."""
    return [card for card in cards if not _is_without_effect(card)]


def is_harmless_parameter(name: str) -> bool:
    """Whether it leaves real modes as they are."""
    return any(fnmatchcase(name, each) for each in accepted.PARAMETERS_WITHOUT_EFFECT.split())


def _is_without_effect(card: Card) -> bool:
    if card.name == "MDLPRM":
        return all(name in ("", "HDF5") for name in card.fields[::2])
    return card.name.startswith(_WITHOUT_EFFECT)


def control_obstacles(control: Control) -> Iterator[Obstacle]:
    """Those of the executive control, and of the subcase that has the modes."""
    for statement in control.executive:
        if statement.name in _OWN_SOLUTION:
            remedy = "MYSTRAN runs no DMAP and reads no database; give the whole model as bulk data"
            yield Obstacle(statement.name, remedy, statement.place())
    for statement in control.in_force:
        if statement.name[:4] not in _COMMANDS:
            usual = "MYSTRAN would find the modes without it; remove it, or say the same with bulk data"
            remedy = accepted.REMEDIES.get(statement.name, usual)
            needs_native = statement.name[:4] not in _PASSED_OVER
            what = f"the case control's {statement.name[:16]}"
            yield Obstacle(what, remedy, statement.place(), needs_native=needs_native)
    other_begin = [each for each in [control.begin_bulk] if each and not each.text(0).startswith("BULK")]
    for statement in (*other_begin, *control.partitions):
        yield Obstacle("BEGIN SUPER or another partition", "MYSTRAN reads one BEGIN BULK", statement.place())


def card_obstacles(cards: Sequence[Card]) -> Iterator[Obstacle]:
    """The cards, fields and parameters that the table lacks."""
    for card in cards:
        if card.name == "PARAM":
            yield from _parameter_obstacles(card)
        elif card.name in accepted.CARDS:
            yield from {each.what: each for each in _field_obstacles(card)}.values()
        else:
            remedy = accepted.REMEDIES.get(card.name, "remove it, or say the same with other cards")
            name = card.name if card.name.isalnum() else shown(card.name)
            yield Obstacle(name, remedy, card.place(), needs_native=True)


def _parameter_obstacles(card: Card) -> Iterator[Obstacle]:
    name, value = card.text(0), card.text(1)
    if is_harmless_parameter(name):
        return
    if name == "AUTOSPC":
        value = {"Y": "YES", "N": "NO"}.get(value, value)
    elif name == "COUPMASS" and value.startswith(("-", "0", "N")):
        value = "-1"
    if name not in accepted.PARAMETERS or value not in (accepted.PARAMETERS[name] or [value]):
        remedy = accepted.REMEDIES.get(f"PARAM {name}", _UNPROVEN + "remove it")
        yield Obstacle(f"PARAM,{name[:16]}", remedy, card.place(), needs_native=True)
    elif any(card.fields[2:]):
        yield Obstacle(f"PARAM,{name} with more values", "give one", card.place(), needs_native=True)


def _field_obstacles(card: Card) -> Iterator[Obstacle]:
    for position, text in enumerate(card.fields):
        if not text:
            continue
        field = field_of(card.name, position)
        if not _is_allowed(card, position, field):
            key = f"{card.name} {field.name}"
            if field.name == "-":
                what = f"{card.name} with a value in field {position % 8 + 2}, which should be blank"
                remedy = "a value or a continuation line is out of place; correct it"
            else:
                what = f"{card.name} with {field.name}" + (f"={text[:16]}" if field.is_accepted else "")
                is_word = field.is_accepted and not field.choices
                usual = "give a number" if is_word else _UNPROVEN + "leave it blank"
                remedy = accepted.REMEDIES.get(key, usual)
            is_unread = key == "PBARL TYPE" and text not in BAR_SHAPES
            is_native = not (is_unread or _NEVER_FIELDS.fullmatch(key))
            yield Obstacle(what, remedy, card.place(position), needs_native=is_native)


def _is_allowed(card: Card, position: int, field: Field) -> bool:
    text = card.fields[position]
    if not field.has_effect:
        return True
    if field.choices:
        return text in field.choices
    number = _NUMBER.fullmatch(text)
    if not field.is_accepted:
        return number is not None and not float(number[1])
    if text == "THRU":
        return card.name == "SPC1" and position == 3 and not any(card.fields[5:])
    return number is not None
