"""Measured modes from a file of any format, which is told by its content."""

from pathlib import Path

from frfupdate.errors import InputError
from frfupdate.formats.common.frf_record import Hints
from frfupdate.formats.common.mode_record import StoredModes
from frfupdate.formats.common.text import read_start
from frfupdate.formats.frf_files import read_all_records
from frfupdate.formats.tables.files import read_any_table
from frfupdate.formats.tables.limits import MODES
from frfupdate.formats.tables.measured_modes import read_measured_table
from frfupdate.formats.uff.frfs import is_uff
from frfupdate.formats.uff.modes import read_uff_modes


def read_measured_modes(path: Path, sheet: str | None = None) -> StoredModes:
    """The modes in a universal file or a table."""
    if sheet is None and is_uff(path, read_start(path)):
        return read_uff_modes(path)
    return read_measured_table(read_any_table(path, MODES, sheet))


def holds_measured_modes(path: Path) -> bool:
    """Whether the file is a table of modes, or a universal file with modes and no FRFs."""
    start = read_start(path)
    if (
        not is_uff(path, start)
        and b"mode" not in start.lower()
        and not start.startswith((b"PK", b"PAR1", b"\xff\xfe"))
    ):
        return False
    try:
        read_measured_modes(path)
    except InputError:
        return False
    try:
        return not (is_uff(path, start) and read_all_records(path, Hints()))
    except InputError:
        return True
