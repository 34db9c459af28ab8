"""The MAC of the test's modes with each model's, and with each other."""

import pandas as pd

from frfupdate.report.colour_scales import ZERO_TO_ONE
from frfupdate.report.matrix_figures import Matrix, matrix
from frfupdate.report.numbers import figure, fixed
from frfupdate.report.shape_errors import auto_mac

_LEAST_WRITTEN = 0.1  # smaller values would only hide the pattern


def mac_matrices(macs: pd.DataFrame, pairs: pd.DataFrame, shapes: pd.DataFrame) -> dict[str, Matrix]:
    """By their titles, with the test's modes down. The tables are one configuration's."""
    if len(shapes) and shapes["dof"].nunique() == 1:
        return {}
    test_hz = pairs.set_index("test_mode")["test_hz"]
    matrices = {}
    for model, rows in macs.groupby("model") if len(macs) else ():
        values = rows.pivot(index="test_mode", columns="mode", values="mac")
        model_hz = rows.groupby("mode")["frequency_hz"].first()
        matrices[f"MAC of the {model} model"] = _labelled(values, test_hz, model_hz)
    if len(shapes) and len(values := auto_mac(shapes)) > 1:
        matrices["Auto-MAC of the test"] = _labelled(values, test_hz, test_hz)
    return matrices


def _labelled(values: pd.DataFrame, row_hz: pd.Series, column_hz: pd.Series) -> Matrix:
    down = [f"{mode}: {figure(row_hz[mode])} Hz" for mode in values.index]
    across = [f"{mode}: {figure(column_hz[mode])} Hz" for mode in values.columns]
    return matrix(values.to_numpy(float), ZERO_TO_ONE, down, across, _text)


def _text(mac: float) -> str:
    return fixed(mac) if mac >= _LEAST_WRITTEN else ""
