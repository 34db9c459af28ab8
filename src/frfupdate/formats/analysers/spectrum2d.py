"""FRFs from an analyser's CSV that begins `CSVFormatType;Spectrum2DComplex`.

Rows of a key and its values come first. Then follow a row of column names and a row of units, which both
begin with an apostrophe, and the data: the frequency, and a real and an imaginary column for each signal.
"""

import re
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.frf_record import Hints, Record
from frfupdate.formats.common.numerals import cell_number, decimal_marks
from frfupdate.formats.common.text import decode_lines, read_text, shown, some
from frfupdate.formats.tables.layout import split

_SIGNATURE = re.compile(r'(?im)^[ "]*CSVFormatType[ "]*([\t;,])[ "]*Spectrum2D')
_REMEDY = "export the FRFs again, as complex values"

Header = dict[str, list[str]]  # the values of each key, which is in lower case


def is_spectrum2d(path: Path, start: bytes) -> bool:
    """Whether a file begins with this format's name."""
    return _SIGNATURE.search(decode_lines(start)[:2000]) is not None


def read_spectrum2d_records(path: Path, hints: Hints) -> list[Record]:
    """The signals that are FRFs. The file names no DOFs, so a study must label them."""
    from frfupdate.formats.tables.frf_sheet import read_sheet_records
    from frfupdate.formats.tables.table import check_last_line, table_of_rows

    text = read_text(path)
    header, rows = _header_and_rows(text)
    kind = _value(header, "csvformattype")
    if kind.lower() != "spectrum2dcomplex":
        raise InputError(f"{path}: is of the type {shown(kind)}, which has no phase; {_REMEDY}")
    if _value(header, "datalength") != str(len(rows)):
        length = shown(_value(header, "datalength"))
        raise InputError(f"{path}: its DataLength is {length}, but {len(rows)} rows follow; {_REMEDY}")
    names, others = _column_names(path, header)
    if _value(header, "axisvalueexists") == "0":
        _add_axis(path, header, rows, width=len(names))
    table = table_of_rows(path, names, rows, hints.columns)
    check_last_line(table, text)
    records = read_sheet_records(table, hints)
    if not hints.columns:
        frf_names = [name for name in header["name"] if name not in others]
        for record, name in zip(records, frf_names, strict=False):
            record.name = name
            if others:
                record.guesses["skipped"] = f"these signals are not FRFs, and were not used: {some(others)}"
    return records


def _header_and_rows(text: str) -> tuple[Header, dict[int, list[str]]]:
    signature = _SIGNATURE.search(text)
    delimiter = signature[1] if signature else ";"
    header: Header = {}
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        cells = split(line, delimiter)
        if not cells:
            continue
        in_data = rows or "'" in header
        if in_data and cells[0] != "'":
            rows[number] = cells
        else:
            header[cells[0].lower()] = cells[1:]  # of the two rows with an apostrophe, the units stay
    return header, rows


def _value(header: Header, key: str, signal: int = 0) -> str:
    values = header.get(key, [])
    return values[signal] if signal < len(values) else ""


def _column_names(path: Path, header: Header) -> tuple[list[str], list[str]]:
    """A name for each column that the reader of tables understands, and the signals that are not FRFs."""
    names = [f"frequency [{_value(header, 'axisunit')}]"]
    others = []
    for signal, name in enumerate(header.get("name", [])):
        if "frf" in _value(header, "functiontype", signal).lower():
            unit = _value(header, "unit", signal) or _value(header, "'", 2 * signal)
            names += [f"{signal + 1} real [{unit}]", f"{signal + 1} imag [{unit}]"]
        else:
            names += ["skip", "skip"]
            others.append(name)
    if len(others) == len(header.get("name", [])):
        kinds = some([shown(kind) for kind in header.get("functiontype", [])]) or "nothing"
        raise InputError(f"{path}: holds no FRF, but {kinds}; {_REMEDY}")
    return names, others


def _add_axis(path: Path, header: Header, rows: dict[int, list[str]], width: int) -> None:
    """Put the frequencies of `First` and `Delta` before the values of each row."""
    texts = [_value(header, "first"), _value(header, "delta")]
    mark = next(iter(decimal_marks(texts)), None)
    try:
        first, delta = (cell_number(text, mark).real for text in texts)
    except ValueError:
        raise InputError(f"{path}: its First and Delta are not numbers; {_REMEDY}") from None
    for frequency, cells in zip(first + delta * np.arange(len(rows)), rows.values(), strict=True):
        if len(cells) == width and not cells[0]:
            del cells[0]
        cells.insert(0, f"{frequency:.15E}")
