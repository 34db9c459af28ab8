"""A curve with a peak at every mode: the complex mode indicator function (CMIF), or the summed FRFs."""

from collections.abc import Sequence

import numpy as np

from frfupdate.core.frf import Frf, Grid


def indicator(frfs: Sequence[Frf]) -> tuple[np.ndarray, np.ndarray]:
    """The lines above 0 Hz, and (curve, line) magnitudes of accelerance.

    A full matrix on one set of lines gives its singular values (Shih and others, 1988). Other FRFs give one
    curve, the root of their summed squares.
    """
    lines = [frf.frequency_hz[frf.frequency_hz > 0] for frf in frfs]
    values = []
    for frf, own in zip(frfs, lines, strict=True):
        receptance = frf.values[frf.frequency_hz > 0] / Grid((frf.channel,), own).from_receptance()[0]
        values.append(np.nan_to_num(receptance, posinf=0, neginf=0) * (2 * np.pi * own) ** 2)
    ends = np.array([[str(dof.unsigned) for dof in frf.channel[:2]] for frf in frfs])
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in ends.T)
    shape = rows.max() + 1, columns.max() + 1
    is_full = len(frfs) == len(np.unique(ends, axis=0)) == shape[0] * shape[1]
    if is_full and min(shape) > 1 and all(np.array_equal(own, lines[0]) for own in lines):
        matrix = np.zeros((len(lines[0]), *shape), dtype=complex)
        matrix[:, rows, columns] = np.transpose(values)
        return lines[0], np.linalg.svd(matrix, compute_uv=False).T
    distinct = {own.tobytes(): own for own in lines}  # most FRFs share their lines
    hz = np.unique(np.concatenate(list(distinct.values())))
    power = np.zeros(len(hz))
    for own, each in zip(lines, values, strict=True):
        power += np.interp(hz, own, np.abs(each) ** 2, left=0, right=0)
    return hz, np.sqrt(power)[None]
