"""The cells of a text file or a sheet, before anything is known of its header.

They are held in Arrow arrays, which split and convert millions of cells far faster than Python.
"""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from frfupdate.errors import InputError
from frfupdate.formats.common.text import read_text
from frfupdate.formats.tables.layout import SPLIT_COMPLEX, find_delimiter, split_quoted, trimmed

MAX_COLUMNS = 20_000
LAST_ROWS = 20  # from which the layout of the data is judged
# Arrow grows a result by copying it, which costs far less for pieces that fit in the cache.
_PIECE_CHARACTERS = 2**20
_END_OF_FILE = "\x1a"  # old DOS programs end a file with this


class Rows(NamedTuple):
    """The rows that are not empty, without the empty cells to their left and right."""

    cells: pa.Array  # of all rows, end to end
    starts: np.ndarray  # of each row in `cells`
    counts: np.ndarray
    lines: np.ndarray  # of each row in the file, from 1

    def row(self, position: int) -> list[str]:
        """The cells of one row."""
        start = self.starts[position]
        return trimmed(self.cells[start : start + self.counts[position]].to_pylist())


class TextFile(NamedTuple):
    """A text file, cut into lines and cells."""

    rows: Rows
    delimiter: str
    lines: pa.ChunkedArray | None  # as they are written, where spaces separate the cells
    last_character: str


def as_mask(flags: pa.Array) -> np.ndarray:
    """Arrow's booleans as NumPy's."""
    return flags.to_numpy(zero_copy_only=False)


def read_text_file(path: Path, delimiter: str = "") -> TextFile:
    """Find a file's delimiter, unless its format gives it, and cut the file into cells."""
    return text_file_of(path, read_text(path), delimiter)


def text_file_of(path: Path, text: str, delimiter: str = "") -> TextFile:
    """The same, from its text."""
    text = text.rstrip(_END_OF_FILE)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: holds binary data, not a table; save it as CSV in UTF-8")
    lines = _lines_of(text)
    has_quotes = '"' in text
    last_character = text[-1:]
    del text  # a large file is held in enough copies as it is
    delimiter = delimiter or find_delimiter(_last_with_digits(lines))
    cells_by_line = _split(lines, delimiter, has_quotes)
    aligned_lines = lines if delimiter == " " else None
    del lines
    return TextFile(_filled_rows(path, cells_by_line), delimiter, aligned_lines, last_character)


def rows_from_lists(path: Path, cells_by_line: list[list[str]]) -> Rows:
    """The rows of a sheet, from the cells of each of its lines."""
    return _filled_rows(path, [_as_arrow(cells_by_line)])


def _as_arrow(cells_by_line: list[list[str]]) -> pa.Array:
    return pa.array(cells_by_line, pa.list_(pa.large_string()))


def _lines_of(text: str) -> pa.ChunkedArray:
    pieces = []
    start = 0
    while start <= len(text):
        end = text.find("\n", start + _PIECE_CHARACTERS)
        end = len(text) if end < 0 else end
        pieces.append(pc.split_pattern(pa.array([text[start:end]], pa.large_string()), "\n").flatten())
        start = end + 1
    return pa.chunked_array(pieces)


def _last_with_digits(lines: pa.ChunkedArray) -> list[str]:
    found: list[str] = []
    for piece in reversed(lines.chunks):
        found[:0] = piece.filter(pc.match_substring_regex(piece, r"^[^#%!]*\d"))[-LAST_ROWS:].to_pylist()
        if len(found) >= LAST_ROWS:
            break
    return found[-LAST_ROWS:]


def _split(lines: pa.ChunkedArray, delimiter: str, has_quotes: bool) -> Iterable[pa.Array]:
    """Each line's cells, some lines at a time."""
    if has_quotes:
        # Quotes around plain cells change nothing, and Arrow splits far faster than the csv module.
        bare = pc.replace_substring_regex(lines, f'"([^"{delimiter}]+)"', r"\1")
        if pc.any(pc.match_substring(bare, '"')).as_py():
            return [_as_arrow(split_quoted(lines.to_pylist(), delimiter))]
        lines = bare
    waiting = deque(lines.chunks)
    pieces = (waiting.popleft() for _ in range(len(waiting)))  # each is freed once it is split
    if delimiter != " ":
        return (pc.split_pattern(piece, delimiter) for piece in pieces)
    joined = (pc.replace_substring_regex(piece, SPLIT_COMPLEX, r"\1\2\3") for piece in pieces)
    return (pc.utf8_split_whitespace(pc.utf8_trim_whitespace(piece)) for piece in joined)


class _Piece(NamedTuple):
    """Consecutive lines: their cells, and for each line its counts of them."""

    cells: pa.Array
    lengths: np.ndarray
    before_first: np.ndarray  # filled cell
    up_to_last: np.ndarray  # filled cell; zero for an empty line

    @classmethod
    def of(cls, cells_by_line: pa.Array) -> "_Piece":
        cells = pc.utf8_trim_whitespace(cells_by_line.flatten())
        starts = cells_by_line.offsets.to_numpy().astype(np.int64)
        filled = np.flatnonzero(as_mask(pc.not_equal(cells, "")))
        filled_before_line = np.searchsorted(filled, starts)
        kept = np.flatnonzero(np.diff(filled_before_line))
        before_first, up_to_last = np.zeros((2, len(cells_by_line)), np.int32)
        before_first[kept] = filled[filled_before_line[kept]] - starts[kept]
        up_to_last[kept] = filled[filled_before_line[kept + 1] - 1] + 1 - starts[kept]
        return cls(cells, np.diff(starts).astype(np.int32), before_first, up_to_last)


def _filled_rows(path: Path, cells_by_line: Iterable[pa.Array]) -> Rows:
    cells, *of_lines = zip(*map(_Piece.of, cells_by_line), strict=True)
    lengths, before_first, up_to_last = map(np.concatenate, of_lines)
    kept = np.flatnonzero(up_to_last)
    if not len(kept):
        raise InputError(f"{path}: is empty; export it again")
    empty_columns = before_first[kept].min()
    starts = (np.cumsum(lengths, dtype=np.int64) - lengths)[kept] + empty_columns
    counts = up_to_last[kept] - empty_columns
    if counts.max() > MAX_COLUMNS:
        line = kept[counts.argmax()] + 1
        raise InputError(
            f"{path}, line {line}: has over {MAX_COLUMNS:,} cells; write one row per line of data"
        )
    return Rows(pa.concat_arrays(cells), starts, counts, kept + 1)
