"""Loads a file of measured modes. What the study states about them overrides the file."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.core.frf import Dof
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.experiment.measurements.label_maps import check_maps, mapped_dof
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.formats.common.coordinate_systems import Geometry, UnknownAxesError
from frfupdate.formats.common.mode_record import StoredModes
from frfupdate.formats.common.text import some
from frfupdate.formats.mode_files import read_measured_modes
from frfupdate.formats.tables.solver_modes import first_gap
from frfupdate.modal.real_modes import nearest_real

COMPLEX_MODES = Code("complex_modes", Severity.NOTE)
LOCAL_AXES = Code("local_axes", Severity.NOTE)
NO_SHAPES = Code("no_shapes", Severity.NOTE)
SKIPPED_DATA = Code("skipped_data", Severity.NOTE)


def load_modes(entry: MeasuredModes, folder: Path, own_axes: bool = False) -> tuple[ModeSet, list[Finding]]:
    """Real, unscaled modes at the model's DOFs, ascending, and everything that was inferred on the way.

    With `own_axes`, directions stay in their nodes' local axes, which the test's geometry then has to state.
    """
    path = folder / entry.modes
    stored = read_measured_modes(path, entry.sheet)
    if own_axes:
        stored = replace(stored, geometry=None)
    check_maps(path, entry.nodes, entry.dofs, set(stored.dofs))
    stored = _without_excluded(path, stored, entry.exclude)
    _check_values(path, stored)
    notes = []

    by_dof, turned = at_model_dofs(path, stored, entry.nodes, entry.dofs)
    if turned:
        notes.append((LOCAL_AXES, "directions in the nodes' local axes were turned into global axes"))
    dofs = tuple(sorted(by_dof))
    if dofs:
        shapes, lost = nearest_real(np.array([by_dof[dof] for dof in dofs]))
    else:
        shapes = stored.shapes
        notes.append(
            (NO_SHAPES, "without `dof` and `value` it has no shapes, so frequency alone pairs its modes")
        )
    if stored.shapes.imag.any():
        worst = f"{lost.max():.0%} of mode {stored.numbers[lost.argmax()]}"
        notes.append(
            (COMPLEX_MODES, f"complex shapes became the nearest real ones, which lose at most {worst}")
        )

    order = np.argsort(stored.natural_hz, kind="stable")
    damping = stored.damping[order] if (stored.damping > 0).all() else None
    if damping is None and stored.damping.any():
        number = stored.numbers[(stored.damping > 0).argmin()]
        notes.append((SKIPPED_DATA, f"the damping was not used, since mode {number} has none from 0 to 1"))
    modes = ModeSet(stored.natural_hz[order], dofs, shapes[:, order], damping, scaled=False)
    return modes, [Finding(code, entry.modes, f"{entry.modes}: {text}") for code, text in notes]


def _without_excluded(path: Path, stored: StoredModes, exclude: list[int | str]) -> StoredModes:
    numbers = stored.numbers.tolist()
    labels = [str(dof) for dof in stored.dofs]
    for item in exclude:
        kind, offered = ("mode", numbers) if isinstance(item, int) else ("DOF", labels)
        if item not in offered:
            has = some([str(other) for other in offered])
            raise InputError(f"{path}: `exclude` names the {kind} {item}, but the file has {has}")
    modes = [position for position, number in enumerate(numbers) if number not in exclude]
    given = ~np.isnan(stored.shapes[:, modes]).all(axis=1)
    rows = [row for row, label in enumerate(labels) if given[row] and label not in exclude]
    if not modes or (labels and not rows):
        raise InputError(
            f"{path}: `exclude` leaves none of its modes; remove the file from the study instead"
        )
    return replace(
        stored,
        numbers=stored.numbers[modes],
        natural_hz=stored.natural_hz[modes],
        damping=stored.damping[modes],
        dofs=tuple(stored.dofs[row] for row in rows),
        shapes=stored.shapes[np.ix_(rows, modes)],
    )


def _check_values(path: Path, stored: StoredModes) -> None:
    if np.isnan(stored.shapes).any():
        row, mode = first_gap(stored.shapes)
        raise InputError(
            f"{path}: mode {stored.numbers[mode]} has no value at {stored.dofs[row]}; give every mode at "
            "every DOF, or leave out the mode or the DOF with `exclude`"
        )
    faults = {
        "has no frequency above 0 Hz": ~(stored.natural_hz > 0),
        "has a damping ratio outside 0 to 1": (stored.damping < 0) | (stored.damping >= 1),
        "is zero at every DOF": ~stored.shapes.any(axis=0) & bool(stored.dofs),
    }
    for fault, wrong in faults.items():
        if wrong.any():
            number = stored.numbers[wrong.argmax()]
            raise InputError(f"{path}: mode {number} {fault}; correct it, or leave it out with `exclude`")


def at_model_dofs(
    path: Path, stored: StoredModes, nodes: dict[int, int], dofs: dict[str, str]
) -> tuple[dict[Dof, np.ndarray], bool]:
    """Every mode's value at each unsigned DOF of the model, and whether any direction was turned."""
    values = dict(zip(stored.dofs, stored.shapes, strict=True))
    # A DOF that the study maps is the model's, so it is not turned.
    local = {dof: row for dof, row in values.items() if mapped_dof(dof, dofs) is None}
    by_dof: dict[Dof, np.ndarray] = {}
    turned = False
    for dof, row in values.items():
        target = mapped_dof(dof, dofs)
        if target is None:
            target = dof
            if stored.geometry is not None:
                target, row = _in_global_axes(path, stored.geometry, dof, local)
                turned |= target != dof or not np.array_equal(row, values[dof])
            target = target._replace(node=nodes.get(dof.node, dof.node))
        if target.unsigned in by_dof:
            raise InputError(
                f"{path}: two of its DOFs become {target.unsigned}; correct `nodes` or `dofs`, or leave one "
                "out with `exclude`"
            )
        by_dof[target.unsigned] = target.sign * row
    return by_dof, turned


def _in_global_axes(
    path: Path, geometry: Geometry, dof: Dof, local: dict[Dof, np.ndarray]
) -> tuple[Dof, np.ndarray]:
    """A global DOF and its values. Slanted directions are turned where they span as many global axes."""
    triad = {axis: dof._replace(direction=dof.direction[:-1] + axis) for axis in "XYZ"}
    measured = [axis for axis in triad if triad[axis] in local]
    if dof.node in geometry.nodes and len(measured) > 1:
        with suppress(UnknownAxesError):
            spanned = list(geometry.spanned_axes(dof.node, measured).items())
            if len(spanned) == len(measured):
                axis, weights = spanned[measured.index(dof.direction[-1])]
                return triad[axis], weights @ np.array([local[triad[own]] for own in measured])
    try:
        return geometry.global_dof(dof), local[dof]
    except UnknownAxesError as error:
        raise InputError(
            f"{path}: {dof} is along no global axis that is known, as {error}; name the file as "
            "`test.geometry` too, which follows slanted axes, map it to a DOF of the model with `dofs`, "
            "or leave it out with `exclude`"
        ) from None
