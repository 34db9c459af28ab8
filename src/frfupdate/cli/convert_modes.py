"""`frfupdate convert` for a solver's modes or a test's: the table mode,frequency_hz,dof,value."""

from pathlib import Path

import numpy as np
import pandas as pd

from frfupdate.cli.output import write_target
from frfupdate.core.modes import ModeSet
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.modes import load_modes
from frfupdate.formats.result_files import read_results, result_format
from frfupdate.formats.tables.csv_out import write_csv


def convert_modes(source: Path, target: Path, case: int | None) -> str:
    """Write the table in global axes, and return a summary in one line."""
    if result_format(source):
        results = read_results(source, case)
        modes = results.at(results.nodes)
        scaling = f"of {results.program}, at unit modal mass and in the model's units"
        notes = list(results.notes)
    else:
        modes, findings = load_modes(MeasuredModes(modes=source.name), source.parent)
        scaling = "that were measured"
        notes = [finding.message for finding in findings]
    write_target(target, lambda path: write_csv(path, _table(modes)))
    natural_hz = modes.natural_hz
    where = f"at {len(modes.dofs):,} DOFs" if modes.dofs else "without shapes"
    band = f"from {natural_hz.min():g} to {natural_hz.max():g} Hz"
    summary = f"{target}: {len(natural_hz)} modes {scaling}, {band}, {where}"
    return ". ".join([summary, *(f"Note: {note}" for note in notes)])


def _table(modes: ModeSet) -> pd.DataFrame:
    count = len(modes.natural_hz)
    table = pd.DataFrame({"mode": np.arange(1, count + 1), "frequency_hz": modes.natural_hz})
    if modes.damping is not None:
        table["damping"] = modes.damping
    if not modes.dofs:
        return table
    table = table.loc[table.index.repeat(len(modes.dofs))]
    labels = pd.Categorical.from_codes(np.tile(np.arange(len(modes.dofs)), count), list(map(str, modes.dofs)))
    return table.assign(dof=labels, value=modes.shapes.T.ravel())
