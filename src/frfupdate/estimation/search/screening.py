"""Leaves out dead channels, and channels in which the model does not respond."""

from dataclasses import replace

import numpy as np

from frfupdate.core.findings import Code, Finding, Severity, in_configuration
from frfupdate.core.frf import Channel, Grid
from frfupdate.core.seeds import stream
from frfupdate.errors import InputError
from frfupdate.estimation.search.problem import Problem
from frfupdate.experiment.dead_channels import DEAD_CHANNEL, why_dead
from frfupdate.experiment.selection import Block
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.modal.pairing import LEAST_MAC, WIDEST_RATIO
from frfupdate.models.model import Response

UNCOUPLED_CHANNEL = Code("uncoupled_channel", Severity.CAUTION)

_PERTURBATION = 0.01  # in scaled parameters
_PROBED_LINES = 16
_LISTED_MODES = 4
_ROUND_OFF = 1e-10  # of the largest FRF of the same quantity


def screen(problem: Problem) -> tuple[Problem, list[Finding]]:
    """The problem without those channels, and why each went."""
    # Away from the initial values, so that a symmetry which the parameters can break does not count.
    initial = problem.space.to_point(problem.space.initial)
    nearby = (1 - _PERTURBATION) * initial + stream(0, "screen").uniform(
        -_PERTURBATION, _PERTURBATION, len(initial)
    )
    tests: list[VibrationTest] = []
    findings: list[Finding] = []
    for test, response in zip(problem.tests, problem.at(nearby).responses, strict=True):
        blocks = []
        for block in test.blocks:
            faults = _faults(block, response)
            found = [fault for fault in faults if fault]
            findings += [in_configuration(fault, test.name) for fault in found] if tests else found
            blocks.append(_without(block, np.array([fault is not None for fault in faults])))
        tests.append(replace(test, blocks=tuple(blocks)))
    screened = replace(problem, tests=tuple(tests))
    _require_pairs(screened)
    if screened.blocks and not any(block.weights.any() for block in screened.blocks):
        reasons = [f"{finding.subject}: {finding.message}" for finding in findings[:3]]
        reason = " ".join(reasons) or "Every line is held out or has no weight."
        raise InputError(f"measurements: no channel is left to fit. {reason}")
    return screened, findings


def _require_pairs(problem: Problem) -> None:
    """Refuse a set of given modes of which the initial model has none."""
    if not problem.modal:
        return
    trial = problem.at(problem.space.to_point(problem.space.initial))
    for residual in problem.modal:
        solution = trial.solution(residual)
        pairing, _ = residual.pairing(solution)
        if not len(pairing.test):
            measured = _listed(residual.modes.natural_hz)
            raise InputError(
                f"measurements: no measured mode ({measured}) pairs with one of the model's "
                f"({_listed(solution.response.natural_hz)}), which takes a MAC of {LEAST_MAC} and "
                f"frequencies within a factor of {WIDEST_RATIO:g}; check the units, the supports and the "
                "labels of the DOFs"
            )


def _listed(natural_hz: np.ndarray) -> str:
    more = ", ..." if len(natural_hz) > _LISTED_MODES else ""
    return ", ".join(f"{hz:.4g}" for hz in natural_hz[:_LISTED_MODES]) + more + " Hz"


def _faults(block: Block, response: Response) -> list[Finding | None]:
    faults = list(map(_dead, block.grid.channels, block.measured))
    message = "The model does not move here under this force, so it is left out. Check its direction."
    for row in np.flatnonzero(_uncoupled(block.grid, response)):
        faults[row] = faults[row] or Finding(UNCOUPLED_CHANNEL, str(block.grid.channels[row]), message)
    return faults


def _without(block: Block, faulty: np.ndarray) -> Block:
    roles = tuple("left_out" if out else role for role, out in zip(block.roles, faulty, strict=True))
    return replace(block, weights=block.weights * ~faulty[:, None], roles=roles)


def _dead(channel: Channel, values: np.ndarray) -> Finding | None:
    fault = why_dead(values)
    if fault is None:
        return None
    message = f"The FRF {fault}, so it is left out. Check the sensor and its cable."
    return Finding(DEAD_CHANNEL, str(channel), message)


def _uncoupled(grid: Grid, response: Response) -> np.ndarray:
    stride = max(1, len(grid.frequency_hz) // _PROBED_LINES)
    peaks = np.abs(response.frf(Grid(grid.channels, grid.frequency_hz[::stride]))).max(axis=1)
    quantities = np.array([channel.quantity for channel in grid.channels])
    largest = np.array([peaks[quantities == quantity].max() for quantity in quantities])
    return peaks <= _ROUND_OFF * largest
