"""The recordings of one entry of `measurements`, checked one by one and against each other."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.errors import InputError
from frfupdate.experiment.measurements.record_section import RecordFiles, TimeRecords
from frfupdate.formats.common.channel_names import Role
from frfupdate.formats.common.recording import SAME_RATE, RecordHints, Recording, Signal, check_length
from frfupdate.formats.common.stated_units import meaning
from frfupdate.formats.common.text import shown, some
from frfupdate.formats.record_files import read_paired_recordings, read_recordings

_LARGEST_SAMPLE = np.float64(1e100)  # whose square is still a number


class Take(NamedTuple):
    """One time record of known sampling rate, with its signals by name."""

    file: str  # as the study names it
    recording: Recording
    rate: float
    forces: dict[str, Signal]
    responses: dict[str, Signal]

    @property
    def signals(self) -> dict[str, Signal]:
        return self.forces | self.responses

    @property
    def samples(self) -> int:
        return len(self.recording.forces[0].values)

    @property
    def place(self) -> str:
        """For a message."""
        return ", ".join(filter(None, [str(self.recording.path), self.recording.part]))


def checked_recordings(entry: TimeRecords, files: list[RecordFiles], folder: Path) -> list[Take]:
    """Every recording in those of the entry's files. All have one rate and one length."""
    variables: dict[Role, list[str]] = {}
    if entry.variables:
        time = [entry.variables.time] if entry.variables.time else []
        variables = {"force": entry.variables.force, "response": entry.variables.response, "time": time}
    hints = RecordHints(entry.columns, entry.sheet, variables, entry.rate)
    takes = []
    for each in files:
        if each.force:
            recordings = read_paired_recordings(folder / each.force, folder / each.name, hints)
        else:
            recordings = read_recordings(folder / each.name, hints)
        takes += [_take(each.name, recording, entry.rate) for recording in recordings]
    for take in takes:
        _check_signals(take)
        _check_alike(take, takes[0])
    _check_units(takes)
    return takes


def sampling_rate(recording: Recording, stated_rate: float | None) -> float:
    """The study's or the file's, which must agree."""
    rate = stated_rate or recording.rate
    if not rate:
        raise InputError(
            f"{recording.path}: states no sampling rate; add it to the study, as in `rate: 48000`"
        )
    if recording.rate and not math.isclose(recording.rate, rate, rel_tol=SAME_RATE):
        raise InputError(
            f"{recording.path}: has {recording.rate:g} samples per second, but `rate` says {rate:g}; remove "
            "`rate`, or correct the file's times"
        )
    return rate


def _take(file: str, recording: Recording, stated_rate: float | None) -> Take:
    rate = sampling_rate(recording, stated_rate)
    forces = {signal.name.lower(): signal for signal in recording.forces}
    return Take(
        file, recording, rate, forces, {signal.name.lower(): signal for signal in recording.responses}
    )


def _check_signals(take: Take) -> None:
    check_length(take.recording.path, take.samples)
    for name, signal in take.signals.items():
        which = f"{take.place}: {shown(signal.name)}"
        if len(signal.values) != take.samples:
            raise InputError(
                f"{which} has {len(signal.values)} samples, but the force has {take.samples}; export "
                "them together"
            )
        usable = np.abs(signal.values) < _LARGEST_SAMPLE
        if not usable.all():
            raise InputError(
                f"{which} is not a finite number at sample {usable.argmin() + 1}; export it again"
            )
        if not np.ptp(signal.values):
            role = "force" if name in take.forces else "response"
            raise InputError(
                f"{which} is constant, so it holds no {role}; leave out that record, or `skip` the "
                "channel in `columns`"
            )


def _check_alike(take: Take, first: Take) -> None:
    if not math.isclose(take.rate, first.rate, rel_tol=SAME_RATE):
        raise InputError(
            f"{take.place}: has {take.rate:g} samples per second, but {first.place} has {first.rate:g}; list "
            "them in separate entries"
        )
    if take.samples != first.samples:
        raise InputError(
            f"{take.place}: has {take.samples} samples, but {first.place} has {first.samples}; cut them to "
            "one length, or list them in separate entries"
        )
    # A hammer or a sensor may rove, but only if its files say where to.
    signals = first.signals | take.signals
    if not all(signals[name].has_dof for name in take.signals.keys() ^ first.signals.keys()):
        raise InputError(
            f"{take.place}: has the channels {some(list(take.signals))}, but {first.place} has "
            f"{some(list(first.signals))}; name them alike, or with `columns`"
        )


def _check_units(takes: list[Take]) -> None:
    """Samples are averaged as their files hold them."""
    first: dict[str, tuple[Take, Signal]] = {}
    for take in takes:
        for name, signal in take.signals.items():
            other, alike = first.setdefault(name, (take, signal))
            if meaning(signal.unit) != meaning(alike.unit) or take.recording.units != other.recording.units:
                raise InputError(
                    f"{take.place}: the unit of {shown(signal.name)} is not that in {other.place}; export "
                    "all records in the same units"
                )
