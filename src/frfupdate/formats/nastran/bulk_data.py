"""Nastran bulk data: cards in small, large or free fields, with their continuations and INCLUDE files."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from frfupdate.errors import InputError
from frfupdate.formats.common.includes import Include, IncludeStack, is_file, reachable_files
from frfupdate.formats.common.numerals import fortran_float
from frfupdate.formats.common.text import read_blocks, shown

# A line in fixed format has a name or a continuation mark, 64 columns of data, and another mark.
_DATA_START = 8
_DATA_END = 72
_LINE_END = 80
_SMALL_FIELDS = 8
_LARGE_FIELDS = 4
_WIDTHS = (8, 16)  # of small fields, and of large ones
_COLUMNS = [
    itemgetter(*(slice(at, at + width) for at in range(_DATA_START, _DATA_END, width))) for width in _WIDTHS
]
# Two whole numbers touch by right only where one of them fills its field.
_ACROSS_A_BORDER = [
    re.compile(rf"(?:.{{{width}}})* [ \d]{{{width - 2}}}\d\d(?:\d{{0,{width - 2}}}$|[ \d]{{{width - 2}}} )")
    for width in _WIDTHS
]
_MAX_DIGITS = 16
# A punched DMIG value fills its large field to this column.
_PUNCHED_LINE_LENGTH = 56
# Only cards that are read are held to their columns. A deck's executive and case control have none.
_CHECKED_CARDS = ("DMIG", "GRID", "SPOINT", "EXTRN")
_NAME_WITH_DATA = re.compile(r"DMIG[ *]*[^ *].*|(?:GRID|SPOINT|EXTRN)[ *]*\d.*")
_SIMILAR_CARDS = ("DMIGOUT", "DMIGROT", "DMIGMOD", "DMIGNAME", "DMIGOUT*", "DMIGROT*", "DMIGMOD*")

_INCLUDE = re.compile(r"[ \t]*INCLUDE(?=[\s'\",]|$)[\s,]*(.*)", re.IGNORECASE)
_MAX_NAME_LINES = 50
LARGEST_REAL = 1e50  # whose sixth power is still a number, as the norm of a double cross product needs

NumberedLines = Iterator[tuple[int, str]]


class Card(NamedTuple):
    """A card with its continuations. Fields count from 0, after the name, and are in capitals."""

    name: str
    path: Path
    fields: list[str]
    lines: list[int]  # of each field
    is_replicated: bool = (
        False  # whether it repeats fields of the card before it, or the next one repeats its
    )

    def text(self, field: int) -> str:
        """A field as it is written, which is blank beyond the card's end."""
        return self.fields[field] if field < len(self.fields) else ""

    def place(self, field: int = 0) -> str:
        """The file and line of a field, for a message."""
        return f"{self.path}, line {self.lines[min(field, len(self.lines) - 1)]}"

    def error(self, field: int, wanted: str) -> InputError:
        """The error for a field that does not hold what is wanted."""
        return InputError(
            f"{self.place(field)}: expected {wanted} in this {self.name} card, not "
            f"{shown(self.text(field))}; a field is out of its columns or the file is cut short, so correct "
            "it or export it again"
        )

    def integer(self, field: int, wanted: str, low: int, high: int, blank: int | None = None) -> int:
        """A whole number from `low` to `high`. A blank field gives `blank`, if that is given."""
        text = self.text(field)
        if not text and blank is not None:
            return blank
        if text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS and low <= int(text) <= high:
            return int(text)
        raise self.error(field, wanted)

    def real(self, field: int) -> float:
        """A real number in any of Nastran's spellings, such as 2.5+9."""
        try:
            value = fortran_float(self.text(field))
        except ValueError:
            raise self.error(field, "a number") from None
        if abs(value) > LARGEST_REAL:
            raise self.error(field, f"a finite number of at most {LARGEST_REAL:g}")
        return value


def read_cards(path: Path, first_line: int = 1) -> Iterator[Card]:
    """Every card of a file from that line on, and of the files that it includes there, in order."""
    return _cards(path, IncludeStack(path), _Marks(), first_line)


def included_files(path: Path) -> list[Path]:
    """The files that bulk data includes, directly or not. Missing ones are left for the reader to report."""

    def includes_of(file: Path) -> Iterator[Path]:
        return (statement.target for statement in include_statements(file, path))

    return reachable_files(path, includes_of)


