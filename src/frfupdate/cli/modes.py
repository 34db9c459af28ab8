"""`frfupdate modes`: the modes in an FRF file or in a study's measurements, as a table and a page."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from frfupdate.cli.modes_ambient import ambient_modes
from frfupdate.cli.modes_input import AmbientStudy, read_test
from frfupdate.cli.modes_listing import HEADER, counted, left_out_lines, listing, shapes_table
from frfupdate.cli.output import check_target, write_target
from frfupdate.cli.progress import progress_on
from frfupdate.core.files import write_text
from frfupdate.core.frf import Frf
from frfupdate.core.modes import ModeSet
from frfupdate.errors import InputError
from frfupdate.experiment.measurements.without_study import NO_UNITS, StatedUnits
from frfupdate.formats.common.text import some
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.modal.identification import identify
from frfupdate.report.modes_page import modes_page


def modes(
    source: Path,
    target: Path,
    band: Sequence[float] | None = None,
    force: bool = False,
    units: StatedUnits = NO_UNITS,
) -> str:
    """Identify the modes and write their table, with a page of the same name beside it.

    Returns a listing with their standard deviations, and whatever was left out or inferred.
    """
    if target.suffix.lower() != ".csv":
        raise InputError(f"{target}: end the name in .csv")
    if band is not None and not 0 <= band[0] < band[1]:
        raise InputError(f"--band: {band[0]:g} to {band[1]:g} Hz is no band; write the lower frequency first")
    page = target.with_suffix(".html")
    check_target(source, target, force)
    check_target(source, page, force)
    test = read_test(source, None if band is None else (band[0], band[1]), units)
    if isinstance(test, AmbientStudy):
        return ambient_modes(test, source, target, page)
    with progress_on(sys.stderr, "modes") as progress:
        found = identify(test.frfs, test.choices.add, test.choices.drop, progress)
    identified, notes = _without_window(found.modes, test.frfs)
    if found.delay:
        notes.append(f"the responses lag the force by {1000 * found.delay:.3g} ms, which was allowed for")
    assert identified.damping is not None
    file = "" if test.is_study else source.name
    html = modes_page(
        source.name, test.frfs, found, identified.damping, [*dict.fromkeys(notes + test.notes)], file
    )
    write_target(page, lambda path: write_text(path, html))
    if not len(found.modes.natural_hz):
        low = min(frf.frequency_hz[0] for frf in test.frfs)
        high = max(frf.frequency_hz[-1] for frf in test.frfs)
        others = "".join(f". {line}" for line in left_out_lines(found.left_out))
        raise InputError(
            f"{source}: holds no clear mode from {low:g} to {high:g} Hz, so no table was written; check the "
            f"band, and in {page} that the FRFs have peaks and a phase{others}"
        )
    if test.unstated:
        table = _without_shapes(identified)
        notes.append(
            f"there are no shapes, since the file does not give {test.unstated}; state that in a study, and "
            "identify the study's modes"
        )
    else:
        table = _with_shapes(identified, notes)
    write_target(target, lambda path: write_csv(path, table))
    title = f"{target}: {counted(table['mode'].nunique(), 'mode')}"
    if not test.unstated:
        title += f" at {counted(table['dof'].nunique(), 'DOF')}"
    remarks = np.where(found.added, "added", np.where(found.weak, "weak", "")).tolist()
    lines = [
        title,
        *listing(identified, found.natural_hz_std, found.damping_std, remarks),
        *left_out_lines(found.left_out),
        f"See {page} for the fit and each pole",
    ]
    return "\n".join(lines + [f"Note: {note}" for note in dict.fromkeys(notes + test.notes)])


def _without_window(identified: ModeSet, frfs: Sequence[Frf]) -> tuple[ModeSet, list[str]]:
    """An exponential window moves every pole to the left by its decay."""
    decays = {frf.window_decay or 0.0 for frf in frfs}
    if decays == {0.0}:
        return identified, []
    assert identified.damping is not None
    damping = identified.damping - max(decays) / (2 * math.pi * identified.natural_hz)
    if len(decays) > 1 or damping.min(initial=1.0) <= 0:
        why = "the FRFs differ in it" if len(decays) > 1 else "it exceeds the decay of a mode"
        return identified, [f"the damping still includes the exponential window's, since {why}"]
    note = "the exponential window's part was taken out of the damping"
    return replace(identified, damping=damping), [note]


def _without_shapes(identified: ModeSet) -> pd.DataFrame:
    numbers = np.arange(1, len(identified.natural_hz) + 1)
    columns = [numbers, identified.natural_hz, identified.damping, None, None]
    return pd.DataFrame(dict(zip(HEADER, columns, strict=True)))


def _with_shapes(identified: ModeSet, notes: list[str]) -> pd.DataFrame:
    """Every mode at every DOF, as a study needs them. `notes` gets what had to be left out for that."""
    assert identified.damping is not None
    known = np.isfinite(identified.shapes)
    rows = known[:, known.any(axis=0)].all(axis=1)
    if not rows.any():  # the modes lie in bands that share no sensor
        rows = known[:, known.sum(axis=0).argmax()]
    whole = known[rows].all(axis=0)
    if not rows.all():
        dofs = some([str(identified.dofs[row]) for row in np.flatnonzero(~rows)])
        notes.append(f"the FRFs do not determine every shape at {dofs}, so the file leaves that out")
    if not whole.all():
        numbers = some([str(mode + 1) for mode in np.flatnonzero(~whole)])
        notes.append(f"the file leaves out the modes without a whole shape: {numbers}")
    return shapes_table(identified, np.outer(rows, whole))
