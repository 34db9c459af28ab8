"""Cards that repeat the one before them.

In a field, = is the same as before, == is the same from here on, and *X or *(X) adds X. The name =N or =(N)
repeats the last such card N times.
"""

import re
from collections.abc import Sequence

from frfupdate.errors import InputError
from frfupdate.formats.nastran.bulk_data import Card
from frfupdate.formats.nastran.deck.fields import LARGE, real, written

_REPEATS = re.compile(r"=\(?(\d{1,9})\)?")
_MOST_ADDED = 5_000_000  # cards: those of the largest mesh that is read


def is_replicating(card: Card) -> bool:
    """Whether it has any of those marks."""
    text = "".join(card.fields)
    return card.name[0] == "=" or (
        ("=" in text or "*" in text) and card.name not in ("DEQATN", "EIGRL", "DTI")
    )


def written_out(cards: Sequence[Card]) -> list[Card]:
    """The same cards, each with all its own fields."""
    whole: list[Card] = []
    pattern = None
    for card in cards:
        if not whole or not is_replicating(card):
            whole.append(card)
            pattern = None
            continue
        whole[-1] = whole[-1]._replace(is_replicated=True)
        repeats = _REPEATS.fullmatch(card.name)
        pattern = pattern if repeats and not any(card.fields) else card
        count = int(repeats[1]) if repeats else 1
        if len(whole) + count > len(cards) + _MOST_ADDED:
            raise InputError(f"{card.place()}: replication passes the limit of {_MOST_ADDED:,} cards")
        for _ in range(count if pattern else 0):
            whole.append(_following(whole[-1], pattern or card))
    return whole


def _following(before: Card, pattern: Card) -> Card:
    fields = list(before.fields) if pattern.name == "==" else []
    for at, text in enumerate(pattern.fields if not fields else ()):
        if text == "==":
            fields += before.fields[at:]
            break
        step = text[1:].strip("()") if text.startswith("*") else ""
        if text == "=":
            text = before.text(at)
        elif step.lstrip("+-").isdecimal() and before.text(at).lstrip("+-").isdecimal():
            text = str(int(before.text(at)) + int(step))
        elif step:
            text = written(real(before, at) + real(pattern._replace(fields=[step]), 0), LARGE)
        fields.append(text)
    name = before.name if pattern.name[0] == "=" else pattern.name
    return Card(name, pattern.path, fields, pattern.lines, is_replicated=True)
