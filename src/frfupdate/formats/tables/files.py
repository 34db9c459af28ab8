"""A table from text, a workbook or Parquet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.common.text import read_start
from frfupdate.formats.tables.limits import Limit
from frfupdate.formats.tables.parquet import is_parquet, read_parquet_rows
from frfupdate.formats.tables.table import Table, read_rows


def read_any_table(
    path: Path, limit: Limit, sheet: str | None = None, names: Sequence[str] | None = None
) -> Table:
    """`names` stand in for the file's own header, if it has one."""
    if sheet is not None or not is_parquet(read_start(path)):
        return read_rows(path, sheet, names, limit)
    return renamed(read_parquet_rows(path, limit), names)


def renamed(table: Table, names: Sequence[str] | None) -> Table:
    """A Parquet file's table under other names, if there are any."""
    if not names:
        return table
    if len(names) != len(table.names):
        raise InputError(
            f"{table.path}: has {len(table.names)} columns, but `columns` names {len(names)}; name each"
        )
    header = tuple(name.lower() for name in names)
    return replace(table, header=header, names=tuple(names), renamed=True, replaced_names=table.names)
