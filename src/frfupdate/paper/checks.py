"""Each estimate of the surrogate, checked on the FE model."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from frfupdate.core.frf import Frf, decibels
from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.experiment.measured import Measured
from frfupdate.models.reduction.exact import solve_exactly
from frfupdate.models.system import System
from frfupdate.paper.repeats import draw
from frfupdate.paper.summary import largest_error, median_run

MODES = 5  # as in the paper's Table 6
_DB_PER_DECADE = 20


def check(
    problem: ProblemSettings,
    noise: Mapping[str, float],
    seed: int,
    updates: pd.DataFrame,
    system: System,
    exact: Sequence[Frf],
) -> dict[str, pd.DataFrame]:
    """Solve the FE model at each update. Returns the tables that follow, by their names.

    `noise` has the level of each case, so that each run's noise can be drawn again.
    """
    space = problem.space

    def trial(case: str, run: int, values: np.ndarray) -> Trial:
        """The FE model at those values, against the measurement of that case and run."""
        test = problem.first.test(Measured(draw(exact, noise[case], seed, run)))
        response = solve_exactly(system, space.names, values, [block.grid for block in test.blocks])
        return Trial(Problem(space, (test,), models=()), values, (response,))

    groups = dict(list(updates.groupby(["case", "run"], sort=False)))
    errors = largest_error(updates)
    shown = "noisy", median_run(errors["noisy"])
    true = trial(*shown, groups[shown].true.to_numpy())
    initial = trial(*shown, groups[shown].initial.to_numpy())
    count = min(MODES, len(true.responses[0].natural_hz), len(initial.responses[0].natural_hz))
    if count == 0:
        raise InputError("paper: the model has no elastic mode near the measured lines; widen them")
    checks = []
    frequencies = []
    for (case, run), rows in groups.items():
        updated = trial(case, run, rows.updated.to_numpy())
        checks.append((case, run, errors[case, run], _rms_db(updated)))
        hz = (model.responses[0].natural_hz[:count] for model in (true, initial, updated))
        for mode, row in enumerate(zip(*hz, strict=False), start=1):
            frequencies.append((case, run, mode, *row))
    every = pd.DataFrame(frequencies, columns=["case", "run", "mode", "true_hz", "initial_hz", "updated_hz"])
    typical = {case: median_run(errors[case]) for case in every.case.unique()}  # as in Tables 4 and 5
    return {
        "updates": updates,
        "checks": pd.DataFrame(checks, columns=["case", "run", "largest_error", "rms_db"]),
        "frequencies_by_run": every,
        "frequencies": every[every.run == every.case.map(typical)],
        "curves": _curves(initial, trial(*shown, groups[shown].updated.to_numpy())),
    }


def _rms_db(trial: Trial) -> float:
    errors = np.concatenate([block.ravel() for block in trial.errors])
    return float(np.sqrt(np.mean(errors**2)))


def _curves(initial: Trial, updated: Trial) -> pd.DataFrame:
    """The measured, initial and updated levels of the first channel."""
    block = updated.problem.blocks[0]
    frfs = {"experiment": block.measured, "initial": initial.frfs[0], "updated": updated.frfs[0]}
    return pd.concat(
        pd.DataFrame(
            {
                "curve": name,
                "frequency_hz": block.grid.frequency_hz,
                "level": decibels(frf[0]) / _DB_PER_DECADE,
            }
        )
        for name, frf in frfs.items()
    )
