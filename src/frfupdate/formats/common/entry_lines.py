"""Long runs of lines that each hold some integers and a value: the body of most matrix exports.

Blocks of lines are parsed by Arrow, which is fast and strict. A block that Arrow declines is read line by
line, which knows more spellings and can name a faulty line.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from frfupdate.core.threads import cores, results_ahead
from frfupdate.errors import InputError
from frfupdate.formats.common.entry_blocks import Columns, parse_block
from frfupdate.formats.common.numerals import fortran_float, looks_cut
from frfupdate.formats.common.text import read_blocks, shown

_COMMENT_MARKS = ("%", "*", "#")
_MOST_THREADS = 4
# Enough of a file's end to hold the last values, whose form shows whether the very last one is whole.
_TAIL_CHARACTERS = 2000
_TAIL_LINES = 9

_INDEX = re.compile(r"[+-]?[0-9]{1,9}")
_BEFORE_NEGATIVE_VALUE = re.compile(r"(?<=\d)(?=-\d*\.)")
_COMMA_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def fields(line: str) -> list[str]:
    """The parts of a line between blanks and commas."""
    return line.replace(",", " ").split()


def is_filled(line: str) -> bool:
    """Whether a line is neither empty nor a comment."""
    text = line.strip(" \t,;\x1a")  # the last is DOS's mark for the end of a file
    return bool(text) and not text.startswith(_COMMENT_MARKS)


def filled_lines(path: Path, after: int = 0) -> Iterator[tuple[int, str]]:
    """Each filled line after line number `after`, with its own number."""
    lines = (line for block in read_blocks(path) for line in block.removesuffix("\n").split("\n"))
    for number, line in islice(enumerate(lines, 1), after, None):
        if is_filled(line):
            yield number, line


def entry_place(path: Path, after: int, entry: int) -> str:
    """The file and line of an entry. This reads the file again, so it is only for messages."""
    number, _ = next(islice(filled_lines(path, after), entry, None), (after, ""))
    return f"{path}, line {number}"


def read_entries(path: Path, after: int, integers: int) -> Columns:
    """The columns of all the lines after line number `after`: so many of integers, and one of values."""
    columns: Columns = [np.empty(0, np.int32) for _ in range(integers)]
    columns.append(np.empty(0))
    count = 0
    tail = ""
    for text, parsed in _parsed_blocks(path, after, integers):
        block = parsed or _parse_line_by_line(path, after, text, integers, count)
        end = count + len(block[0])
        if end > len(columns[0]):
            # Joining the blocks at the end would double the memory, so room is made for all of them.
            room = end + _expected_entries(path, len(text), len(block[0])) + count // 2
            columns = [_grown(column[:count], room) for column in columns]
        for column, piece in zip(columns, block, strict=True):
            column[count:end] = piece
        count = end
        tail = tail[-_TAIL_CHARACTERS:] + text[-_TAIL_CHARACTERS:]
    if _ends_within_number(tail):
        raise InputError(
            f"{entry_place(path, after, count - 1)}: the file seems to stop in the middle of a number; copy "
            "it again or, if it is whole, end its last line"
        )
    return [column[:count] for column in columns]


def _expected_entries(path: Path, block_characters: int, block_entries: int) -> int:
    """The file's entries at one block's rate and a fifth more. A tiny block must not claim too much."""
    blocks = min(1.2 * path.stat().st_size / block_characters, 10_000)
    return int(block_entries * blocks)


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    grown = np.empty(size, array.dtype)
    grown[: len(array)] = array
    return grown


def _ends_within_number(tail: str) -> bool:
    values = [fields(line)[-1] for line in tail.split("\n")[-_TAIL_LINES:] if fields(line)]
    return bool(values) and not tail[-1].isspace() and looks_cut(values)


def _parsed_blocks(path: Path, after: int, integers: int) -> Iterator[tuple[str, Columns | None]]:
    """Each block with its columns, in order, while a few more are parsed ahead."""
    return results_ahead(
        lambda text: (text, parse_block(text, integers)),
        _blocks_after(path, after),
        min(cores(), _MOST_THREADS),
    )


def _blocks_after(path: Path, lines_to_skip: int) -> Iterator[str]:
    for text in read_blocks(path):
        if lines_to_skip:
            *skipped, text = text.split("\n", lines_to_skip)
            lines_to_skip -= len(skipped)
        if text and not lines_to_skip:
            yield text


def _parse_line_by_line(path: Path, after: int, text: str, integers: int, entries_before: int) -> Columns:
    indices = []
    values: list[float] = []
    for line in filter(is_filled, text.split("\n")):
        try:
            line_indices, value = _parse_line(line, integers)
        except ValueError:
            place = entry_place(path, after, entries_before + len(values))
            wanted = f"{integers} whole numbers and a value" if integers else "one value"
            raise InputError(
                f"{place}: expected {wanted}, not {shown(line)}; the file is damaged or cut short, so export "
                "it again"
            ) from None
        indices.append(line_indices)
        values.append(value)
    index_columns = np.array(indices, np.int32).reshape(len(values), integers).T
    return [*index_columns, np.array(values, float)]


def _parse_line(line: str, integers: int) -> tuple[list[int], float]:
    """Raises ValueError."""
    cells = line.split()
    if len(cells) != integers + 1 or ", " in line:  # otherwise a comma is a decimal mark
        cells = fields(line)
    if len(cells) == integers:  # a negative value may touch the index before it
        cells[-1:] = _BEFORE_NEGATIVE_VALUE.split(cells[-1], maxsplit=1)
    *indices, value = cells
    if len(indices) != integers or not all(map(_INDEX.fullmatch, indices)):
        raise ValueError(line)
    if _COMMA_OR_THOUSANDS.fullmatch(value):
        raise ValueError(line)
    return [int(index) for index in indices], fortran_float(value.replace(",", "."))