def include_statements(file: Path, main_file: Path) -> Iterator[Include]:
    """Those of one file of a deck."""
    if not any("INCLUDE" in block.upper() for block in read_blocks(file)):
        return
    lines = _numbered_lines(file)
    for number, line in lines:
        if statement := _INCLUDE.match(line):
            yield _include(statement[1], lines, file, number, main_file)


def _numbered_lines(path: Path) -> NumberedLines:
    """The lines keep their ends, so that a last line without one can be told."""
    number = 0
    for block in read_blocks(path):
        *whole_lines, rest = block.split("\n")
        for line in whole_lines:
            number += 1
            yield number, line + "\n"
        if rest:
            yield number + 1, rest


class _Marks:
    """Finds a continuation line that stands apart from its card.

    Nastran joins the two by their mark, wherever they stand. We join a line to the one above it.
    """

    def __init__(self) -> None:
        self._last = ("", "")  # the mark that the last line ended in, and its place
        self._unanswered: dict[str, str] = {}  # the places of lines whose mark the next line did not repeat
        self._unannounced: dict[str, str] = {}  # and of lines whose mark the line above did not end in

    def check(self, head: str, line: str, path: Path, number: int) -> bool:
        """Take the next line, whose first field is `head`, and say whether it repeats the last one's mark."""
        expected, place = self._last
        if not expected and len(line) <= _DATA_END and head[:1] not in "+*" and "," not in line:
            return False  # as most lines of a mesh do
        is_continuation = head[:1] in "+*"
        start = head[1:].strip() if is_continuation else ""
        if expected and (not is_continuation or start not in ("", expected)):
            self._unanswered[expected] = place
        if start and start != expected:
            self._unannounced[start] = f"{path}, line {number}"
        for mark in (expected, start):
            if mark in self._unanswered and mark in self._unannounced:
                raise InputError(
                    f"{self._unannounced[mark]}: the continuation line {shown('+' + mark)} stands apart from "
                    f"its card at {self._unanswered[mark]}; move each such line to just below its card"
                )
        end = (
            line.rstrip(", ").rpartition(",")[2].strip() if "," in line else line[_DATA_END:_LINE_END].strip()
        )
        if "," in line and end[:1] not in "+*" and not (end[0].isalpha() and line.count(",") > _SMALL_FIELDS):
            end = ""
        end = end.lstrip("+* ")
        self._last = (end, f"{path}, line {number}" if end else "")
        return bool(start) and start == expected


def _cards(path: Path, stack: IncludeStack, marks: _Marks, first_line: int = 1) -> Iterator[Card]:
    """The cards of one file. As in Nastran, a card cannot continue into another file."""
    card = None
    follows_include = False
    lines = islice(_numbered_lines(path), first_line - 1, None)
    for number, written in lines:
        line = written.partition("$")[0].rstrip().upper().expandtabs(8)
        if not line:
            continue
        if "INCLUDE" in line and (statement := _INCLUDE.match(written)):
            if card is not None:
                yield card
            card = None
            included = _include(statement[1], lines, path, number, stack.main_file).target
            with stack.entering(included, f"{path}, line {number}"):
                yield from _cards(included, stack, marks)
            follows_include = True
            continue

        head, cells = _free_fields(line) if "," in line else _fixed_fields(line)
        repeats_mark = marks.check(head, line, path, number)
        if head and head[0] not in "+*":
            if card is None or head != card.name:
                _check_name(head, card, line, path, number)
            if card is not None:
                yield card
            card = Card(head.rstrip("* "), path, [], [])
        elif card is None:
            # Case control is often indented, but it does not start with a number.
            if (follows_include or path != stack.main_file) and (head or cells[0].isdigit()):
                raise InputError(
                    f"{path}, line {number}: continues a card across an INCLUDE; keep each card in one file"
                )
            continue
        elif len(head) > 1:
            _drop_early_mark(card, head)

        if card.name in _CHECKED_CARDS:
            _check_columns(card, head[0] if repeats_mark else head, line, number)
            if not written.endswith("\n"):
                _check_last_line(card, written, number)
        card.fields.extend(cells)
        card.lines.extend([number] * len(cells))
    if card is not None:
        yield card


