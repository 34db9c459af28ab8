"""A recording from channels that have nothing but their names: those of a table, a MATLAB or a WAV file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.units import Unit, in_volts, parse_unit, seconds_in
from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import ROLE_WORDS, Name, Role, describe, role_of_unit
from frfupdate.formats.common.frf_record import Record
from frfupdate.formats.common.recording import (
    SAME_RATE,
    RecordHints,
    Recording,
    Signal,
    rate_between_gaps,
    rate_of,
)
from frfupdate.formats.common.stated_units import unit_for
from frfupdate.formats.common.text import shown, some

NAMING_REMEDY = "name every column in a study, as in `columns: [time, force, response]`"
LABELLING_REMEDY = "name every column, as in `columns: [time, 1X+, 2Y-, skip]`"
_APART = ". List separate files as `records: {force: FILE, response: FILE}`"


class NamedColumn(NamedTuple):
    """A channel. Its samples are read only if it is used."""

    text: str
    name: Name
    read: Callable[[], np.ndarray]
    own_text: str = ""  # the file's name for it, where a study gives another


class _Source(NamedTuple):
    name: Name
    doubt: str  # a unit outside the header that may be the signal's


def named(text: str, values: np.ndarray) -> NamedColumn:
    """A channel whose samples are at hand."""
    return NamedColumn(text, describe(text), lambda: values)


def recording_of(
    path: Path, columns: Sequence[NamedColumn], hints: RecordHints, rate: float | None = None, notes: str = ""
) -> Recording:
    """Every named column that is neither the time nor a force is a response.

    `rate` is the file's own, and `notes` any text of the file that may state units which the names lack.
    In a file that holds only forces or only responses, that is the role of any column without one.
    """
    only = hints.role
    if hints.is_ambient:
        columns = [column for column in columns if column.name.role != "force"]
    if only:
        columns = [_of_one_side(path, column, only, len(columns) == 1) for column in columns]
    columns = [column for column in columns if column.text and column.name.role != "skip"]
    doubts: dict[str, str] = {}
    noted = {role: noted_unit(notes, role) for role in ROLE_WORDS}
    for position, column in enumerate(columns):
        if not column.name.unit:
            kind = column.name.role or "response"
            unit, doubts[kind] = noted[kind]
            columns[position] = column._replace(name=column.name._replace(unit=unit))
    if doubt := doubts.get("time"):
        raise InputError(
            f"{path}: {doubt} is stated outside the header, and may or may not be the unit of the times; "
            "call that column time_s or time_ms, in the file or with `columns`"
        )
    times = [column for column in columns if column.name.role == "time"]
    forces = [column for column in columns if column.name.role == "force"]
    responses = [column for column in columns if column.name.role in ("response", "")]
    for role, found in ("force", forces), ("response", responses):
        if not found and only in ("", role):
            has = some([shown(column.text) for column in columns]) or "no names"
            remedy = LABELLING_REMEDY if hints.is_ambient else NAMING_REMEDY + ("" if only else _APART)
            raise InputError(f"{path}: has no {role} among its columns ({has}); {remedy}")
    seconds = []
    if times:
        rates = [rate] if rate else []  # first, since times are rounded
        seconds = [_seconds(path, column) for column in times]
        rates += [(rate_between_gaps if hints.is_ambient else rate_of)(path, each) for each in seconds]
        if not np.allclose(rates, rates[0], rtol=SAME_RATE):
            raise InputError(
                f"{path}: gives sampling rates from {min(rates):g} to {max(rates):g} per second; keep one "
                "column of times, and sample all channels alike"
            )
        rate = rates[0]
    return Recording(
        path,
        rate,
        _signals(forces, doubts.get("force", "")),
        _signals(responses, doubts.get("response", "")),
        partial(_blank_frf, path),
        start=float(seconds[0][0]) if seconds else None,
        seconds=seconds[0] if seconds and hints.is_ambient else None,
    )


def _of_one_side(path: Path, column: NamedColumn, role: Role, is_alone: bool) -> NamedColumn:
    if column.name.role in ("force", "response") and column.name.role != role:
        raise InputError(
            f"{path}: is listed as the {role}, but {shown(column.text)} is a {column.name.role}; correct the "
            "list, or name the channels with `columns`"
        )
    text = column.text or (role if is_alone else "")
    return column._replace(text=text, name=column.name._replace(role=column.name.role or role))


def _blank_frf(path: Path, response: Signal, force: Signal) -> Record:
    record = Record(str(path), f"{response.name}/{force.name}", None, np.empty(0), window_decay=0.0)
    _label(record, response.source.name, force.source.name)
    for signal in response, force:
        if not signal.unit and signal.source.doubt:
            record.conflicts["unit"] = (
                f"{signal.source.doubt} is stated outside the header, and may or may not be the unit of "
                f"{shown(signal.name)}"
            )
    if force.unit == "t":
        record.conflicts["unit"] = (
            f"the t in {shown(force.own_name or force.name)} may be the time or tonnes (which are tf)"
        )
    return record


def noted_unit(notes: str, role: Role) -> tuple[str, str]:
    """The unit that a text gives the channels of one role, and else the units in it that leave a doubt."""

    def size(label: str) -> float | None:
        if role == "time":
            return seconds_in(label)
        if volts := in_volts(label):
            return -volts  # which is never SI
        unit = parse_unit(label)
        return unit.scale if unit and role_of_unit(label) == role else None

    return unit_for(notes, ROLE_WORDS[role], size)


def _seconds(path: Path, column: NamedColumn) -> np.ndarray:
    size = seconds_in(column.name.unit)
    if size is None:
        raise InputError(
            f"{path}: the unit {shown(column.name.unit)} of the column {shown(column.text)} is not "
            "understood; use s or ms"
        )
    return size * column.read().astype(float)


def _signals(columns: list[NamedColumn], doubt: str) -> list[Signal]:
    """Columns of one name are numbered."""
    texts = [column.text for column in columns]
    signals = []
    for position, (text, name, read, own_text) in enumerate(columns):
        if texts.count(text) > 1:
            text += f" {texts[: position + 1].count(text)}"
        source = _Source(name, doubt)
        signals.append(
            Signal(text, read(), name.unit, bool(name.dof), own_text, source, name.dof, name.quantity)
        )
    return signals


def _label(record: Record, response: Name, force: Name) -> None:
    record.response = response.dof
    record.reference = force.dof
    if response.unit:
        record.quantity = response.quantity  # which the unit must not contradict
        record.take_unit(f"({response.unit})/({force.unit or 'N'})")
        if record.needs_unit:
            record.conflicts["unit"] = record.needs_unit
        if not force.unit:
            record.guesses["unit"] = "the force has no unit, so newtons were assumed; `unit` confirms it"
        return
    if force.unit and parse_unit(force.unit) != Unit(force=1):
        record.conflicts["unit"] = f"the force is in {shown(force.unit)}, but the response has no unit"
    record.guesses["unit"] = "the response has no unit, so SI was assumed; `unit` confirms it"
    if response.quantity:
        record.quantity = response.quantity
        record.guesses["quantity"] = f"an FRF was taken as {response.quantity} from its response's name"
