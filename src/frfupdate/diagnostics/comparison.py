"""Model and measured FRFs side by side, with each channel's rms dB error and FRAC."""

from collections.abc import Mapping
from itertools import count

import numpy as np
import pandas as pd

from frfupdate.core.frf import Channel
from frfupdate.estimation.search.magnitude_residual import MagnitudeResidual
from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.experiment.selection import Block
from frfupdate.experiment.vibration_test import VibrationTest

LARGEST_ERROR_DB = 200.0  # a zero has no level, and must not make a channel's figure infinite
_ROLES = ("fitted", "held_out", "left_out")  # a channel with several records takes the first that it has

ChannelRows = Mapping[tuple[int, Channel], int]


def channel_rows(problem: Problem) -> ChannelRows:
    """The row in the tables of each test's channels, in the files' order.

    A channel's records from several files share one row.
    """
    records = []
    for levels in problem.levels:
        for record, channel in zip(levels.block.records, levels.block.grid.channels, strict=True):
            records.append((levels.test, record, channel))
    channels = dict.fromkeys((test, channel) for test, _, channel in sorted(records))
    return {key: row for row, key in enumerate(channels)}


def block_rows(rows: ChannelRows, levels: MagnitudeResidual) -> list[int]:
    """The row of each channel of one block."""
    return [rows[levels.test, channel] for channel in levels.block.grid.channels]


def curves_table(problem: Problem, trials: Mapping[str, Trial]) -> pd.DataFrame:
    """One row for each channel and line, with the measured FRF and that of each named trial."""
    rows = channel_rows(problem)
    tables = []
    positions = [count() for _ in problem.tests]  # among each one's identified FRFs
    for index, levels in enumerate(problem.levels):
        block = levels.block
        columns = {
            "channel": np.repeat(block_rows(rows, levels), len(block.grid.omega)),
            "frequency_hz": np.tile(block.grid.frequency_hz, len(block.records)),
            "weight": block.weights.ravel(),
        }
        frfs = {"measured": block.measured}
        if identified := problem.tests[levels.test].identified:
            frfs["identified"] = np.array(
                [identified.fitted[next(positions[levels.test])] for _ in block.records]
            )
        frfs |= {name: trial.frfs[index] for name, trial in trials.items()}
        for name, frf in frfs.items():
            columns[f"{name}_real"] = frf.real.ravel()
            columns[f"{name}_imag"] = frf.imag.ravel()
        coherence = _coherence(problem.tests[levels.test], block)
        if np.isfinite(coherence).any():
            columns["coherence"] = coherence.ravel()
        tables.append(pd.DataFrame(columns, copy=False))
    if not tables:
        return pd.DataFrame({"channel": np.empty(0, int), "frequency_hz": np.empty(0)})
    return pd.concat(tables).sort_values(["channel", "frequency_hz"], kind="stable", ignore_index=True)


def _coherence(test: VibrationTest, block: Block) -> np.ndarray:
    """(channel, line); NaN for a record that has none."""
    coherence = np.full(block.measured.shape, np.nan)
    for row, record in enumerate(block.records):
        frf = test.frfs[record]
        if frf.coherence is not None:
            coherence[row] = frf.coherence[np.searchsorted(frf.frequency_hz, block.grid.frequency_hz)]
    return coherence


def fit_table(problem: Problem, trials: Mapping[str, Trial]) -> pd.DataFrame:
    """One row for each channel. All lines but those of hum count alike here, whatever their weight."""
    rows = channel_rows(problem)
    roles = [_ROLES[-1]] * len(rows)
    for levels in problem.levels:
        for row, role in zip(block_rows(rows, levels), levels.block.roles, strict=True):
            roles[row] = min(role, roles[row], key=_ROLES.index)
    labels = [(str(channel.response), str(channel.reference), channel.quantity) for _, channel in rows]
    table = pd.DataFrame(labels, columns=["response", "reference", "quantity"], dtype="str").assign(
        role=roles
    )
    for name, trial in trials.items():
        suffix = "_initial" if name == "initial" else ""
        table[f"rms_db{suffix}"], table[f"frac{suffix}"] = _rms_and_frac(trial, rows)
    return table


def _rms_and_frac(trial: Trial, rows: ChannelRows) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's rms dB error, and FRAC = |Σ H_test H_model*|² / (Σ |H_test|² Σ |H_model|²)."""
    sums = np.zeros((len(rows), 5), complex)
    for levels, frfs, errors in zip(trial.problem.levels, trial.frfs, trial.errors, strict=True):
        measured = levels.block.measured
        # A line that is exactly zero is a gap in the data, unless the whole channel is.
        counted = ((measured != 0) | ~measured.any(axis=1, keepdims=True)) & ~levels.block.hum
        terms = [
            counted,
            counted * np.minimum(errors**2, LARGEST_ERROR_DB**2),
            counted * measured * frfs.conj(),
            counted * abs(measured) ** 2,
            counted * abs(frfs) ** 2,
        ]
        np.add.at(sums, block_rows(rows, levels), np.column_stack([term.sum(axis=1) for term in terms]))
    lines, squares, cross, measured_power, model_power = np.abs(sums).T
    return np.sqrt(squares / lines), cross**2 / np.maximum(measured_power * model_power, 1e-300)
