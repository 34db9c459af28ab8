"""The cells of a text file or a sheet, before anything is known of its header.

They are held in Arrow arrays, which split and convert millions of cells far faster than Python.
"""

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
    lines: pa.Array | None  # as they are written, where spaces separate the cells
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
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    has_quotes = '"' in text
    last_character = text[-1:]
    del text  # a large file is held in enough copies as it is
    with_digits = np.flatnonzero(as_mask(pc.match_substring_regex(lines, r"^[^#%!]*\d")))
    delimiter = delimiter or find_delimiter(lines.take(with_digits[-LAST_ROWS:]).to_pylist())
    cells_by_line = _split(lines, delimiter, has_quotes)
    aligned_lines = lines if delimiter == " " else None
    del lines
    return TextFile(_filled_rows(path, cells_by_line), delimiter, aligned_lines, last_character)


def rows_from_lists(path: Path, cells_by_line: list[list[str]]) -> Rows:
    """The rows of a sheet, from the cells of each of its lines."""
    return _filled_rows(path, _as_arrow(cells_by_line))


def _as_arrow(cells_by_line: list[list[str]]) -> pa.Array:
    return pa.array(cells_by_line, pa.list_(pa.large_string()))


def _split(lines: pa.Array, delimiter: str, has_quotes: bool) -> pa.Array:
    if has_quotes:
        # Quotes around plain cells change nothing, and Arrow splits far faster than the csv module.
        bare = pc.replace_substring_regex(lines, f'"([^"{delimiter}]+)"', r"\1")
        if pc.any(pc.match_substring(bare, '"')).as_py():
            return _as_arrow(split_quoted(lines.to_pylist(), delimiter))
        lines = bare
    if delimiter != " ":
        return pc.split_pattern(lines, delimiter)
    lines = pc.replace_substring_regex(lines, SPLIT_COMPLEX, r"\1\2\3")
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))


def _filled_rows(path: Path, cells_by_line: pa.Array) -> Rows:
    cells = pc.utf8_trim_whitespace(cells_by_line.flatten())
    line_starts = cells_by_line.offsets.to_numpy().astype(np.int64)
    filled_cells = np.flatnonzero(as_mask(pc.not_equal(cells, "")))
    filled_before_line = np.searchsorted(filled_cells, line_starts)
    kept = np.flatnonzero(np.diff(filled_before_line))
    if not len(kept):
        raise InputError(f"{path}: is empty; export it again")
    empty_columns = (filled_cells[filled_before_line[kept]] - line_starts[kept]).min()
    starts = line_starts[kept] + empty_columns
    counts = filled_cells[filled_before_line[kept + 1] - 1] + 1 - starts  # up to each row's last filled cell
    if counts.max() > MAX_COLUMNS:
        line = kept[counts.argmax()] + 1
        raise InputError(
            f"{path}, line {line}: has over {MAX_COLUMNS:,} cells; write one row per line of data"
        )
    return Rows(cells, starts, counts, kept + 1)
