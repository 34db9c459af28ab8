"""The time records of a universal file: the functions of type 1 in dataset 58."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from frfupdate.core.frf import Dof
from frfupdate.core.units import seconds_in
from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import Role, describe, role_of_unit, with_given_unit
from frfupdate.formats.common.frf_record import Record
from frfupdate.formats.common.recording import (
    SAME_RATE,
    RecordHints,
    Recording,
    Signal,
    check_columns,
    rate_of,
)
from frfupdate.formats.common.text import shown
from frfupdate.formats.tables.record_columns import noted_unit
from frfupdate.formats.uff import codes as uff_codes
from frfupdate.formats.uff.datasets import Axis, Contents, Function, read_uff
from frfupdate.formats.uff.frfs import find_global_dofs, frf_record, inventory
from frfupdate.formats.uff.geometry import SYSTEM_DATASETS, read_geometry
from frfupdate.formats.uff.units import stated_unit

_HERTZ = Axis(uff_codes.FREQUENCY, "", "Hz")


class _Channel(NamedTuple):
    function: Function
    role: Role
    name: str
    given: str  # its name in `columns`


def read_uff_recordings(path: Path, hints: RecordHints) -> list[Recording]:
    """One recording, or one for each hit where the file holds a channel several times."""
    contents = read_uff(path)
    functions = [function for function in contents.functions if function.kind == uff_codes.TIME_RECORD]
    if not functions:
        raise InputError(
            f"{path}: holds no time record, but {inventory(contents)}; name a file of FRFs with `file`"
        )
    roles = [_role(function, hints.role or "response") for function in functions]
    if hints.columns:
        check_columns(path, hints.columns, len(functions))
        roles = [describe(name).role or hints.role or "response" for name in hints.columns]
    for role in hints.needed_roles:
        if role not in roles:
            raise InputError(
                f"{path}: holds no FRF, and no {role} among its time records; export both, or list it under "
                "`records` in a study and name each, as in `columns: [force, response]`"
            )
    given = hints.columns or [""] * len(functions)
    channels = [
        _Channel(_with_unit(function, role, name), role, _name(function, role, number), name)
        for number, (function, role, name) in enumerate(zip(functions, roles, given, strict=True), 1)
        if role in ("force", "response")
    ]
    runs = _runs(path, channels)
    parts = [f"record {number}" for number in range(1, len(runs) + 1)] if len(runs) > 1 else [""]
    return [
        _recording(path, contents, run, part, hints.is_ambient) for run, part in zip(runs, parts, strict=True)
    ]


def _role(function: Function, default: Role) -> Role:
    axis = function.numerator
    by_unit = role_of_unit(stated_unit(axis))
    if axis.code in uff_codes.FORCES or by_unit == "force":
        return "force"
    return "response" if by_unit or axis.code in uff_codes.MOTIONS else default


def _with_unit(function: Function, role: Role, given: str) -> Function:
    """With the unit that its label, its ID lines or its name in `columns` states in the field for units."""
    axis = function.numerator
    own = stated_unit(axis) or describe(axis.label).unit or noted_unit("\n".join(function.id_lines), role)[0]
    return replace(function, numerator=axis._replace(unit=with_given_unit(own, describe(given).unit)))


def _name(function: Function, role: Role, number: int) -> str:
    """A time record's own DOF is in its fields for a response, even if it is a force."""
    end = function.response
    place = end.node or end.name
    if not place:
        return f"{role} {number}"
    sign = "-" if end.direction < 0 else "+"
    direction = uff_codes.direction_name(end.direction)
    motion = uff_codes.MOTIONS.get(function.numerator.code, "accelerance")
    kind = {"mobility": "velocity", "receptance": "displacement"}.get(motion, role)
    return f"{kind} {place}{direction + sign if direction else ''}"


def _runs(path: Path, channels: list[_Channel]) -> list[list[_Channel]]:
    """Either all hits have the same channels, or something roves and the hits follow each other."""
    counts = Counter(channel.name for channel in channels)
    hits = max(counts.values())
    if min(counts.values()) == hits:
        by_name = [[channel for channel in channels if channel.name == name] for name in counts]
        return [list(run) for run in zip(*by_name, strict=True)]
    width = len(channels) // hits
    runs = [channels[start : start + width] for start in range(0, len(channels), width)]
    roles = [channel.role for channel in runs[0]]
    for run in runs:
        distinct = len({channel.name for channel in run}) == width
        if not distinct or [channel.role for channel in run] != roles or len(set(roles)) < 2:
            raise InputError(
                f"{path}: it is not clear which of its time records belong together; export one file for "
                "each hit, and list them under `records`"
            )
    return runs


def _recording(path: Path, contents: Contents, run: list[_Channel], part: str, is_ambient: bool) -> Recording:
    rates = [rate_of(path, _seconds(path, channel.function)) for channel in run]
    first = run[0].function
    for (function, _role, name, _given), rate in zip(run, rates, strict=True):
        place = f"{path}, line {function.line}"
        if np.iscomplexobj(function.y):
            raise InputError(f"{place}: the time record is complex; export the plain samples")
        if abs(rate / rates[0] - 1) > SAME_RATE or abs(function.x[0] - first.x[0]) > 0.5 * (
            first.x[1] - first.x[0]
        ):
            raise InputError(
                f"{place}: {name} differs from {run[0].name} in its rate or its start; export channels that "
                "were sampled together"
            )

    def signals(wanted: Role) -> list[Signal]:
        return [
            Signal(
                name,
                each.y,
                stated_unit(each.numerator),
                each.response.node != 0,
                source=each,
                dof=describe(given).dof or _own_dof(each),
                quantity=describe(given).quantity or uff_codes.MOTIONS.get(each.numerator.code),
            )
            for each, role, name, given in run
            if role == wanted
        ]

    def blank_frf(response: Signal, force: Signal) -> Record:
        load = force.source
        ratio = replace(
            response.source,
            kind=uff_codes.FRF,
            reference=load.response,
            abscissa=_HERTZ,
            denominator=load.numerator,
            y=np.empty(0, complex),
            window=None,
        )
        record = frf_record(path, ratio)
        record.estimator = ""
        # The file does not say whether an exponential window is in the samples, or was applied after them.
        window = response.source.window
        record.window_decay = None if window and window.kind in uff_codes.EXPONENTIAL_WINDOWS else 0.0
        find_global_dofs(path, contents, [record])
        return record

    start = float(_seconds(path, first)[0])
    has_axes = is_ambient and any(dataset.number in SYSTEM_DATASETS for dataset in contents.geometry)
    geometry = read_geometry(path, contents.geometry) if has_axes else None
    forces, responses = signals("force"), signals("response")
    return Recording(
        path, rates[0], forces, responses, blank_frf, part, first.units, start, geometry=geometry
    )


def _own_dof(function: Function) -> Dof | None:
    end = function.response
    direction = uff_codes.direction_name(end.direction)
    return Dof(end.node, direction, -1 if end.direction < 0 else 1) if end.node and direction else None


def _seconds(path: Path, function: Function) -> np.ndarray:
    unit = function.abscissa.unit or describe(function.abscissa.label).unit
    size = seconds_in(unit)
    if size is None:
        raise InputError(
            f"{path}, line {function.line}: the unit of time {shown(unit)} is not "
            "understood; export it in seconds"
        )
    return size * function.x
