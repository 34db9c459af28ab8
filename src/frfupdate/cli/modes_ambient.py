"""`frfupdate modes` for a study of ambient records."""

import sys
from pathlib import Path

import numpy as np

from frfupdate.cli.modes_input import AmbientStudy
from frfupdate.cli.modes_listing import counted, left_out_lines, listing, shapes_table
from frfupdate.cli.output import write_target
from frfupdate.cli.progress import progress_on
from frfupdate.core.files import write_text
from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import selection_of
from frfupdate.experiment.ambient.modes import identify_test
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.relabelling import relabelled
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.report.ambient_spectra import ambient_page


def ambient_modes(study: AmbientStudy, source: Path, target: Path, page: Path) -> str:
    """Identify the modes, write their table and their page, and return their listing."""
    with progress_on(sys.stderr, "modes") as progress:
        found, notes = identify_test(
            study.entries, study.fit, source.absolute().parent, study.own_axes, progress
        )
    chosen = selection_of(study.fit).covers(found.modes.natural_hz)
    modes = found.modes.where(chosen)
    messages = [finding.message for finding in notes.findings]
    html = ambient_page(source.name, found.spectra, modes, found.added[chosen], found.left_out, messages)
    write_target(page, lambda path: write_text(path, html))
    if not chosen.any():
        others = "".join(f". {line}" for line in left_out_lines(found.left_out) + messages)
        raise InputError(
            f"{source}: holds no clear mode from {found.hz[0]:.3g} to {found.hz[-1]:.4g} Hz, so no table was "
            f"written; check the band and the rate, and in {page} that the spectra have peaks{others}"
        )
    (modes,) = relabelled(Measured([], modes=(modes,)), study.fit.relabel).modes
    assert modes.deviations is not None
    write_target(target, lambda path: write_csv(path, shapes_table(modes, np.isfinite(modes.shapes))))
    remarks = np.where(found.added[chosen], "added", "").tolist()
    return "\n".join(
        [
            f"{target}: {counted(len(modes.natural_hz), 'mode')} at {counted(len(modes.dofs), 'DOF')}",
            *listing(modes, modes.natural_hz_std, modes.deviations.damping, remarks),
            *left_out_lines(found.left_out),
            f"See {page} for the spectra",
            *(f"Note: {message}" for message in messages),
        ]
    )
