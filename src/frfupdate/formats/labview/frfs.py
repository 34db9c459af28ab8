"""FRFs from a LabVIEW measurement file (.lvm).

Each segment is a table whose channels are named as the columns of any FRF table are, such as Magnitude and
Phase, and whose header gives their units.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from frfupdate.formats.common.frf_record import Hints, Record
from frfupdate.formats.common.text import decode_lines, shown, some
from frfupdate.formats.tables.frf_columns import describe
from frfupdate.formats.uff.frfs import OnlyTimeRecordsError

if TYPE_CHECKING:
    from frfupdate.formats.labview.segments import Segment

_SIGNATURE = re.compile(r"(?i)LabVIEW Measurement\W+Writer_Version")


def is_labview(path: Path, start: bytes) -> bool:
    """Whether a file begins as LabVIEW's do."""
    return _SIGNATURE.search(decode_lines(start)[:2000]) is not None


def read_labview_records(path: Path, hints: Hints) -> list[Record]:
    """The FRFs of every segment. The file names no DOFs, unless its channels' names do."""
    from frfupdate.formats.labview.segments import read_segments
    from frfupdate.formats.tables.frf_sheet import read_sheet_records

    records = []
    for segment in read_segments(path):
        names = _column_names(segment, hints)
        filled = segment if segment.has_axis else _with_axis(segment)
        records += read_sheet_records(filled.table(names, hints.columns), hints)
    return records


def _with_axis(segment: "Segment") -> "Segment":
    import pyarrow as pa
    import pyarrow.compute as pc

    start, step = map(float, segment.axis())
    rows = segment.rows
    is_first = np.zeros(len(rows.cells), bool)
    is_first[rows.starts] = True
    axis = pa.array([f"{start + step * row:.15E}" for row in range(len(rows.lines))], rows.cells.type)
    return segment._replace(rows=rows._replace(cells=pc.replace_with_mask(rows.cells, is_first, axis)))


def _column_names(segment: "Segment", hints: Hints) -> list[str]:
    from frfupdate.formats.labview.segments import AXIS

    channels = [name for name in segment.channels if name != AXIS]
    roles = {describe(name).role for name in channels}
    has_parts = not roles.isdisjoint({"real", "imag", "magnitude", "phase"})
    if not (has_parts or hints.columns) and segment.tag("X_Dimension", 0) == "Time":
        raise OnlyTimeRecordsError(
            f"{segment.path}, line {segment.line}: holds no FRF, but time records "
            f"({some([shown(name) for name in channels])}); list it under `records` in a study"
        )
    names = []
    for position, name in enumerate(segment.channels):
        unit = segment.unit(position)
        if name != AXIS:
            names.append(f"{name} [{unit}]")
        elif "frequency" in roles:
            names.append("skip")  # a channel holds the frequencies, and this column counts them
        else:
            unit = unit or re.sub("(?i)^frequency", "", segment.tag("X_Dimension", position))
            names.append(f"frequency [{unit.strip(' ()[]')}]")
    return names
