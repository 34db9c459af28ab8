"""FRFs of records in volts, scaled by the transducers' sensitivities: H = H_volts S_force / S_response."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from frfupdate.core.frf import Dof
from frfupdate.core.units import in_volts, parse_sensitivity
from frfupdate.errors import InputError
from frfupdate.formats.common.channel_names import role_of_unit
from frfupdate.formats.common.frf_record import ENDS, Record
from frfupdate.formats.common.recording import Signal
from frfupdate.formats.common.text import shown

_ROLES = {"response": "response", "reference": "force"}


def calibrate(
    records: Sequence[Record],
    originals: Sequence[Record],
    in_file: Sequence[Record],
    sensitivities: Mapping[str, str],
) -> None:
    """Scale `records`, which have the study's labels. `originals` are the same with the file's labels.

    `in_file` are all of the file's FRFs, since a key may also name a channel that the study leaves out.
    """
    pairs = list(zip(records, originals, strict=True))
    known = {
        key
        for record, original in [*pairs, *zip(in_file, in_file, strict=True)]
        for end in ENDS
        for key in _keys_of(end, record, original, sensitivities)
    }
    for key, value in sensitivities.items():
        if key not in known:
            role = role_of_unit(parse_sensitivity(value)[1])
            raise InputError(
                f"{in_file[0].place}: `sensitivities` gives {value} for {key!r}, but no {role} is called so; "
                f"name its column or its DOF, or write `{role}` for all"
            )
    for record, original in pairs:
        keys = {end: next(_keys_of(end, record, original, sensitivities), None) for end in ENDS}
        if any(keys.values()):
            _scale(record, {end: key and sensitivities[key] for end, key in keys.items()})


def keys_of_signal(signal: Signal, sensitivities: Mapping[str, str]) -> list[str]:
    """The keys that name a response, the most specific first."""
    return list(_keys_of_channel("response", (signal.name, signal.own_name), [signal.dof], sensitivities))


def _keys_of(end: str, record: Record, original: Record, sensitivities: Mapping[str, str]) -> Iterator[str]:
    dofs = [getattr(original, end), getattr(record, end)]
    return _keys_of_channel(_ROLES[end], record.transducers[end].names, dofs, sensitivities)


def _keys_of_channel(
    role: str, names: Sequence[str], dofs: Sequence[Dof | None], sensitivities: Mapping[str, str]
) -> Iterator[str]:
    """The keys that name one channel, the most specific first. The unit tells a force from a response."""
    keys = [key for key, value in sensitivities.items() if role_of_unit(parse_sensitivity(value)[1]) == role]
    plain_names = set(map(_plain, names)) - {role, ""}
    yield from (key for key in keys if _plain(key) in plain_names)
    for dof in filter(None, dofs):
        yield from (key for key in keys if _unsigned(key) == dof.unsigned)
    yield from (key for key in keys if _plain(key) == role)


def _plain(name: str) -> str:
    """In lower case, and without a unit of voltage."""
    return re.sub(r"[ _]*(?:[(\[]\w*v(?:olts?)?[)\]]|[ _]m?v(?:olts?)?)$", "", name.strip().lower())


def _unsigned(key: str) -> Dof | None:
    with suppress(InputError):
        return Dof.parse(key).unsigned
    return None


def _scale(record: Record, sensitivities: Mapping[str, str | None]) -> None:
    """A channel that has a sensitivity but states no unit is in volts."""
    units = {}
    factors = {}
    for end, sensitivity in sensitivities.items():
        names, unit = record.transducers[end]
        which = f"{record.place}: {shown(names[0])}"
        volts = in_volts(unit or "V")
        if sensitivity and volts:
            size, units[end] = parse_sensitivity(sensitivity)
            factors[end] = volts / size
        elif sensitivity:
            raise InputError(f"{which} is in {shown(unit)}, not in volts; remove it from `sensitivities`")
        elif volts:
            raise InputError(
                f"{which} has no sensitivity; add it to `sensitivities` or, if it is not in volts, give its "
                "unit in `columns`, as in force_N"
            )
        else:
            units[end], factors[end] = unit, 1.0
    record.correct_for_errors("unit")
    record.correct_for_errors("quantity")
    record.needs_unit = ""
    record.quantity = None
    record.transducers = {end: record.transducers[end]._replace(unit=units[end]) for end in ENDS}
    record.take_unit(f"({units['response']})/({units['reference']})")
    record.values = record.values * (factors["response"] / factors["reference"])
