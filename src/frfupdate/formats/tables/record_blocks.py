"""A long time record as a table, in blocks. Cells that are empty or NaN are missing samples."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from frfupdate.errors import InputError
from frfupdate.formats.common.recording import BLOCK_SAMPLES, FEWEST_SAMPLES, RecordHints, Recording
from frfupdate.formats.common.text import read_blocks, read_start
from frfupdate.formats.tables.files import read_any_table, renamed
from frfupdate.formats.tables.limits import RECORDS
from frfupdate.formats.tables.parquet import is_parquet, refusing_damage, table_of_arrow
from frfupdate.formats.tables.record_columns import NamedColumn
from frfupdate.formats.tables.records import columns_of, table_recording
from frfupdate.formats.tables.rows import text_file_of
from frfupdate.formats.tables.table import Table, is_workbook, table_of_text

BLOCK_CHARACTERS = 2**23
_HEAD_ROWS = 100  # of data, which tell a table's layout and which of its columns are numbers
_INSTANT = pa.timestamp("ns")
_PARQUET_BUFFER = 2**18  # bytes for each column


def read_table_blocks(path: Path, hints: RecordHints) -> Iterator[Recording]:
    """A workbook is one block."""
    start = read_start(path)
    if hints.sheet is None and is_parquet(start):
        yield from _parquet_blocks(path, hints)
        return
    if hints.sheet is not None or is_workbook(start):
        tables = iter([read_any_table(path, RECORDS, hints.sheet, hints.columns)])
    else:
        tables = _text_tables(path, hints.columns)
    columns: list[NamedColumn] = []
    for table in tables:
        columns = columns or columns_of(table, is_ambient=True)
        yield table_recording(table, _reading(columns, partial(_samples, table, columns)), hints)


def _reading(columns: list[NamedColumn], read: Callable[[int], np.ndarray]) -> list[NamedColumn]:
    return [column._replace(read=partial(read, position)) for position, column in enumerate(columns)]


def _samples(table: Table, columns: list[NamedColumn], position: int) -> np.ndarray:
    if columns[position].name.role != "time":
        return table.floats(position, empty=np.nan, missing=True)
    with suppress(pa.ArrowInvalid):  # a date and time, as in 2022-04-11 08:36:24.897
        return _since_epoch(pc.cast(pc.replace_substring_regex(table.strings(position), "Z$", ""), _INSTANT))
    return table.floats(position)


def _since_epoch(instants: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.cast(pc.cast(instants, _INSTANT), pa.int64()).to_numpy() / 1e9


def _text_tables(path: Path, names: Sequence[str] | None) -> Iterator[Table]:
    """Each later block is read below the file's head, so that all have one layout."""
    texts = _long_texts(path)
    text = next(texts)
    first = table_of_text(path, text_file_of(path, text), names)
    head_lines = int(first.lines[:_HEAD_ROWS][-1])
    head = "".join(f"{line}\n" for line in text.split("\n", head_lines)[:head_lines])
    lines_before = text.count("\n")
    delimiter = first.delimiter
    yield first
    for text in texts:
        file = text_file_of(path, head + text, delimiter)
        is_new = file.rows.lines > head_lines
        lines = file.rows.lines + is_new * (lines_before - head_lines)
        # Lines as they are written serve only to place the header's units, which the first block has done.
        table = table_of_text(path, file._replace(rows=file.rows._replace(lines=lines), lines=None), names)
        kept = table.lines > head_lines
        lines_before += text.count("\n")
        yield replace(table, lines=table.lines[kept], starts=table.starts[kept], counts=table.counts[kept])


def _long_texts(path: Path) -> Iterator[str]:
    """At least one. A short rest goes with the one before it."""
    text = ""
    pieces: list[str] = []
    for piece in read_blocks(path):
        pieces.append(piece)
        if sum(map(len, pieces)) >= BLOCK_CHARACTERS:
            if text:
                yield text
            text, pieces = "".join(pieces), []
    yield text + "".join(pieces)


def _parquet_blocks(path: Path, hints: RecordHints) -> Iterator[Recording]:
    with refusing_damage(path), pq.ParquetFile(path, buffer_size=_PARQUET_BUFFER, pre_buffer=False) as file:
        count, width = file.metadata.num_rows, file.metadata.num_columns
        if not count * width:
            raise InputError(f"{path}: has no rows of data; export it again")
        rows = max(BLOCK_SAMPLES // width, _HEAD_ROWS)
        head = None
        batches = []
        for batch in file.iter_batches(rows, use_threads=False):
            batches.append(batch)
            count -= len(batch)
            if count and (count < FEWEST_SAMPLES or sum(map(len, batches)) < rows):
                continue
            data, batches = pa.Table.from_batches(batches), []
            if head is None:
                head = renamed(table_of_arrow(path, data.slice(0, _HEAD_ROWS)), hints.columns)
                columns = columns_of(head, is_ambient=True)
            yield table_recording(head, _reading(columns, partial(_numbers, data)), hints)


def _numbers(data: pa.Table, position: int) -> np.ndarray:
    column = data.column(position)
    if pa.types.is_timestamp(column.type):
        return _since_epoch(column)
    return pc.cast(column, pa.float64(), safe=False).to_numpy()
