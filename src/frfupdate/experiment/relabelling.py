"""The key `relabel`, which corrects a test's labels after its files are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from frfupdate.core.frf import Dof, Frf
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.selection import Selector
from frfupdate.formats.common.text import some

REVERSED = "reversed"
SKIP = "skip"
# What becomes of each sensor, force or channel. All of one step's changes happen at once.
Step = Mapping[str, str]


def check_change(key: str, new: str) -> None:
    """Raise InputError unless `new` is something that the key can become."""
    selector = Selector.parse(key)
    if new in (REVERSED, SKIP):
        return
    if sum(end is not None for end in selector) != 1:
        raise InputError(f"{key} is not one sensor or one force, so it can only be `{REVERSED}` or `{SKIP}`")
    try:
        Dof.parse(new)
    except InputError:
        raise InputError(f"{new!r:.60} is not a DOF such as 12Z-, nor `{REVERSED}` or `{SKIP}`") from None


def relabelled(measured: Measured, steps: Sequence[Step]) -> Measured:
    """The measurements after each step in turn. A DOF of given modes counts as a sensor."""
    for step in steps:
        changes = {key: (Selector.parse(key), new) for key, new in step.items()}
        channels = [frf.channel for frf in measured.frfs]
        in_modes = {Selector(dof, None) for modes in measured.modes for dof in modes.dofs}
        for key, (selector, _) in changes.items():
            if selector not in in_modes and not any(map(selector.matches, channels)):
                has = some([*map(str, channels), *sorted(str(each.response) for each in in_modes)], 6)
                raise InputError(f"relabel: {key} matches no measured channel; they are {has}")
        frfs = [frf for old in measured.frfs if (frf := _changed_frf(old, changes))]
        modes = tuple(_changed_modes(each, changes) for each in measured.modes)
        if not (frfs or modes) or not all(each.dofs for each in modes):
            raise InputError(f"relabel: `{SKIP}` leaves no channel; remove it")
        measured = measured._replace(frfs=frfs, modes=modes)
    return measured


def _new_dof(old: Dof, key: str, new: str) -> Dof:
    """The opposite of the key becomes the opposite of the new DOF."""
    target = Dof.parse(new)
    return target._replace(sign=target.sign * old.sign * Dof.parse(key.strip("*/ ")).sign)


def _changed_frf(frf: Frf, changes: Mapping[str, tuple[Selector, str]]) -> Frf | None:
    old = frf.channel
    for key, (selector, new) in changes.items():
        if not selector.matches(old):
            continue
        if new == SKIP:
            return None
        if new == REVERSED:
            frf = replace(frf, values=-frf.values)
        elif selector.response:
            frf = replace(frf, response=_new_dof(old.response, key, new))
        else:
            frf = replace(frf, reference=_new_dof(old.reference, key, new))
    return frf


def _changed_modes(modes: ModeSet, changes: Mapping[str, tuple[Selector, str]]) -> ModeSet:
    by_sensor = {each.response: (key, new) for key, (each, new) in changes.items() if each.reference is None}
    rows = {}
    for row, old in enumerate(modes.dofs):
        key, new = by_sensor.get(old, (str(old), str(old)))
        if new == SKIP:
            continue
        dof = old._replace(sign=-1) if new == REVERSED else _new_dof(old, key, new)
        if dof.unsigned in rows:
            raise InputError(f"relabel: two DOFs of the modes become {dof.unsigned}; correct or `{SKIP}` one")
        rows[dof.unsigned] = row, dof.sign
    dofs = tuple(sorted(rows))
    order = [rows[dof][0] for dof in dofs]
    signs = [[rows[dof][1]] for dof in dofs]
    shapes = modes.shapes[order] * signs
    deviations = modes.deviations and modes.deviations.transformed(np.eye(len(modes.dofs))[order] * signs)
    return replace(modes, dofs=dofs, shapes=shapes, deviations=deviations)
