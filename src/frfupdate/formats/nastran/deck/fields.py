"""The fields of bulk data cards, read and written."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from frfupdate.formats.nastran.bulk_data import LARGEST_REAL, Card

SMALL = 8
LARGE = 16
LARGEST_NUMBER = 99_999_999
_NAME_WIDTH = 8
_DATA_WIDTH = 64
_MOST_DIGITS = 13
_BARE_EXPONENT = re.compile(r"([+-])(?<=[\d.].)")  # as in 7.8-9

# New values of some of a card's fields. Whole numbers name other cards.
NewFields = Mapping[int, int | float]


def number(card: Card, field: int, blank: int | None = None) -> int:
    """The number of a grid, an element, a property, a material or a set."""
    return card.integer(field, "a whole number", 0, LARGEST_NUMBER, blank)


def real(card: Card, field: int) -> float:
    """A blank is 0."""
    return card.real(field) if card.text(field) else 0.0


def number_table(cards: Sequence[Card], fields: Sequence[int], blank: int = 0) -> np.ndarray:
    """(card, field), as `number` reads them. A mesh has too many to read one by one."""
    texts = _texts(cards, fields)
    joined = "".join(texts)
    if not joined or (joined.isascii() and joined.isdigit() and max(map(len, texts)) <= SMALL):
        numbers = list(map(int, texts)) if all(texts) else [int(text) if text else blank for text in texts]
    else:
        numbers = [number(card, field, blank) for card in cards for field in fields]
    return np.array(numbers, np.int64).reshape(-1, len(fields))


def real_table(cards: Sequence[Card], fields: Sequence[int]) -> np.ndarray:
    """(card, field), as `real` reads them."""
    joined = ",".join(text or "0" for text in _texts(cards, fields)).replace("D", "E")
    with suppress(ValueError):
        values = np.array(list(map(float, _BARE_EXPONENT.sub(r"E\1", joined).split(","))))
        if joined.isascii() and "_" not in joined and (np.abs(values) <= LARGEST_REAL).all():
            return values.reshape(-1, len(fields))
    return np.reshape([real(card, field) for card in cards for field in fields], (-1, len(fields)))


def _texts(cards: Sequence[Card], fields: Sequence[int]) -> list[str]:
    rows = [card.fields for card in cards]
    if min(map(len, rows), default=0) <= max(fields):
        rows = [row + [""] * (max(fields) + 1) for row in rows]
    return [row[field] for row in rows for field in fields]


def written(value: int | float, width: int) -> str:
    """With as many digits as fit, in Nastran's spelling, such as 7.8123-9."""
    if isinstance(value, int):
        return str(value)
    for digits in range(_MOST_DIGITS, 0, -1):
        mantissa, _, exponent = f"{value:#.{digits - 1}e}".partition("e")
        forms = [f"{mantissa.rstrip('0')}{int(exponent):+d}"]
        plain = f"{value:#.{digits}g}"
        if "e" not in plain:
            plain = plain.rstrip("0")
            forms.insert(0, plain.replace("0.", ".", 1) if 0 < abs(value) < 1 and digits > 1 else plain)
        for form in forms:
            if len(form) <= width:
                return form
    raise ValueError(f"{value} does not fit {width} columns")


def with_field(line: str, position: int, value: int | float) -> str:
    """A line with another value in one of its data fields, in the line's own format."""
    data, dollar, comment = line.partition("$")
    if "," in data:
        cells = data.split(",")
        cells += [""] * (position + 2 - len(cells))
        text = written(value, LARGE if "*" in cells[0] else SMALL)
        old = cells[position + 1]
        cells[position + 1] = old.replace(old.strip(), text, 1)
        return ",".join(cells) + dollar + comment
    data = data.expandtabs(SMALL)
    width = LARGE if "*" in data[:_NAME_WIDTH] else SMALL
    start = _NAME_WIDTH + position * width
    old = data[start : start + width]
    text = written(value, width)
    text = text.rjust(width) if old.startswith(" ") else text.ljust(len(old))
    return data[:start].ljust(start) + text + data[start + width :] + dollar + comment


def card_lines(name: str, values: Sequence[str | int | float]) -> list[str]:
    """A card in small fields, or in large ones if any of its values needs them."""
    texts = [value if isinstance(value, str) else written(value, LARGE) for value in values]
    while texts and not texts[-1]:
        texts.pop()
    is_large = any(len(text) > SMALL for text in texts)
    width = LARGE if is_large else SMALL
    data = "".join(text.ljust(width) for text in texts)
    # Large fields come in pairs of lines.
    line_count = max(1, -(-len(texts) // SMALL)) * (2 if is_large else 1)
    heads = [name + "*", *["*"] * line_count] if is_large else [name, *["+"] * line_count]
    return [
        (heads[line].ljust(_NAME_WIDTH) + data[line * _DATA_WIDTH : (line + 1) * _DATA_WIDTH]).rstrip()
        for line in range(line_count)
    ]


def new_card(source: Card, name: str, values: Sequence[str | int | float]) -> Card:
    """A card for a job. Messages about it name the line of `source`."""
    texts = [value if isinstance(value, str) else written(value, LARGE) for value in values]
    return Card(name, source.path, texts, source.lines)


def values_of(card: Card, new: NewFields) -> list[str | int | float]:
    """A card's fields for `card_lines`. Free fields may be too long to stay as they are written."""
    values: list[str | int | float] = list(card.fields)
    for field, text in enumerate(card.fields):
        if field in new:
            values[field] = new[field]
        elif len(text) > LARGE:
            values[field] = card.real(field)
    return values
