"""The time records of a LabVIEW measurement file (.lvm).

A segment is one call of the writer: a hit of its own, or a block of a longer run. Its times tell which.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from frfupdate.core.units import seconds_in
from frfupdate.errors import InputError
from frfupdate.formats.common.recording import (
    FEWEST_SAMPLES,
    MOST_JITTER,
    RecordHints,
    Recording,
    check_length,
    rate_of_step,
)
from frfupdate.formats.common.text import shown
from frfupdate.formats.labview.segments import AXIS, Segment, read_segments
from frfupdate.formats.tables.limits import RECORDS
from frfupdate.formats.tables.record_columns import NamedColumn, recording_of
from frfupdate.formats.tables.records import columns_of
from frfupdate.formats.tables.unit_row import with_units


def read_labview_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """One recording for each stretch of segments whose times run on without a gap."""
    RECORDS.check_text(path)
    recordings = [
        recording_of(path, columns, hints)
        for names, alike in groupby(read_segments(path), _column_names)
        for columns in _stretches(list(alike), names, hints)
    ]
    if len(recordings) == 1:
        return recordings
    return [replace(recording, part=f"record {number}") for number, recording in enumerate(recordings, 1)]


def _column_names(segment: Segment) -> list[str]:
    dimension = segment.tag("X_Dimension", 0)
    if dimension.lower().startswith("freq"):
        raise InputError(
            f"{segment.path}, line {segment.line}: its X axis is {shown(dimension)}, not time; name a file "
            "of FRFs with `file`"
        )
    units = [segment.unit(column) for column in range(len(segment.channels))]
    time = dimension if dimension.lower().startswith("time") else "time"  # which may hold a unit
    return with_units([time if name == AXIS else name for name in segment.channels], units)


def _stretches(segments: list[Segment], names: list[str], hints: RecordHints) -> Iterator[list[NamedColumn]]:
    """The columns of segments that have the same channels, joined, and cut where the times jump."""
    given = hints.columns
    if given and len(given) == sum(name != AXIS for name in segments[0].channels):  # only the channels
        rest = iter(given)
        given = ["time" if name == AXIS else next(rest) for name in segments[0].channels]
    by_segment = [_columns(segment, names, given, hints.rate) for segment in segments]
    first = by_segment[0]
    used = [position for position, column in enumerate(first) if column.name.role != "skip"]
    values = {at: np.concatenate([columns[at].read() for columns in by_segment]) for at in {0, *used}}
    for start, end in pairwise([0, *_jumps(segments, values[0]), None]):
        yield [first[at]._replace(read=partial(np.array, values[at][start:end])) for at in used]


def _columns(
    segment: Segment, names: list[str], given: Sequence[str] | None, rate: float | None
) -> list[NamedColumn]:
    table = segment.table(names, given)
    columns = columns_of(table)
    if not segment.has_axis:
        start, step = segment.axis()
        size = seconds_in(columns[0].name.unit) or 1.0  # an unknown unit is refused with the column
        per_unit = rate_of_step(segment.path, step, rate and rate * size)
        columns[0] = columns[0]._replace(read=lambda: float(start) + np.arange(len(table)) / per_unit)
    return columns


def _jumps(segments: list[Segment], times: np.ndarray) -> list[int]:
    """The rows at which a segment, with or without a header of its own, does not continue the last."""
    check_length(segments[0].path, len(times))
    starts: list[int] = []
    end = 0
    for segment in segments:
        rows = len(segment.rows.lines)
        starts += range(end, end + rows, segment.samples if segment.samples >= FEWEST_SAMPLES else rows)
        end += rows
    steps = np.diff(times)
    step = np.median(steps)
    return [row for row in starts[1:] if abs(steps[row - 1] - step) > MOST_JITTER * step]
