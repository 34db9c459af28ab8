"""The modes of all the setups of an ambient test, with the findings on them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.frf import Dof
from frfupdate.core.notes import Notes, Progress, silent
from frfupdate.errors import InputError
from frfupdate.experiment.ambient.setups import read_setups
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.formats.common.text import some
from frfupdate.modal.ambient.identification import AmbientModes, Setup, identify_ambient

SHORT_RECORD = Code("short_record", Severity.CAUTION)
COMPLEX_SHAPES = Code("complex_modes", Severity.CAUTION)
PARTIAL_SHAPE = Code("partial_shape", Severity.NOTE)

# A record of n time constants gives a mode's damping to 1 / √n at best, and a short one overstates it.
_FEWEST_TIME_CONSTANTS = 10
_FEWEST_CYCLES = 100  # that many time constants, at 1.6 % damping
_MOST_COMPLEXITY = 0.1  # a phase of 18°


class AmbientTest(NamedTuple):
    """The modes, and what was found on the way to them."""

    found: AmbientModes
    notes: Notes


def identify_test(
    entries: Sequence[AmbientRecord],
    fit: FitSection,
    folder: Path,
    own_axes: bool,
    progress: Progress = silent,
) -> AmbientTest:
    """The modes between the ends of the study's bands. There may be none."""
    band = min((low for low, _ in fit.band), default=0.0), max((high for _, high in fit.band), default=np.inf)
    choices = fit.identification
    by_entry = []
    notes = Notes()
    for entry in entries:
        setups, own = read_setups(entry, folder, own_axes, band, choices.add, progress)
        by_entry.append(setups)
        notes += own
    _check_references(entries, by_entry)
    found = identify_ambient([setup for setups in by_entry for setup in setups], choices.add, choices.drop)
    longest = max(setup.seconds for setups in by_entry for setup in setups)
    findings = [*_short_records(found, band[0], longest), *_of_shapes(found)]
    return AmbientTest(found, notes + Notes(findings, list(_method(found))))


def _check_references(entries: Sequence[AmbientRecord], by_entry: Sequence[Sequence[Setup]]) -> None:
    waiting: list[tuple[str, set[Dof]]] = [
        (entry.ambient, {dof for setup in setups for dof in setup.dofs})
        for entry, setups in zip(entries, by_entry, strict=True)
    ]
    name, joined = waiting.pop(0)
    while linked := [each for each in waiting if each[1] & joined]:
        joined = joined.union(*(dofs for _, dofs in linked))
        waiting = [each for each in waiting if each not in linked]
    if waiting:
        raise InputError(
            f"measurements: {waiting[0][0]} shares no sound channel with {name}, so their shapes cannot be "
            "joined; give the reference sensors the same DOF in each setup, and check that they work"
        )


def _short_records(found: AmbientModes, low_hz: float, longest: float) -> Iterator[Finding]:
    modes = found.modes
    assert modes.damping is not None
    needed = (
        np.maximum(_FEWEST_TIME_CONSTANTS / (2 * np.pi * modes.damping), _FEWEST_CYCLES) / modes.natural_hz
    )
    short = np.flatnonzero(found.seconds < needed)
    if len(short):
        message = (
            f"A record of {found.seconds[short[0]]:.3g} s is too short for the "
            f"{_named(modes.natural_hz[short])}. The damping is rough there, and a lower mode may be missed. "
            f"Record for {needed.max():.0f} s or more."
        )
        yield Finding(SHORT_RECORD, _named(modes.natural_hz[short]), message)
    elif low_hz and low_hz * longest < _FEWEST_CYCLES / 2:
        message = (
            f"A record of {longest:.3g} s is too short for modes near the band's start at {low_hz:g} Hz. "
            f"Record for {_FEWEST_CYCLES / low_hz:.0f} s or more, or start the band higher."
        )
        yield Finding(SHORT_RECORD._replace(severity=Severity.NOTE), "band", message)


def _of_shapes(found: AmbientModes) -> Iterator[Finding]:
    natural_hz = found.modes.natural_hz
    if len(natural_hz) and np.median(found.complexity) > _MOST_COMPLEXITY:
        message = (
            "Most shapes are far from real, so the channels differ in phase. Name any velocity or "
            "displacement in `columns`, as in `vel 5X`, and check that all channels were sampled together."
        )
        yield Finding(COMPLEX_SHAPES, "measurements", message)
    partial = np.isnan(found.modes.shapes).any(axis=0)
    if partial.any():
        message = (
            f"Some setups, or their references, do not show the {_named(natural_hz[partial])}. A shape "
            "is unknown at the DOFs of such a setup."
        )
        yield Finding(PARTIAL_SHAPE, _named(natural_hz[partial]), message)


def _named(natural_hz: np.ndarray) -> str:
    return f"mode{'s' if len(natural_hz) > 1 else ''} at {some([f'{hz:.4g}' for hz in natural_hz], 6)} Hz"


def _method(found: AmbientModes) -> Iterator[tuple[str, str]]:
    text = f"{len(found.modes.natural_hz)}, by stochastic subspace identification"
    if len(found.drifts) > 1:
        text += f". The setups' frequencies span {100 * np.ptp(found.drifts):.2g} %"
    if found.added.any():
        text += f". The study adds the {_named(found.modes.natural_hz[found.added])}"
    yield "Ambient modes", text
    if found.left_out:
        yield (
            "Not taken for modes",
            ", ".join(f"{each.frequency_hz:.4g} Hz ({each.reason})" for each in found.left_out),
        )
