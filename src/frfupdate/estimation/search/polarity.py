"""Channels of reversed polarity. The phase shows a wrong sign, which the dB error and FRAC do not."""

from dataclasses import replace

import numpy as np

from frfupdate.estimation.search.problem import Problem, Trial
from frfupdate.modal.identification import with_signs

OPPOSED = -0.5  # the mean cosine of the difference in phase


def phase_agreement(measured: np.ndarray, model: np.ndarray) -> np.ndarray:
    """The mean of exp(i x the difference in phase) along the last axis: 1 if they agree, -1 if opposed."""
    product = measured * model.conj()
    return np.sign(np.where(product == 0, 1, product)).mean(axis=-1)  # the sign of z is z / |z|


def with_right_signs(trial: Trial) -> Problem:
    """The trial's problem, with its identified modes as they would be had no channel been reversed."""
    problem = trial.problem
    tests = []
    for index, test in enumerate(problem.tests):
        own = [frfs for levels, frfs in zip(problem.levels, trial.frfs, strict=True) if levels.test == index]
        agreement = [
            phase_agreement(block.measured, frfs) for block, frfs in zip(test.blocks, own, strict=True)
        ]
        opposed = np.concatenate([np.empty(0), *agreement]).real < OPPOSED
        if test.identified is None or not opposed.any():
            tests.append(test)
            continue
        identified = with_signs(test.identified, test.fitted_frfs, np.where(opposed, -1.0, 1.0))
        tests.append(replace(test, identified=identified))
    return replace(problem, tests=tuple(tests))
