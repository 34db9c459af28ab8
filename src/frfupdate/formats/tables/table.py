"""Tables as people save them: CSV, TSV, aligned text or xlsx, with titles, comments and empty rows."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from frfupdate.errors import InputError
from frfupdate.formats.common.numerals import cell_number, decimal_marks, is_missing, looks_cut
from frfupdate.formats.common.text import read_start, shown, some
from frfupdate.formats.tables.header import find_header
from frfupdate.formats.tables.layout import COMMENT, trimmed
from frfupdate.formats.tables.limits import Limit
from frfupdate.formats.tables.rows import LAST_ROWS, Rows, TextFile, as_mask, read_text_file, rows_from_lists

_MAX_TITLE_ROWS = 300
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_ZIP = b"PK\x03\x04"
_SAMPLE_CELLS = 2000  # from which the decimal mark is judged
_LAST_NUMBERS = 9  # with which the file's very last is compared
_LARGEST_EXACT_INTEGER = 2**53
# Columns are filled up to the header's width, so a wide header over short rows could exhaust the memory.
_MAX_PADDING_FACTOR = 20
_HARMLESS_PADDING = 10**6

ColumnKey = str | int  # a name in lower case, or a position


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells under a header. Every error names the file and the line."""

    path: Path
    header: tuple[str, ...]  # in lower case; all empty if the file has none
    lines: np.ndarray  # of each row in the file, from 1
    cells: pa.Array  # of all rows, end to end
    starts: np.ndarray  # of each row in `cells`
    counts: np.ndarray  # of each row's cells
    delimiter: str = ""
    title: str = ""  # whatever stands above the data, but for the header
    names: tuple[str, ...] = ()  # the header in its own letter case
    renamed: bool = False  # the names are the caller's, and not the file's
    replaced_names: tuple[str, ...] = ()  # the file's own then, if it has one for each column
    settings: Mapping[str, str] = field(default_factory=dict)  # numbers in the header, beside the columns

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, row: int, message: str) -> InputError:
        """An error at a row."""
        return InputError(f"{self.path}, line {self.lines[row]}: {message}")

    def position(self, column: ColumnKey) -> int:
        """The position of a column that the header must name exactly once."""
        if isinstance(column, int):
            return column
        if self.header.count(column) > 1:
            raise InputError(f"{self.path}: the header names the column {column!r} twice; remove one")
        if column in self.header:
            return self.header.index(column)
        if not any(self.header):
            raise InputError(f"{self.path}: needs a column {column!r}; add a header")
        names = some([shown(name) for name in self.header])
        raise InputError(f"{self.path}: needs a column {column!r}; its header has {names}")

    def strings(self, column: ColumnKey) -> pa.Array:
        """A column's cells as an Arrow array. A row that is too short has an empty cell."""
        position = self.position(column)
        indices = pa.array(self.starts + position, mask=self.counts <= position)
        return self.cells.take(indices).fill_null("")

    def texts(self, column: ColumnKey) -> list[str]:
        """A column's cells, stripped and in their own letter case."""
        return self.strings(column).to_pylist()

    def blanks(self, column: ColumnKey) -> np.ndarray:
        """Which cells of a column are empty."""
        return as_mask(pc.equal(self.strings(column), ""))

    def refuse_blanks(self, column: ColumnKey, blank: np.ndarray) -> None:
        """Raise an error at the first of these empty cells, if there is one."""
        self._refuse(column, blank, "is empty; fill it in or remove the row, and check the file's end")

    def numbers(self, column: ColumnKey, empty: float | None = None, missing: bool = False) -> np.ndarray:
        """A column's numbers: complex if any cell is written so, and otherwise real.

        An empty cell is refused unless `empty` stands for it. So is NaN or Inf, unless `missing` allows it.
        """
        cells = self.strings(column)
        blank = as_mask(pc.equal(cells, ""))
        if empty is None:
            self.refuse_blanks(column, blank)
        if blank.any():
            cells = pc.if_else(pa.array(blank), "0", cells)
        values = self._all_at_once(cells)
        if values is None:
            values = self._one_by_one(column, cells.to_pylist(), missing)
        if not missing:
            self._refuse(column, ~np.isfinite(values), "is not a finite number; correct it or remove the row")
        return np.where(blank, empty or 0.0, values)

    def floats(self, column: ColumnKey, empty: float | None = None, missing: bool = False) -> np.ndarray:
        """The same, for a column that must be real."""
        values = self.numbers(column, empty, missing)
        if np.iscomplexobj(values):
            self._refuse(column, np.abs(values.imag) > 0, "is complex, where a real number belongs")
        return np.ascontiguousarray(values.real)

    def integers(self, column: ColumnKey) -> np.ndarray:
        """A column of whole numbers."""
        values = self.floats(column)
        not_whole = (values != np.rint(values)) | (np.abs(values) > _LARGEST_EXACT_INTEGER)
        self._refuse(column, not_whole, "is not a whole number")
        return values.astype(np.int64)

    def _all_at_once(self, cells: pa.Array) -> np.ndarray | None:
        """The fast way, for plain real numbers."""
        if self._decimal_mark == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None  # a point may separate thousands
            cells = pc.replace_substring(cells, ",", ".")
        try:
            pc.cast(cells[:50], pa.float64())  # a failure costs as much as a success, so fail early
            return pc.cast(cells, pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return None

    def _one_by_one(self, column: ColumnKey, cells: list[str], missing: bool) -> np.ndarray:
        mark = self._decimal_mark or max(decimal_marks(cells), default=None)  # a point, if both occur
        values = np.empty(len(cells), complex)
        for row, cell in enumerate(cells):
            try:
                values[row] = cell_number(cell, mark)
            except ValueError as error:
                if not (missing and is_missing(cell)):
                    raise self._cell_error(column, row, str(error)) from None
                values[row] = np.nan
        written_complex = any(cell.rstrip(")").endswith(("i", "j", "I", "J")) for cell in cells)
        return values if written_complex else values.real

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark of the whole table, if its cells prove one."""
        sample = self.cells
        if len(sample) > _SAMPLE_CELLS:  # at random, since a fixed stride could meet only one column
            sample = sample.take(
                np.unique(np.random.default_rng(0).integers(len(sample), size=_SAMPLE_CELLS))
            )
        marks = decimal_marks(sample.to_pylist())
        if not marks and self.delimiter == ";":
            # Spreadsheets separate by semicolons where the comma is decimal, so 1,500 is 1.5 there.
            has_commas = pc.any(pc.match_substring_regex(self.cells, r"^-?\d+,\d+$")).as_py()
            return "," if has_commas else None
        return marks.pop() if len(marks) == 1 else None

    def _refuse(self, column: ColumnKey, wrong: np.ndarray, reason: str) -> None:
        if wrong.any():
            raise self._cell_error(column, int(wrong.argmax()), reason)

    def _cell_error(self, column: ColumnKey, row: int, reason: str) -> InputError:
        position = self.position(column)
        cell = self.strings(column)[row].as_py()
        name = shown(self.header[position]) if self.header[position] else position + 1
        return self.error(row, f"{shown(cell) if cell else 'the cell'} in column {name} {reason}")


def read_rows(
    path: Path, sheet: str | None = None, names: Sequence[str] | None = None, limit: Limit | None = None
) -> Table:
    """Read a text file or a workbook's sheet. `names` stand in for the file's own header, if it has one."""
    start = read_start(path)
    if start.startswith(_OLD_WORKBOOK):
        raise InputError(f"{path}: is an old or encrypted Excel workbook; save it as plain .xlsx or CSV")
    if start.startswith(_ZIP):
        from frfupdate.formats.tables.xlsx import read_sheet  # openpyxl is slow to import

        return _below_header(path, rows_from_lists(path, read_sheet(path, sheet, limit)), names)
    if sheet is not None:
        raise InputError(f"{path}: is not a workbook, so it has no sheet {sheet!r}; remove `sheet`")
    if limit:
        limit.check_text(path)
    return table_of_text(path, read_text_file(path), names)


def is_workbook(start: bytes) -> bool:
    """Whether a file begins as a workbook does."""
    return start.startswith((_ZIP, _OLD_WORKBOOK))


def table_of_text(path: Path, file: TextFile, names: Sequence[str] | None) -> Table:
    """The table in a text file that is already cut into cells."""
    aligned_lines = []
    if file.lines is not None:
        aligned_lines = [file.lines[line - 1].as_py() for line in file.rows.lines[:_MAX_TITLE_ROWS].tolist()]
    table = _below_header(path, file.rows, names, file.delimiter, aligned_lines)
    check_last_line(table, file.last_character)
    return table


def table_of_rows(
    path: Path,
    own_names: Sequence[str],
    cells_by_line: dict[int, list[str]],
    names: Sequence[str] | None = None,
) -> Table:
    """A table whose layout its format fixes. `names` stand in for its own."""
    if not cells_by_line:
        raise InputError(f"{path}: has no rows of data; export it again")
    kept = [trimmed(row) for row in cells_by_line.values()]
    counts = np.array([len(row) for row in kept])
    cells = pa.array([cell for row in kept for cell in row] or [""], pa.large_string())
    rows = Rows(cells, np.cumsum(counts) - counts, counts, np.array(list(cells_by_line)))
    return table_under(path, own_names, rows, names)


def table_under(path: Path, own_names: Sequence[str], rows: Rows, names: Sequence[str] | None) -> Table:
    """The same, from rows that are already cut."""
    if names and len(names) != len(own_names):
        raise InputError(f"{path}: has {len(own_names)} columns, but `columns` names {len(names)}; name each")
    return _table(path, rows, own_names, names)


def check_last_line(table: Table, text: str) -> None:
    """Refuse a table whose `text`, of which the end is enough, stops in the middle of a number."""
    if text.endswith("\n"):
        return
    if looks_cut(table.strings(len(table.header) - 1)[-_LAST_NUMBERS:].to_pylist()):
        raise table.error(
            -1,
            "the file seems to stop in the middle of a number; copy it again or, if it is whole, end its "
            "last line",
        )


def _below_header(
    path: Path,
    rows: Rows,
    names: Sequence[str] | None,
    delimiter: str = "",
    aligned_lines: Sequence[str] = (),
) -> Table:
    """Tell the title, the header and the data apart."""
    first_cells = rows.cells.take(rows.starts)
    is_data = ~as_mask(pc.match_substring_regex(first_cells, COMMENT))
    first = [rows.row(position) for position in range(min(len(rows.lines), _MAX_TITLE_ROWS))]
    last = [rows.row(position) for position in np.flatnonzero(is_data)[-LAST_ROWS:].tolist()]
    header = find_header(first, last, list(aligned_lines))
    is_data[: header.data_start] = False
    title_rows = [row for at, row in enumerate(first[: int(is_data.argmax())]) if at not in header.rows]
    if names and len(names) == len(header.names) + len(header.settings):
        names = names[: len(header.names)]
    if names and len(names) != len(header.names):
        title_rows.append(header.names)  # it cannot be matched to the columns, so its units are the title's
    title = "\n".join(" ".join(row) for row in title_rows)
    _drop_repeated_header(rows, is_data, [first[position] for position in sorted(header.rows)])
    if not is_data.any():
        raise InputError(f"{path}: has no rows of data; export it again")
    data = Rows(rows.cells, rows.starts[is_data], rows.counts[is_data], rows.lines[is_data])
    own_names = header.names
    if not own_names and not names:
        own_names = [""] * int(np.median(data.counts) + 0.5)
    return replace(_table(path, data, own_names, names, delimiter, title), settings=header.settings)


def _drop_repeated_header(rows: Rows, is_data: np.ndarray, header_rows: list[list[str]]) -> None:
    """Files joined end to end repeat their header. One with other units stays, to be refused."""
    first_cells = rows.cells.take(rows.starts)
    for row in header_rows:
        for position in np.flatnonzero(is_data & as_mask(pc.equal(first_cells, row[0]))).tolist():
            is_data[position] = rows.row(position) != row


def _table(
    path: Path,
    rows: Rows,
    own_names: Sequence[str],
    names: Sequence[str] | None,
    delimiter: str = "",
    title: str = "",
) -> Table:
    used_names = _tidied(names or own_names)
    width = len(used_names)
    too_long = rows.counts > width
    if too_long.any():
        row = int(too_long.argmax())
        raise InputError(
            f"{path}, line {rows.lines[row]}: has {rows.counts[row]} cells where the table has {width} "
            "columns; name every column, and separate cells with semicolons if numbers have decimal commas"
        )
    if width * len(rows.lines) > _MAX_PADDING_FACTOR * len(rows.cells) + _HARMLESS_PADDING:
        raise InputError(f"{path}: most rows are far shorter than the header; check the separator")
    return Table(
        path=path,
        header=tuple(name.lower() for name in used_names),
        lines=rows.lines,
        cells=rows.cells,
        starts=rows.starts,
        counts=rows.counts,
        delimiter=delimiter,
        title=title,
        names=used_names,
        renamed=bool(names),
        replaced_names=_tidied(own_names) if names and len(own_names) == width else (),
    )


def _tidied(names: Sequence[str]) -> tuple[str, ...]:
    """With single spaces, and plain forms of characters such as ² and the no-break space."""
    return tuple(" ".join(unicodedata.normalize("NFKC", name).split()) for name in names)
