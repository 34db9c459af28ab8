"""The channels of an ambient record: their DOFs, and what turns each into an acceleration in SI."""

from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.frf import QUANTITIES, Dof
from frfupdate.core.units import in_volts, parse_sensitivity, parse_unit
from frfupdate.errors import InputError
from frfupdate.experiment.measurements.ambient_section import AmbientRecord, Motion
from frfupdate.experiment.measurements.label_maps import check_maps
from frfupdate.experiment.measurements.modes import LOCAL_AXES, at_model_dofs
from frfupdate.experiment.measurements.sensitivities import keys_of_signal
from frfupdate.formats.common.channel_names import role_of_unit
from frfupdate.formats.common.mode_record import StoredModes
from frfupdate.formats.common.recording import Recording, Signal
from frfupdate.formats.common.stated_units import meaning
from frfupdate.formats.common.text import shown, some
from frfupdate.formats.tables.record_columns import LABELLING_REMEDY

INFERRED_UNIT = Code("inferred_unit", Severity.NOTE)
_ACCELERATION = 2  # derivatives of the displacement


class Channels(NamedTuple):
    """Those that are used of a recording's responses."""

    positions: list[int]  # among the responses
    labels: list[str]  # as the file or `columns` has them
    derivatives: list[int]  # how often each must be differentiated to give an acceleration
    dofs: tuple[Dof, ...]  # the model's, unsigned
    weights: np.ndarray  # (DOF, channel), with each channel's unit and sign
    findings: list[Finding]


def channels_of(entry: AmbientRecord, recording: Recording, own_axes: bool) -> Channels:
    """With `own_axes`, directions stay in their nodes' local axes, which the test's geometry then states."""
    path = recording.path
    labelled = _labels(recording)
    unsigned = [dof.unsigned for dof in labelled]
    check_maps(path, entry.nodes, entry.dofs, set(unsigned))
    excluded = {Dof.parse(label).unsigned for label in entry.exclude}
    if absent := excluded - set(unsigned):
        has = some(list(map(str, unsigned)))
        raise InputError(f"{path}: `exclude` names {min(absent)}, but the file has {has}")
    positions = [position for position, dof in enumerate(unsigned) if dof not in excluded]
    if not positions:
        raise InputError(f"{path}: `exclude` leaves none of its channels; remove the file from the study")
    used = {key for signal in recording.responses for key in keys_of_signal(signal, entry.sensitivities)}
    if unused := entry.sensitivities.keys() - used:
        raise InputError(
            f"{path}: `sensitivities` names {min(unused)!r}, but no response is called so; name its column "
            "or its DOF, or write `response` for all"
        )

    signals = [recording.responses[position] for position in positions]
    factors, derivatives, notes = _calibration(path, entry, signals)
    factors *= [labelled[position].sign for position in positions]
    count = np.zeros(len(positions))
    dofs = tuple(unsigned[position] for position in positions)
    stored = StoredModes(
        count, count, count, dofs, np.diag(factors), None if own_axes else recording.geometry
    )
    by_dof, turned = at_model_dofs(path, stored, entry.nodes, entry.dofs)
    if turned:
        notes.append((LOCAL_AXES, "directions in the nodes' local axes were turned into global axes"))
    return Channels(
        positions,
        [str(labelled[position]) for position in positions],
        derivatives,
        tuple(by_dof),
        np.array(list(by_dof.values())),
        [Finding(code, entry.ambient, f"{entry.ambient}: {text}") for code, text in notes],
    )


def _labels(recording: Recording) -> list[Dof]:
    labels: list[Dof] = []
    for signal in recording.responses:
        if signal.dof is None:
            raise InputError(f"{recording.path}: {shown(signal.name)} has no DOF; {LABELLING_REMEDY}")
        if signal.dof.unsigned in (each.unsigned for each in labels):
            raise InputError(
                f"{recording.path}: has two channels at {signal.dof.unsigned}; correct one, or `skip` it in "
                "`columns`"
            )
        labels.append(signal.dof)
    return labels


def _calibration(
    path: Path, entry: AmbientRecord, signals: list[Signal]
) -> tuple[np.ndarray, list[int], list[tuple[Code, str]]]:
    """Shapes have no scale, so channels that are all in one unit need none."""
    factors, labels = map(list, zip(*(_unit(path, entry, signal) for signal in signals), strict=True))
    derivatives = []
    for position, (signal, label) in enumerate(zip(signals, labels, strict=True)):
        order = QUANTITIES.index(signal.quantity) if signal.quantity else None
        unit = parse_unit(label)
        if unit and role_of_unit(label):
            if order not in (None, -unit.time) or not 0 <= -unit.time <= _ACCELERATION:
                raise InputError(f"{path}: {shown(label)} is no unit for {shown(signal.name)}; correct one")
            order = -unit.time
            factors[position] *= unit.scale
        elif label and len(set(map(meaning, labels))) > 1:
            raise InputError(
                f"{path}: {shown(signal.name)} is in {shown(label)}, but other channels are not; state its "
                "unit of motion, or for volts its `sensitivities`"
            )
        if order is None:
            order = get_args(Motion).index(entry.quantity or "acceleration")
        derivatives.append(_ACCELERATION - order)
    notes = []
    bare = [str(each.dof) for each, label in zip(signals, labels, strict=True) if not role_of_unit(label)]
    if bare and (len(bare) < len(signals) or len(set(derivatives)) > 1):
        notes.append((INFERRED_UNIT, f"{some(bare)} state no unit, so SI was assumed"))
    elif bare and labels[0]:
        text = f"all channels are in {shown(labels[0])}, so their sensors were taken to be equally sensitive"
        notes.append((INFERRED_UNIT, text))
    return np.array(factors), derivatives, notes


def _unit(path: Path, entry: AmbientRecord, signal: Signal) -> tuple[float, str]:
    """A factor on a channel's numbers, and their unit after it."""
    keys = keys_of_signal(signal, entry.sensitivities)
    if not keys:
        return 1.0, signal.unit if role_of_unit(signal.unit) else entry.unit or signal.unit
    volts = in_volts(signal.unit or "V")
    if not volts:
        raise InputError(
            f"{path}: {shown(signal.name)} is in {shown(signal.unit)}, not in volts; remove it from "
            "`sensitivities`"
        )
    size, unit = parse_sensitivity(entry.sensitivities[keys[0]])
    return volts / size, unit
