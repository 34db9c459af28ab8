"""The segments of a LabVIEW measurement file (.lvm) as tables.

A segment's header has one tag on each row, such as `Y_Unit_Label`, with a value above each channel. A row
of names, which starts with `X_Value`, and the data follow.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from frfupdate.errors import InputError
from frfupdate.formats.common.numerals import is_numeric
from frfupdate.formats.common.text import decode_lines, read_start
from frfupdate.formats.tables.rows import Rows, as_mask, read_text_file
from frfupdate.formats.tables.table import Table, check_last_line, table_under

AXIS = "X_Value"
_SEPARATOR = re.compile(r'(?i)Writer_Version"?([\t,;|])')
_COMMENT = "Comment"


class Segment(NamedTuple):
    """One header, and the rows below it."""

    path: Path
    line: int  # of the row of names
    channels: list[str]  # the name of each column, but for that of comments
    tags: dict[str, list[str]]  # each whole row, so that a value has the position of its channel
    rows: Rows
    last_character: str  # of the segment's text

    def tag(self, key: str, column: int) -> str:
        """A column's value in the header. That of an X column is the value of the channel after it."""
        values = self.tags.get(key, [])
        column += self.channels[column] == AXIS
        return values[column] if column < len(values) else ""

    def unit(self, column: int) -> str:
        """A column's unit, or "" if the header states none."""
        if self.channels[column] == AXIS:
            return self.tag("X_Unit_Label", column)
        in_volts = self.tag("Y_Dimension", column) == "Electric_Potential"
        return self.tag("Y_Unit_Label", column) or ("V" if in_volts else "")

    @property
    def samples(self) -> int:
        """As the header states them. More rows follow where later segments have no header."""
        count = self.tag("Samples", 0)
        return int(count) if count.isdecimal() and len(count) < 20 else 0

    @property
    def has_axis(self) -> bool:
        """Whether the first column is filled in."""
        return bool(self.rows.row(0)[0])

    def axis(self) -> tuple[str, str]:
        """The start and the step that all channels share, as written but with a decimal point."""
        filled = [column for column in range(len(self.channels)) if self.tag("Samples", column) != "0"]
        axes = {
            (self.tag("X0", at).replace(",", "."), self.tag("Delta_X", at).replace(",", ".")) for at in filled
        }
        try:
            ((first, step),) = {(float(start), float(step)) for start, step in axes}
            if np.isfinite(first) and 0 < step < np.inf:
                return min(axes)
        except ValueError:
            pass
        raise InputError(
            f"{self.path}, line {self.line}: the channels above do not share one X0 and Delta_X; write the "
            "file again with X value columns"
        )

    def table(self, own_names: Sequence[str], names: Sequence[str] | None) -> Table:
        """The rows under these names. `names` are a study's, which may name the column of comments too."""
        if names and len(names) == len(own_names) + 1:
            names = names[:-1]
        table = table_under(self.path, own_names, self.rows, names)
        check_last_line(table, self.last_character)
        return table


def read_segments(path: Path) -> list[Segment]:
    """Every segment that has a row of names. There is at least one."""
    separator = _SEPARATOR.search(decode_lines(read_start(path)))
    file = read_text_file(path, separator[1] if separator else "\t")
    rows = file.rows
    first_cells = rows.cells.take(rows.starts)
    headings = np.flatnonzero(as_mask(pc.equal(first_cells, AXIS))).tolist()
    counts_of_channels = np.flatnonzero(as_mask(pc.equal(first_cells, "Channels")))
    if not headings or (counts_of_channels > headings[-1]).any():
        raise InputError(f"{path}: has a segment without its row of names, {AXIS}; write it again")
    segments = []
    tags: dict[str, list[str]] = {}
    end = 0
    for heading, following in zip(headings, [*headings[1:], None], strict=True):
        tags = {row[0]: row for row in map(rows.row, range(end, heading))} or tags
        end = len(rows.lines) if following is None else _end_of_data(rows, heading, following)
        last_character = file.last_character if following is None else "\n"
        segments.append(_segment(path, rows, heading, end, tags, last_character))
    return segments


def _end_of_data(rows: Rows, heading: int, following: int) -> int:
    """Where the next segment's header starts. Each of its rows opens with a tag."""
    end = following
    while end > heading + 1 and (cell := rows.row(end - 1)[0]) and not is_numeric(cell):
        end -= 1
    return end


def _segment(
    path: Path, rows: Rows, heading: int, end: int, tags: dict[str, list[str]], last_character: str
) -> Segment:
    line = int(rows.lines[heading])
    channels = rows.row(heading)
    starts, counts, lines = (each[heading + 1 : end] for each in (rows.starts, rows.counts, rows.lines))
    if not len(lines):
        raise InputError(f"{path}, line {line}: has no rows of data; export it again")
    if channels[-1] == _COMMENT:
        channels.pop()
        counts = np.where(counts == len(channels) + 1, len(channels), counts)
    cells = rows.cells[starts[0] : starts[-1] + counts[-1]]
    segment = Segment(
        path, line, channels, tags, Rows(cells, starts - starts[0], counts, lines), last_character
    )
    if len(lines) < segment.samples:
        raise InputError(
            f"{path}, line {line}: {segment.samples} samples are promised, but {len(lines)} follow; copy it "
            "again"
        )
    return segment
