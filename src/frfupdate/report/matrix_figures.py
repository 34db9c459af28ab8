"""Matrices as coloured cells with labels: MACs, sensitivities and correlations."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.transforms import Bbox, TransformedBbox

from frfupdate.report.colour_scales import Scale
from frfupdate.report.numbers import figure as rounded
from frfupdate.report.numbers import fixed
from frfupdate.report.stills import Still, pixels, sheet

_MOST_LABELS = 50  # along one side
_LONGEST_LABEL = 24
_MOST_WRITTEN = (30, 14)  # rows and columns, up to which the cells show their values
_DARK = 0.5  # the mean of red, green and blue under which text must be light
# Pixels.
_CHARACTER, _CLEARANCE, _LONGEST_SIDE, _SMALL_CELL, _CELL_HEIGHT = 6.6, 6, 800, 14, 20
_DECADES = 4  # of sensitivity that the colours span
_LEAST_SENSITIVITY_DB = 1e-3
_CORRELATION = Scale("RdBu", -1, 1, ("−1", "0", "+1"))


class Matrix(NamedTuple):
    still: Still
    scale: Scale


def matrix(
    values: np.ndarray,
    scale: Scale,
    rows: Sequence[str],
    columns: Sequence[str],
    text: Callable[[float], str],
) -> Matrix:
    """`text` writes a value into its cell, where there is room."""
    return Matrix(Still(matrix_figure, values, scale, rows, columns, text), scale)


def matrix_figure(
    values: np.ndarray,
    scale: Scale,
    rows: Sequence[str],
    columns: Sequence[str],
    text: Callable[[float], str],
) -> Figure:
    """The first row is on top."""
    is_written = all(np.less_equal(values.shape, _MOST_WRITTEN))
    written = {cell: text(value) for cell, value in np.ndenumerate(values)} if is_written else {}
    wide = _CLEARANCE + _CHARACTER * max(3, *map(len, written.values())) if is_written else _SMALL_CELL
    wide = min(wide, _LONGEST_SIDE / len(columns))
    high = min(_CELL_HEIGHT if is_written else _SMALL_CELL, _LONGEST_SIDE / len(rows))
    rows, columns = _thinned(rows), _thinned(columns)
    left, above = (_CLEARANCE + _CHARACTER * (1 + max(map(len, labels))) for labels in (rows, columns))
    right, top = left + wide * len(columns), 1 + high * len(rows)
    figure = sheet(right + 1, top + above)
    colours = scale.colours(values)
    box = TransformedBbox(Bbox([[left, 1], [right, top]]), pixels(figure))
    figure.add_artist(BboxImage(box, interpolation="nearest", data=colours))
    x = left + wide * (np.arange(len(columns)) + 0.5)
    y = top - high * (np.arange(len(rows)) + 0.5)

    def write(across: float, up: float, words: str, **look: Any) -> None:
        if words:
            figure.text(across, up, words, transform=pixels(figure), **look)

    for up, label in zip(y, rows, strict=True):
        write(left - _CLEARANCE, up, label, ha="right", va="center")
    for across, label in zip(x, columns, strict=True):
        write(across, top + _CLEARANCE, label, rotation=90, ha="center", va="bottom")
    for (row, column), words in written.items():
        ink = "white" if colours[row, column, :3].mean() < _DARK else "black"
        write(x[column], y[row], words, ha="center", va="center", color=ink, size=10)
    return figure


def sensitivity_matrix(
    table: pd.DataFrame, parameters: Sequence[str], channels: Sequence[str]
) -> Matrix | None:
    """Each channel's sensitivity to each parameter in dB, on a logarithmic colour scale."""
    if table.empty:
        return None
    parameters = _present(parameters, table)
    db = table.pivot(index="parameter", columns="channel", values="db").reindex(index=parameters)
    logarithms = np.log10(np.maximum(db.to_numpy(float), _LEAST_SENSITIVITY_DB / 10**_DECADES))
    top = np.ceil(logarithms[np.isfinite(logarithms)].max(initial=np.log10(_LEAST_SENSITIVITY_DB)))
    low, middle, high = (rounded(10.0 ** (top - drop), 1) for drop in (_DECADES, _DECADES // 2, 0))
    scale = Scale("Blues", top - _DECADES, top, (f"≤ {low} dB", f"{middle} dB", f"{high} dB"))
    return matrix(logarithms, scale, parameters, [channels[each] for each in db.columns], _sensitivity_text)


def _sensitivity_text(logarithm: float) -> str:
    """To three decimals at most."""
    db = 10**logarithm
    if db < _LEAST_SENSITIVITY_DB:
        return f"<{_LEAST_SENSITIVITY_DB}"
    return rounded(db, 2 if db >= 10 * _LEAST_SENSITIVITY_DB else 1)


def correlation_matrix(table: pd.DataFrame, parameters: Sequence[str]) -> Matrix | None:
    """The correlation coefficients of the parameters' estimates."""
    parameters = _present(parameters, table)
    if len(parameters) < 2:
        return None
    half = table.pivot(index="parameter", columns="other", values="correlation")
    values = half.combine_first(half.T).reindex(index=parameters, columns=parameters).to_numpy(float)
    return matrix(values, _CORRELATION, parameters, parameters, fixed)


def _present(parameters: Sequence[str], table: pd.DataFrame) -> list[str]:
    """Those that the table has. It lacks the fixed ones."""
    named = set(table.get("parameter", ())) | set(table.get("other", ()))
    return [name for name in parameters if name in named]


def _thinned(labels: Sequence[str]) -> list[str]:
    """Evenly spaced labels, as many as there is room for. The others are blank."""
    step = math.ceil(len(labels) / _MOST_LABELS)
    short = [label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…" for label in labels]
    return [label if position % step == 0 else "" for position, label in enumerate(short)]
