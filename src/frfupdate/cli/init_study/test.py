"""The lines of a new study that describe its test."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.diagnostics.candidates.lines import inline
from frfupdate.errors import InputError
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.frf_section import MeasurementFile
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.record_section import RecordFiles, TimeRecords
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.formats.common.frf_record import Hints
from frfupdate.formats.common.recording import RecordHints
from frfupdate.formats.frf_files import read_all_records
from frfupdate.formats.mode_files import holds_measured_modes
from frfupdate.formats.point_files import carries_axes, read_points
from frfupdate.formats.record_files import holds_only_samples, read_recordings
from frfupdate.modal.identification import identify
from frfupdate.stages.identify_ambient import identify_ambient
from frfupdate.stages.measure import measure

_MOST_MODES = 12  # in the band that a study starts with
_BELOW_FIRST_MODE = 0.5
_ABOVE_LAST_MODE = 1.1
_HINTS = {
    "file": ["    # quantity: accelerance  # if the file does not say"],
    "ambient": [
        "    # rate: 256  # samples per second, if the file does not say",
        "    # columns: [1Z+, 2Z+]",
    ],
    "records": [
        "    # rate: 2048  # samples per second, if the file does not say",
        "    # columns: [force 1Z, 2Z]",
    ],
}

# A file without names does not show what it holds.
_OTHER_KINDS = {
    "file": " If these are time records, write `records` in place of `file`, or `ambient` without a force.",
    "records": " Without a force, write `ambient` in place of `records`.",
}


class TestLines(NamedTuple):
    """With what the model's lines need to know of the test."""

    lines: list[str]
    damping: str  # the line of the model
    size: float | None  # of its geometry, in m
    to_do: str  # what must be stated before its file can be read


def describe_test(test: Path, geometry: Path | None, named: Callable[[Path], str]) -> TestLines:
    """`named` gives a file's name as the study writes it."""
    geometry = geometry or _own_geometry(test)
    key, entry = _entry(test)
    band: list[float] = []
    has_damping, to_do = False, ""
    try:
        own_axes = geometry is not None and carries_axes(geometry)
        ambient = identify_ambient(
            [entry] if isinstance(entry, AmbientRecord) else [], FitSection(), Path(), own_axes
        )
        band, has_damping = _band(measure([entry], Path(), own_axes, ambient=ambient))
    except InputError as error:
        to_do = f"\nIt needs an edit first. {error}.{_OTHER_KINDS.get(key, '')}"
    lines = [
        "measurements:",
        f"  - {key}: {named(test)}",
        *_HINTS.get(key, []),
        f"band: {inline(band)}  # Hz; it holds the test's first modes" if band else "# band: [10, 500]  # Hz",
        "test:" if geometry else "# test:",
        f"  geometry: {named(geometry)}" if geometry else "  # geometry: points.csv  # the test's points",
        "  # align: {1: 101, 2: 230, 3: [0.1, 0.0, 0.05]}  # test points, each at a node or a place",
        "  # position: 0.002  # m; the standard deviation of the points' places",
        "  # sensor_mass: 0.005  # of each sensor; estimated if left out",
        "  # mass: {value: 3.3, std: 0.005}  # weighing the structure narrows the intervals",
    ]
    damping = (
        "  damping: measured  # each mode takes the test's ratio"
        if has_damping
        else "  damping: {modal: 0.01}"
    )
    return TestLines(lines, damping, _size(geometry), to_do)


def _entry(test: Path) -> tuple[str, Measurement]:
    """The key for what the file holds. If no reader takes it, its error is that of a file of FRFs."""
    name = str(test)
    if holds_measured_modes(test):
        return "modes", MeasuredModes(modes=name)
    records = TimeRecords(records=[RecordFiles(file=name)])
    if holds_only_samples(test):
        return "records", records
    try:
        read_all_records(test, Hints())
    except InputError:
        with suppress(InputError):
            read_recordings(test, RecordHints())
            return "records", records
        with suppress(InputError):
            (first, *_) = read_recordings(test, RecordHints(role="response", is_ambient=True))
            # A table of FRFs that lacks a column has no time, and must get the error of its own kind.
            if first.rate:
                return "ambient", AmbientRecord(ambient=name)
    return "file", MeasurementFile(file=name)


def _own_geometry(test: Path) -> Path | None:
    """A universal file of measurements may hold its points too."""
    try:
        return test if carries_axes(test) and len(read_points(test).numbers) else None
    except InputError:
        return None


def _size(geometry: Path | None) -> float | None:
    places = read_points(geometry).places if geometry else np.empty((0, 3))
    places = places[np.isfinite(places).all(axis=1)]
    return float(np.linalg.norm(np.ptp(places, axis=0))) if len(places) else None


def _band(measured: Measured) -> tuple[list[float], bool]:
    """One for the test's first modes, if it has any, and whether their damping is known."""
    frfs = measured.frfs
    modes = identify(frfs).modes if frfs else measured.modes[0]
    natural_hz = modes.natural_hz
    if not len(natural_hz):
        return [], False
    low, high = _BELOW_FIRST_MODE * natural_hz[0], _ABOVE_LAST_MODE * natural_hz[:_MOST_MODES][-1]
    if frfs:
        low = max(low, min(frf.frequency_hz[0] for frf in frfs))
        high = min(high, max(frf.frequency_hz[-1] for frf in frfs))
    if len(natural_hz) > _MOST_MODES:
        high = min(high, natural_hz[_MOST_MODES - 1 : _MOST_MODES + 1].mean())
    return [float(f"{low:.4g}"), float(f"{high:.4g}")], modes.damping is not None
