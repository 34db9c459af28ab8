"""Predicted and held-out FRFs, with their 95 % bands."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from frfupdate.core.frf import Frf, Grid, decibels
from frfupdate.core.results import Results
from frfupdate.diagnostics.bands import Doubts, Peak, band, doubts_of, peaks
from frfupdate.diagnostics.comparison import block_rows, channel_rows
from frfupdate.diagnostics.evidence import Evidence
from frfupdate.diagnostics.tables import by_configuration
from frfupdate.estimation.search.problem import Trial
from frfupdate.experiment.as_tested import as_tested
from frfupdate.experiment.errors import MeasurementErrors
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.formats.tables.frf_table import to_table

_LINES_WITHOUT_FRFS = 1000
_BEYOND_MODES = 1.2  # times the highest given mode, where no band and no FRF says how far to predict
_NOISE_WINDOW = 41  # lines
# The median size of a second difference of complex noise, over the noise's standard deviation in each part.
_SECOND_DIFFERENCE = np.sqrt(6 * 2 * np.log(2))


def with_bands(results: Results, evidence: Evidence, linearized: Trial) -> Results:
    """With `predictions` and their `peaks`, and with the held-out channels' bands in `curves` and `fit`."""
    problem = linearized.problem
    has_held_out = any("held_out" in block.roles for block in problem.blocks)
    if not (has_held_out or problem.tests[0].predicted):
        return results
    if linearized.responses[0].normal_modes(()) is None:
        return results  # a solver's bare FRFs have no modes to draw errors of
    doubts = [doubts_of(each) for each in evidence.by_test]
    if problem.tests[0].predicted:
        tables = [
            _predictions(evidence.latest, linearized, number, each) for number, each in enumerate(doubts)
        ]
        curves, resonances = (by_configuration(problem, each) for each in zip(*tables, strict=True))
        results = replace(results, predictions=curves, peaks=resonances)
    return _with_held_out(results, evidence.latest, linearized, doubts) if has_held_out else results


def _predictions(
    updated: Trial, linearized: Trial, number: int, doubts: Doubts
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The FRFs and peaks of the structure itself: on its real supports, without sensors or a window."""
    test = updated.problem.tests[number]
    bare = MeasurementErrors(
        support_flexibilities=test.errors.support_flexibilities, window_decay=test.errors.window_decay
    )
    stated = test.assumptions and test.assumptions.window_decay
    response, near = (
        as_tested(trial.responses[number], replace(test, errors=bare)).with_decay(-(stated or 0.0))
        for trial in (updated, linearized)
    )
    grid = Grid(test.predicted, _lines(test))
    frfs = response.frf(grid)
    low, high = band(frfs, near, grid, doubts)
    table = to_table(
        [Frf(*channel, grid.frequency_hz, row) for channel, row in zip(grid.channels, frfs, strict=True)]
    )
    rows = [
        (*map(str, grid.channels[peak.channel]), *peak[1:])
        for peak in sorted(peaks(response, near, grid, doubts))
    ]
    resonances = pd.DataFrame(rows, columns=["response", "reference", "quantity", *Peak._fields[1:]])
    return table.assign(db_low=low.ravel(), db_high=high.ravel()), resonances


def _lines(test: VibrationTest) -> np.ndarray:
    if test.blocks:
        return np.unique(np.concatenate([block.grid.frequency_hz for block in test.blocks]))
    top_hz = _BEYOND_MODES * max(modes.natural_hz[-1] for modes in test.given_modes)
    lines = np.linspace(0, top_hz, _LINES_WITHOUT_FRFS + 1)
    return lines[test.selection.covers(lines)]


def _with_held_out(results: Results, updated: Trial, linearized: Trial, doubts: list[Doubts]) -> Results:
    """These bands are for data, so they also hold the errors of a sensor, and its noise."""
    rows = channel_rows(updated.problem)
    tables = []
    for levels, frfs in zip(updated.problem.levels, updated.frfs, strict=True):
        block = levels.block
        held = np.flatnonzero(np.array(block.roles) == "held_out")
        if not len(held):
            continue
        grid = Grid(tuple(block.grid.channels[row] for row in held), block.grid.frequency_hz)
        measured = block.measured[held]
        low, high = band(
            frfs[held], linearized.as_tested[levels.test], grid, doubts[levels.test], _noise(measured)
        )
        is_inside = (decibels(measured) >= low) & (decibels(measured) <= high)
        columns = {
            "channel": np.repeat(np.array(block_rows(rows, levels))[held], len(grid.omega)),
            "frequency_hz": np.tile(grid.frequency_hz, len(held)),
            "db_low": low.ravel(),
            "db_high": high.ravel(),
            "inside": np.where((measured == 0) | block.hum, np.nan, is_inside).ravel(),
        }
        tables.append(pd.DataFrame(columns))
    bands = pd.concat(tables)
    line = ["channel", "frequency_hz"]
    curves = results.curves.merge(bands.drop(columns="inside").drop_duplicates(line), how="left", on=line)
    return replace(
        results, curves=curves, fit=results.fit.assign(inside=bands.groupby("channel")["inside"].mean())
    )


def _noise(measured: np.ndarray) -> np.ndarray:
    """(channel, line): standard deviation of the real and imaginary parts, from second differences."""
    roughness = np.abs(np.diff(np.pad(measured, ((0, 0), (1, 1)), mode="edge"), 2)) / _SECOND_DIFFERENCE
    return np.array([median_filter(row, _NOISE_WINDOW, mode="nearest") for row in roughness])
