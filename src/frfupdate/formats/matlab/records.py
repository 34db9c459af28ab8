"""A time record in a MATLAB file: vectors or arrays with telling names, or one array of all channels."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import Role, describe, with_given_unit
from frfupdate.formats.common.recording import FEWEST_SAMPLES, RecordHints, Recording, check_columns
from frfupdate.formats.common.text import some
from frfupdate.formats.matlab.arrays import read_contents
from frfupdate.formats.tables.record_columns import NamedColumn, named, recording_of

_RATE = re.compile(r"(?i)(.*[._])?(fs|rate|sampl(e|ing)_?(rate|freq|frequency))(_hz)?")
_STEP = re.compile(r"(?i)(.*[._])?dt")


def read_matlab_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """The one recording in a MATLAB file."""
    contents = read_contents(path)
    arrays = contents.arrays
    notes = [
        f"{name}: {row}" for name, rows in contents.texts.items() if "unit" in name.lower() for row in rows
    ]
    # Each as (channel, sample): a record has more samples than channels.
    signals = {
        name: (array if array.shape[1] > array.shape[0] else array.T)
        for name, array in arrays.items()
        if array.ndim == 2 and max(array.shape) >= FEWEST_SAMPLES and np.isrealobj(array)
    }
    if not hints.is_ambient:  # a long record is converted block by block
        signals = {name: channels.astype(float) for name, channels in signals.items()}
    if hints.columns and not hints.variables and len(signals) == 1:
        (channels,) = signals.values()
        check_columns(path, hints.columns, len(channels))
        columns = list(map(named, hints.columns, channels))
    else:
        columns = _by_variable(path, signals, hints)
        if hints.is_ambient and hints.columns:
            columns = _labelled(path, columns, hints.columns)
    return [recording_of(path, columns, hints, _stated_rate(arrays), "\n".join(notes))]


def _by_variable(path: Path, signals: dict[str, np.ndarray], hints: RecordHints) -> list[NamedColumn]:
    has = some(list(signals)) or "no real arrays"
    roles: dict[str, Role] = {name: role for role, names in hints.variables.items() for name in names}
    for name in roles:
        if name not in signals:
            raise InputError(f"{path}: has no real array {name!r}; choose from {has}")
    if not roles:
        roles = {name: describe(name.rpartition(".")[2]).role for name in signals}
        if hints.role and hints.role not in roles.values():
            roles = {name: role or hints.role for name, role in roles.items()}
    if not set(hints.needed_roles) <= set(roles.values()):
        raise InputError(
            f"{path}: its names ({has}) do not tell force and response; state them as in `variables: "
            "{force: x, response: y}`, or name the channels of a single array with `columns`"
        )
    columns = []
    for variable, role in roles.items():
        for channel in signals[variable] if role else ():
            column = named(variable, channel)
            columns.append(column._replace(name=column.name._replace(role=role)))
    return columns


def _labelled(path: Path, columns: list[NamedColumn], names: Sequence[str]) -> list[NamedColumn]:
    """A variable's name cannot give its channels' DOFs, so `columns` names the responses in their order."""
    responses = [column for column in columns if column.name.role == "response"]
    check_columns(path, names, len(responses))
    labelled = [column for column in columns if column.name.role == "time"]
    for text, own in zip(names, responses, strict=True):
        name = describe(text)
        name = name._replace(
            unit=with_given_unit(own.name.unit, name.unit), quantity=name.quantity or own.name.quantity
        )
        labelled.append(NamedColumn(text, name, own.read, own.text))
    return labelled


def _stated_rate(arrays: dict[str, np.ndarray]) -> float | None:
    for name, array in arrays.items():
        if array.size == 1 and np.isrealobj(array) and 0 < array.item() < np.inf:
            if _RATE.fullmatch(name):
                return float(array.item())
            if _STEP.fullmatch(name):
                return 1 / float(array.item())
    return None