def _fixed_fields(line: str) -> tuple[str, list[str]]:
    """The name or mark of a line in fixed format, and its data fields."""
    head = line[:_DATA_START].strip()
    return head, list(map(str.strip, _COLUMNS["*" in head](line)))


def _free_fields(line: str) -> tuple[str, list[str]]:
    """The name or mark of a line with commas, and its data fields, filled up to whole lines."""
    head, *cells = [cell.strip() for cell in line.split(",")]
    count = _LARGE_FIELDS if "*" in head else _SMALL_FIELDS
    # One field more than a line holds is a continuation mark, unless it is plainly the next number.
    if len(cells) == count + 1 and not cells[-1][:1].isdigit() and "." not in cells[-1]:
        cells.pop()
    return head, cells + [""] * (-len(cells) % count)


def _drop_early_mark(card: Card, mark: str) -> None:
    """Blank the mark that a short line with commas ends in, once the next line has repeated it."""
    for field in reversed(range(len(card.fields))):
        if card.fields[field]:
            if card.fields[field] == mark:
                card.fields[field] = ""
            return


def _check_name(head: str, before: Card | None, line: str, path: Path, number: int) -> None:
    """Data that has slid into the first field would make an unknown card, which would be passed over."""
    name_with_data = _NAME_WITH_DATA.fullmatch(head) and head not in _SIMILAR_CARDS
    data_for_name = before is not None and before.name in _CHECKED_CARDS and head[0] in "-.0123456789"
    if name_with_data or data_for_name:
        raise _shifted(path, number, line)


def _check_columns(card: Card, head: str, line: str, number: int) -> None:
    """Refuse a line on which a number lies across the border of two fields."""
    if " " in head and head[-1].isdigit():
        raise _shifted(card.path, number, line)
    if "," in line:
        return
    if len(line) > _DATA_END and line[_DATA_END - 1 : _DATA_END + 1].isdigit():
        raise _shifted(card.path, number, line)
    if card.name == "DMIG":
        return  # its reader knows what each field must hold, which is a sharper and faster test
    if _ACROSS_A_BORDER["*" in head].match(line, _DATA_START, _DATA_END):
        raise _shifted(card.path, number, line)


def _check_last_line(card: Card, line: str, number: int) -> None:
    if card.name == "DMIG" and line.startswith("*") and "," not in line and len(line) < _PUNCHED_LINE_LENGTH:
        raise InputError(f"{card.path}, line {number}: the file stops in the middle of a card; copy it again")


def _shifted(path: Path, number: int, line: str) -> InputError:
    return InputError(
        f"{path}, line {number}: a field of {shown(line)} is out of its columns; keep to fields of 8 "
        "columns (16 after a *), or separate all of them with commas"
    )


def _include(text: str, lines: NumberedLines, path: Path, number: int, main_file: Path) -> Include:
    """The INCLUDE on that line. `text` follows that word, and `lines` follow its line."""
    place = f"{path}, line {number}"
    name, line_count = _file_name(text, lines, place)
    target = _included_file(name.replace("\\", "/"), path, main_file, place)
    return Include(path, range(number, number + line_count), name, target)


def _included_file(name: str, path: Path, main_file: Path, place: str) -> Path:
    # Versions of Nastran differ in where a nested name starts from.
    beside_this = path.parent / name
    beside_main = main_file.parent / name
    if not is_file(beside_main):
        return beside_this
    if is_file(beside_this) and not beside_this.samefile(beside_main):
        raise InputError(f"{place}: may include {beside_this} or {beside_main}; rename one of them")
    return beside_main


def _file_name(text: str, lines: NumberedLines, place: str) -> tuple[str, int]:
    """A name and its count of lines. In quotes it may run over several, without the blanks at their ends."""
    text = text.strip()
    if not text.startswith(("'", '"')):
        name = text.partition("$")[0].strip()
        if not name:
            raise InputError(f"{place}: names no file; write INCLUDE 'FILE'")
        return name, 1
    quote = text[0]
    name = text[1:]
    for line_count in range(1, _MAX_NAME_LINES + 1):
        if quote in name:
            return name.partition(quote)[0].strip(), line_count
        _, line = next(lines, (0, ""))
        name += line.strip()
    raise InputError(f"{place}: the name after INCLUDE has no closing quote; add it")
