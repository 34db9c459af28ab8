"""The peaks of a curve that stand out from their surroundings.

`scipy.signal.find_peaks` does the same, but importing it takes longer than a small study's whole update.
"""

import numpy as np


def prominent_peaks(levels: np.ndarray, prominence: float) -> list[tuple[int, int, int]]:
    """Each peak that is that far above both of its bases, with the left base and the right one."""
    lefts = _left_bases(levels.tolist())
    rights = len(levels) - 1 - _left_bases(levels[::-1].tolist())[::-1]
    is_prominent = levels >= np.maximum(levels[lefts], levels[rights]) + prominence
    rises = np.append(False, levels[1:] > levels[:-1])  # a flat top counts once
    return [(line, lefts[line], rights[line]) for line in np.flatnonzero(is_prominent & rises).tolist()]


def _left_bases(levels: list[float]) -> np.ndarray:
    """For each line, the lowest one between it and the nearest higher one on its left."""
    bases: list[int] = []
    descending: list[int] = []  # the lines that nothing has topped yet
    for line, level in enumerate(levels):
        base = line
        while descending and levels[descending[-1]] <= level:
            other = bases[descending.pop()]
            if levels[other] < levels[base]:
                base = other
        bases.append(base)
        descending.append(line)
    return np.array(bases, dtype=int)
