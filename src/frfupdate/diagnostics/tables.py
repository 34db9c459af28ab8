"""The result tables that need no judgement: parameters, modes, starts, refits and sensitivities."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from frfupdate.core.findings import Finding
from frfupdate.core.parameters import ParameterSpace
from frfupdate.diagnostics.comparison import block_rows, channel_rows
from frfupdate.estimation.search.multistart import Estimate
from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.estimation.statistics.intervals import Intervals
from frfupdate.estimation.statistics.jackknife import Refit
from frfupdate.experiment.as_tested import measured_ratios

MODES_BEYOND_BAND = 1.25  # times the highest line
_ONE_PERCENT = 0.02  # of a parameter's range, which is 2 when scaled


def parameters_table(
    space: ParameterSpace, update: tuple[np.ndarray, Intervals] | None = None
) -> pd.DataFrame:
    """`update` holds the updated values and their intervals."""
    columns = {"parameter": list(space.names), "initial": space.initial}
    if update is not None:
        values, intervals = update
        columns["updated"] = values
        columns["interval_low"] = intervals.low
        columns["interval_high"] = intervals.high
        columns["status"] = intervals.status
    columns["bound_low"], columns["bound_high"] = space.bounds
    columns["scale"] = ["log" if parameter.log else "linear" for parameter in space.parameters]
    return pd.DataFrame(columns)


def fixed_table(space: ParameterSpace, is_update: bool) -> pd.DataFrame:
    """The rows of the parameters that stay as they are."""
    unmoved = Intervals(space.initial, space.initial, ["fixed"] * len(space), np.eye(len(space)), [])
    if is_update:
        return parameters_table(space, (space.initial, unmoved))
    return parameters_table(space).assign(status="fixed", expected_std=np.nan, determinable=False)


def by_configuration(problem: Problem, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table from each test's, with its configuration's name if it has one."""
    if not problem.tests[0].name:
        return tables[0]
    named = [table.assign(configuration=test.name) for test, table in zip(problem.tests, tables, strict=True)]
    return pd.concat([table for table in named if len(table)] or named[:1], ignore_index=True)


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    """One row for each finding."""
    rows = [(code.name, subject, message, code.severity.name.lower()) for code, subject, message in findings]
    return pd.DataFrame(rows, columns=["code", "subject", "message", "severity"], dtype="str")


def modes_table(trials: Mapping[str, Trial]) -> pd.DataFrame:
    """The first model's modes in and just above the band, side by side in their order."""
    top_hz = max(grid.frequency_hz[-1] for grid in trials["initial"].problem.grids)
    known = {name: trial.responses[0].natural_hz for name, trial in trials.items()}
    wanted = max(1, *(int(np.sum(hz <= MODES_BEYOND_BAND * top_hz)) for hz in known.values()))
    count = min(wanted, *map(len, known.values()))
    columns = {f"{name}_hz": hz[:count] for name, hz in known.items()}
    if (updated := trials.get("updated")) and updated.problem.tests[0].lends_damping:
        ratios = measured_ratios(updated.responses[0], updated.problem.tests[0])
        columns["damping"] = ratios[np.minimum(np.arange(count), len(ratios) - 1)]
    return pd.DataFrame({"mode": np.arange(1, count + 1), **columns})


def starts_table(space: ParameterSpace, estimate: Estimate) -> pd.DataFrame:
    """Where each start ended, with its cost over the best one's."""
    costs = [max(start.cost, 1e-300) for start in estimate.starts]
    best = min(costs)
    rows = []
    for number, (start, cost) in enumerate(zip(estimate.starts, costs, strict=True), 1):
        agrees = estimate.agrees(start)
        for name, value in zip(space.names, space.to_values(start.point), strict=True):
            rows.append((number, start.origin, cost / best, agrees, name, value))
    return pd.DataFrame(rows, columns=["start", "origin", "cost", "agrees", "parameter", "value"])


def movement_table(space: ParameterSpace, refits: Sequence[Refit]) -> pd.DataFrame:
    """The estimate without each part of the data."""
    rows = []
    for refit in refits:
        for named in zip(space.names, space.to_values(refit.point), refit.significant, strict=True):
            rows.append((refit.kind, refit.left_out, *named))
    return pd.DataFrame(rows, columns=["kind", "left_out", "parameter", "value", "significant"])


def sensitivities_table(trial: Trial) -> pd.DataFrame:
    """The rms change of each channel, in dB, for 1 % of each parameter's range."""
    rows = channel_rows(trial.problem)
    names = trial.problem.space.names
    sizes = np.zeros((len(rows), len(names)))
    for levels in (part for whole in trial.problem.levels for part in whole.parts):
        jacobian = levels.jacobian(trial.solution(levels))
        mean_squares = np.einsum("clp,clp->cp", jacobian, jacobian) / jacobian.shape[1]  # without a copy
        size = _ONE_PERCENT * np.sqrt(mean_squares) * levels.block.in_use[:, None]
        np.maximum.at(sizes, block_rows(rows, levels), size)
    channels = np.tile(np.arange(len(rows)), len(names))
    return pd.DataFrame(
        {"parameter": np.repeat(names, len(rows)), "channel": channels, "db": sizes.T.ravel()}
    )


def correlations_table(space: ParameterSpace, correlation: np.ndarray) -> pd.DataFrame:
    """One row for each two parameters."""
    square = pd.DataFrame(correlation, pd.Index(space.names, name="parameter"), space.names)
    return square.rename_axis(columns="other").stack().rename("correlation").reset_index()
