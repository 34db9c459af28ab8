"""The stage `identify_ambient`: the modes in a test's ambient records. It is the only one that reads them."""

from collections.abc import Sequence
from pathlib import Path

from frfupdate.core.notes import Notes, Progress, silent
from frfupdate.errors import InputError
from frfupdate.experiment.ambient.modes import identify_test
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.measurements.ambient_section import AmbientRecord


def identify_ambient(
    entries: Sequence[AmbientRecord],
    fit: FitSection,
    folder: Path,
    own_axes: bool,
    progress: Progress = silent,
) -> Measured:
    """The measurements that those entries give: one set of modes, with the spectra that show them."""
    if not entries:
        return Measured([], Notes())
    found, notes = identify_test(entries, fit, folder, own_axes, progress)
    if not len(found.modes.natural_hz):
        raise InputError(
            f"measurements: the ambient records hold no clear mode from {found.hz[0]:.3g} to "
            f"{found.hz[-1]:.4g} Hz; check `band` and `rate`, and see their spectra with `frfupdate modes`"
        )
    return Measured([], notes, (found.modes,), spectra=found.spectra)
