"""The table that `frfupdate modes` writes, and the lines that it prints."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from frfupdate.core.modes import ModeSet
from frfupdate.formats.common.text import some
from frfupdate.modal.identification import LeftOut

HEADER = ["mode", "frequency_hz", "damping", "dof", "value"]


def shapes_table(modes: ModeSet, written: np.ndarray) -> pd.DataFrame:
    """One row for each entry of a (DOF, mode) mask."""
    assert modes.damping is not None
    cells = [
        (mode + 1, modes.natural_hz[mode], modes.damping[mode], str(modes.dofs[row]), modes.shapes[row, mode])
        for mode, row in np.argwhere(written.T)
    ]
    return pd.DataFrame(cells, columns=HEADER)


def counted(count: int, noun: str) -> str:
    """As in `3 modes`."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listing(modes: ModeSet, hz_std: np.ndarray, damping_std: np.ndarray, remarks: Sequence[str]) -> list[str]:
    """One line for each mode."""
    assert modes.damping is not None
    lines = [f"{'mode':>4} {'Hz':>11} {'std':>9} {'damping, %':>12} {'std':>9}"]
    columns = zip(modes.natural_hz, hz_std, 100 * modes.damping, 100 * damping_std, remarks, strict=True)
    for number, (hz, std, per_cent, per_cent_std, remark) in enumerate(columns, 1):
        lines.append(
            f"{number:4} {hz:#11.6g} {std:9.2g} {per_cent:12.3f} {per_cent_std:9.2g}  {remark}".rstrip()
        )
    return lines


def left_out_lines(left_out: Sequence[LeftOut]) -> list[str]:
    """One line for each reason."""
    by_reason: dict[str, list[str]] = {}
    for item in left_out:
        by_reason.setdefault(item.reason, []).append(f"{item.frequency_hz:.4g}")
    return [f"Left out ({reason}): {some(frequencies)} Hz" for reason, frequencies in by_reason.items()]
