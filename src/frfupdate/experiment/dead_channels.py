"""Channels that hold no signal."""

import numpy as np

from frfupdate.core.findings import Code, Severity

DEAD_CHANNEL = Code("dead_channel", Severity.CAUTION)

_MOSTLY_ZERO = 10  # a channel with no more than one line in so many is empty
_LINES_TO_JUDGE_PHASE = 100
_RANDOM_PHASE = 0.2  # the correlation of neighbouring lines


def why_dead(values: np.ndarray) -> str | None:
    """What is wrong with an FRF that is empty or only noise; None for any other."""
    constant = len(values) > 2 and (values == values[0]).all()
    if constant or np.count_nonzero(values) <= len(values) / _MOSTLY_ZERO:
        return "is zero or constant"
    if len(values) >= _LINES_TO_JUDGE_PHASE and _has_random_phase(values):
        return "has a random phase from line to line, as noise has"
    return None


def _has_random_phase(values: np.ndarray) -> bool:
    on_all_lines = abs(np.exp(1j * np.diff(np.angle(values))).mean())
    # Even a weak channel keeps its phase from line to line where it is largest.
    where_largest = abs(np.vdot(values[:-1], values[1:])) / np.vdot(values, values).real
    return bool(max(on_all_lines, where_largest) < _RANDOM_PHASE)
