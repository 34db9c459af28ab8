"""The stage `identify`: the modes in the FRFs that are fitted."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from frfupdate.core.frf import Dof, Frf
from frfupdate.core.modes import ModeSet
from frfupdate.core.notes import Progress, silent
from frfupdate.core.parquet import read_complex, read_groups, read_metadata, write_table
from frfupdate.estimation.problem_settings import chosen_test
from frfupdate.experiment.dead_channels import why_dead
from frfupdate.experiment.fit_section import FitSection, IdentificationSection
from frfupdate.experiment.measured import Measured
from frfupdate.modal import identification
from frfupdate.modal.identification import Identification, LeftOut
from frfupdate.stages.measure import read_measured

_BY_MODE = ("natural_hz_std", "damping_std", "complexity", "drift_hz", "share")
_FLAGS = ("weak", "added")
_MATRICES = ("shapes_std", "constants", "constants_std")


def identify(fit: FitSection, measured: Measured, progress: Progress = silent) -> Measured:
    """The measurements with their `identified` modes."""
    frfs = [_zeroed_if_dead(frf) for frf in chosen_test(fit, measured).fitted_frfs]
    # Without FRFs, the choices were those of the ambient records.
    choices = fit.identification if frfs or measured.spectra is None else IdentificationSection()
    return measured._replace(identified=identification.identify(frfs, choices.add, choices.drop, progress))


def _zeroed_if_dead(frf: Frf) -> Frf:
    """A dead channel keeps its place among the FRFs, but gives the identification nothing to fit."""
    if why_dead(frf.values) is None:
        return frf
    return replace(frf, values=np.zeros_like(frf.values))


def write_identified(path: Path, identified: Identification) -> None:
    """One row for each line of each channel, with the fit of the modes. The modes themselves are notes."""
    fitted = np.concatenate([np.empty(0, complex), *identified.fitted])
    lengths = [len(values) for values in identified.fitted]
    table = {"channel": np.repeat(np.arange(len(lengths)), lengths), "real": fitted.real, "imag": fitted.imag}
    modes = identified.modes
    assert modes.damping is not None
    metadata = {
        "natural_hz": modes.natural_hz.tolist(),
        "damping": modes.damping.tolist(),
        "dofs": list(map(str, modes.dofs)),
        "shapes": modes.shapes.tolist(),
        "scaled": bool(modes.scaled),
        "left_out": [[each.frequency_hz, each.reason] for each in identified.left_out],
        "delay": identified.delay,
        **{name: getattr(identified, name).tolist() for name in (*_BY_MODE, *_FLAGS, *_MATRICES)},
    }
    write_table(path, pd.DataFrame(table), metadata)


def read_identified(path: Path) -> Identification:
    """The inverse of `write_identified`."""
    metadata = read_metadata(path)
    count = len(metadata["natural_hz"])

    def matrix(name: str) -> np.ndarray:
        return np.array(metadata[name], float).reshape(len(metadata[name]), count)

    dofs = tuple(map(Dof.parse, metadata["dofs"]))
    natural_hz = np.array(metadata["natural_hz"], float)
    fitted = read_complex(path)
    return Identification(
        modes=ModeSet(
            natural_hz, dofs, matrix("shapes"), np.array(metadata["damping"], float), metadata["scaled"]
        ),
        fitted=tuple(fitted[rows] for rows in read_groups(path, "channel")),
        left_out=tuple(LeftOut(*each) for each in metadata["left_out"]),
        delay=metadata["delay"],
        **{name: np.array(metadata[name], float) for name in _BY_MODE},
        **{name: np.array(metadata[name], bool) for name in _FLAGS},
        **{name: matrix(name) for name in _MATRICES},
    )


def read_tests(files: Mapping[str, list[Path]]) -> list[Measured]:
    """Each test's measurements with their modes, from a job's inputs `measured` and `identified`."""
    pairs = zip(files["measured"], files["identified"], strict=True)
    return [read_measured(frfs)._replace(identified=read_identified(modes)) for frfs, modes in pairs]
