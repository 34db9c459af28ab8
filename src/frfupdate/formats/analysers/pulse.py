"""FRFs from the ASCII export of Brüel & Kjær PULSE.

Each function has a header of `Key:` and value, then rows of a count, the frequency, and the real and
imaginary parts, then a trailer of tags. The export of a group holds several functions, end to end.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.frf_record import Hints, Record
from frfupdate.formats.common.text import decode_lines, read_text, shown, some
from frfupdate.formats.tables.layout import split

_SIGNATURE = re.compile(r'(?im)^[ "]*Header Size:[ "]*([\t;,])')
_COLUMNS = ("count", "frequency", "real", "imag")


@dataclass
class _Function:
    line: int
    header: dict[str, str] = field(default_factory=dict)  # by key in lower case
    rows: dict[int, list[str]] = field(default_factory=dict)  # by line

    @property
    def kind(self) -> str:
        return self.header.get("function") or self.header.get("title", "")

    @property
    def is_frf(self) -> bool:
        named = not self.kind or re.search(r"(?i)frequency ?response|\bFRF\b|\bH[123v]\b", self.kind)
        return bool(named) and self.header.get("data type", "").lower() == "complex"


def is_pulse(path: Path, start: bytes) -> bool:
    """Whether a file begins with PULSE's header."""
    text = decode_lines(start)[:5000]
    return _SIGNATURE.search(text) is not None and "x-axis size" in text.lower()


def read_pulse_records(path: Path, hints: Hints) -> list[Record]:
    """The complex frequency responses. PULSE names signals, not DOFs, so a study must label them."""
    functions = _functions(read_text(path))
    others = [
        f"{shown(function.kind)} ({function.header.get('data type', 'unknown').lower()[:20]} values)"
        for function in functions
        if not function.is_frf
    ]
    records = [_record(path, function) for function in functions if function.is_frf]
    if not records:
        raise InputError(
            f"{path}: holds no complex FRF, but {some(others)}; export Frequency Response H1 from PULSE, "
            "with complex values"
        )
    if others:
        for record in records:
            record.guesses["skipped"] = f"these functions were not used: {some(others)}"
    return records


def _functions(text: str) -> list[_Function]:
    signature = _SIGNATURE.search(text)
    delimiter = signature[1] if signature else "\t"
    functions: list[_Function] = []
    for number, line in enumerate(text.split("\n"), 1):
        cells = split(line, delimiter)
        key = cells[0].partition(":")[0].lower() if cells else ""
        if key == "header size":
            functions.append(_Function(number))
        if not functions or not key:
            continue
        if key[0].isdigit():
            functions[-1].rows[number] = cells
        else:
            functions[-1].header.setdefault(key, next(filter(None, cells[1:]), ""))
    return functions


def _record(path: Path, function: _Function) -> Record:
    from frfupdate.formats.tables.table import table_of_rows

    place = f"{path}, line {function.line}"
    header = function.header
    size = header.get("x-axis size", "")
    if size != str(len(function.rows)):
        raise InputError(
            f"{place}: its X-Axis size is {shown(size)}, but {len(function.rows)} rows follow; export again"
        )
    for number, cells in function.rows.items():
        if len(cells) != len(_COLUMNS):
            raise InputError(
                f"{path}, line {number}: has {len(cells)} cells, not a count, a frequency, and a real and an "
                "imaginary part; export one spectrum of each function"
            )
    table = table_of_rows(path, _COLUMNS, function.rows)
    with np.errstate(all="ignore"):
        values = table.floats("real", missing=True) + 1j * table.floats("imag", missing=True)
    record = Record(place, header.get("title", ""), table.floats("frequency"), values, lines=table.lines)
    if unit := header.get("x-axis unit"):
        record.take_frequency_unit(unit)
    if unit := header.get("amplitudeunit"):
        record.take_unit(unit)
    elif header.get("signalunit") and header.get("refsignalunit"):
        record.take_unit(f"({header['signalunit']})/({header['refsignalunit']})")
    return record
