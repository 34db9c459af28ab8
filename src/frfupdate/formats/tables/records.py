"""A time record as a table, with one row for each sample."""

from functools import partial
from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import Name, describe, with_given_unit
from frfupdate.formats.common.numerals import is_numeric, without_unit
from frfupdate.formats.common.recording import RecordHints, Recording, rate_of, rate_of_step
from frfupdate.formats.common.text import shown
from frfupdate.formats.tables.files import read_any_table
from frfupdate.formats.tables.headings import notes_of
from frfupdate.formats.tables.limits import RECORDS
from frfupdate.formats.tables.record_columns import NamedColumn, recording_of
from frfupdate.formats.tables.table import Table

_JUDGED_ROWS = 100


def read_table_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """The one recording in a text table, a workbook or a Parquet file."""
    table = read_any_table(path, RECORDS, hints.sheet, hints.columns)
    return [table_recording(table, columns_of(table), hints)]


def table_recording(table: Table, columns: list[NamedColumn], hints: RecordHints) -> Recording:
    """From those columns of a table."""
    path = table.path
    rate = None
    if step := table.settings.get("increment"):  # an oscilloscope's, whose first column counts the samples
        rate = rate_of_step(path, step.replace(",", "."), hints.rate) * rate_of(path, table.floats(0))
        columns = columns[1:]
    return recording_of(path, columns, hints, rate, notes_of(table))


def columns_of(table: Table, is_ambient: bool = False) -> list[NamedColumn]:
    """Every column, with what its name says."""
    own_names = table.replaced_names or table.names
    return [
        NamedColumn(
            text, _name(table, position, is_ambient), partial(table.floats, position), own_names[position]
        )
        for position, text in enumerate(table.names)
    ]


def _name(table: Table, position: int, is_ambient: bool) -> Name:
    """Where `columns` replaces the header, the units in that header still count."""
    name = describe(table.names[position])
    may_be_empty = is_ambient and name.dof  # it is then named as a dead channel
    if not (may_be_empty or (table.renamed and name.role)):
        cells = table.strings(position)[:_JUDGED_ROWS].to_pylist()
        is_unit_column = table.header[position].endswith(("unit", "units"))
        if (is_unit_column or not name.role) and not any(is_numeric(without_unit(cell)) for cell in cells):
            return name._replace(role="skip")  # such as remarks, or the time of day
    if not table.replaced_names or name.role == "skip":
        return name
    own = describe(table.replaced_names[position])
    if name.role and own.role in ("time", "force", "response") and own.role != name.role:
        raise InputError(
            f"{table.path}: `columns` calls column {position + 1} the {name.role}, but its header says "
            f"{shown(table.replaced_names[position])}; correct one"
        )
    return name._replace(
        unit=with_given_unit(own.unit, name.unit),
        dof=name.dof or own.dof,
        quantity=name.quantity or own.quantity,
    )
