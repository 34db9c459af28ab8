"""Matrices as colour maps: FDAC, sensitivities and correlations. Each cell is one pixel of a PNG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from frfupdate.report.images import BLUES, RED_TO_BLUE, matrix_image, scale_image
from frfupdate.report.numbers import figure, fixed
from frfupdate.report.overlays import Curves, Tick, axis, frequency_span

_FDAC_LINES = 240
_FDAC_TICKS = 6
_MOST_LABELS = 50  # along one side
_MOST_WRITTEN = 12  # columns, up to which each cell shows its value
DARK = 0.6  # the strength of a colour above which text on it must be light
_DECADES = 4  # of sensitivity that the colours span
_LEAST_SENSITIVITY_DB = 1e-3
_TINY = 1e-300  # stands for zero in a logarithm


@dataclass(frozen=True)
class ColourMap:
    """A matrix as an image in a data URI, with its colour scale and its labels."""

    image: str
    scale: str  # an image of the colours, from the lowest to the highest
    scale_labels: tuple[str, ...]
    shape: tuple[int, ...]
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    # Where there is room: row, column, the value, and whether it lies on a dark colour.
    written: list[tuple[int, int, str, bool]] = field(default_factory=list)
    ticks: Sequence[Tick] = ()


def fdac(channels: Sequence[Curves], model: str, lines: np.ndarray) -> np.ndarray:
    """The frequency domain assurance criterion: the MAC of the deflection shapes at any two lines.

    Rows are the model's lines and columns the measured ones; NaN stands where there is no data. Each
    channel counts at its line nearest to the one asked for, over its mean measured level, so that
    channels in different units can share one shape.
    """
    measured, computed = np.zeros((2, len(channels), len(lines)), complex)
    for row, curves in enumerate(channels):
        own = curves.frequency_hz
        magnitudes = np.abs(curves.values["measured"])
        place = np.interp(lines, own, np.arange(len(own)), left=np.nan, right=np.nan)
        inside = np.flatnonzero(np.isfinite(place))
        place = place[inside]
        in_gap = np.append(curves.gaps, False)[place.astype(int)]
        on_a_line = place % 1 == 0
        present = on_a_line | ~in_gap
        if magnitudes.any():
            level = np.exp(np.log(magnitudes[magnitudes > 0]).mean())
            nearest = np.rint(place[present]).astype(int)
            measured[row, inside[present]] = curves.values["measured"][nearest] / level
            computed[row, inside[present]] = curves.values[model][nearest] / level
    present = (measured != 0).astype(float)
    norms = (np.abs(computed.T) ** 2 @ present) * (present.T @ np.abs(measured) ** 2)
    defined = (present.T @ present > 1) & (norms > 0)
    products = np.abs(computed.conj().T @ measured) ** 2
    return np.divide(products, norms, out=np.full(norms.shape, np.nan), where=defined)


def fdac_maps(channels: Sequence[Curves]) -> dict[str, ColourMap]:
    """The FDAC of the initial and of the updated model; none with fewer than two channels."""
    if len(channels) < 2:
        return {}
    first, last = frequency_span(np.concatenate([curves.frequency_hz for curves in channels]))
    lines = first + (last - first) * (np.arange(_FDAC_LINES) + 0.5) / _FDAC_LINES
    maps = {}
    for model in [name for name in channels[0].values if name in ("initial", "updated")]:
        values = fdac(channels, model, lines)[::-1]
        maps[model] = ColourMap(
            image=matrix_image(values, BLUES),
            scale=scale_image(BLUES),
            scale_labels=("0", "0.5", "1"),
            shape=values.shape,
            ticks=axis(first, last, _FDAC_TICKS),
        )
    return maps


def sensitivity_map(
    table: pd.DataFrame, parameters: Sequence[str], channels: Sequence[str]
) -> ColourMap | None:
    """Each channel's sensitivity to each parameter in dB, on a logarithmic colour scale."""
    if table.empty:
        return None
    parameters = _present(parameters, table)
    matrix = table.pivot(index="parameter", columns="channel", values="db").reindex(index=parameters)
    values = matrix.to_numpy(float)
    largest = max(np.nan_to_num(values, posinf=0).max(), _LEAST_SENSITIVITY_DB)
    top = np.ceil(np.log10(largest))
    shares = (np.log10(np.maximum(values, _TINY)) - top) / _DECADES + 1
    low, middle, high = (figure(10.0 ** (top - drop), 1) for drop in (_DECADES, _DECADES // 2, 0))
    labels = (f"≤ {low} dB", f"{middle} dB", f"{high} dB")
    texts = np.vectorize(_sensitivity_text)(values)
    columns = [channels[channel] for channel in matrix.columns]
    return labelled_map(shares, BLUES, labels, parameters, columns, texts, shares > DARK)


def _sensitivity_text(db: float) -> str:
    """To three decimals at most."""
    if db < _LEAST_SENSITIVITY_DB:
        return f"<{_LEAST_SENSITIVITY_DB}"
    digits = 2 if db >= 10 * _LEAST_SENSITIVITY_DB else 1
    return figure(db, digits)


def correlation_map(table: pd.DataFrame, parameters: Sequence[str]) -> ColourMap | None:
    """The correlation coefficients of the parameters' estimates."""
    parameters = _present(parameters, table)
    if len(parameters) < 2:
        return None
    matrix = table.pivot(index="parameter", columns="other", values="correlation")
    values = matrix.combine_first(matrix.T).reindex(index=parameters, columns=parameters).to_numpy(float)
    texts = np.vectorize(fixed)(values)
    dark = np.abs(values) > DARK
    return labelled_map((values + 1) / 2, RED_TO_BLUE, ("−1", "0", "+1"), parameters, parameters, texts, dark)


def labelled_map(
    shares: np.ndarray,
    colours: Sequence[str],
    scale_labels: tuple[str, ...],
    rows: Sequence[str],
    columns: Sequence[str],
    texts: np.ndarray,
    dark: np.ndarray,
) -> ColourMap:
    """A map of `shares` of the colour scale, from 0 to 1. `texts` and `dark` have an entry for each cell."""
    cells = np.ndindex(shares.shape) if len(columns) <= _MOST_WRITTEN else ()
    return ColourMap(
        matrix_image(shares, colours),
        scale_image(colours),
        scale_labels,
        shares.shape,
        _thinned(rows),
        _thinned(columns),
        [(row, column, str(texts[row, column]), bool(dark[row, column])) for row, column in cells],
    )


def _present(parameters: Sequence[str], table: pd.DataFrame) -> list[str]:
    """Those that the table has. It lacks the fixed ones."""
    named = set(table.get("parameter", ())) | set(table.get("other", ()))
    return [name for name in parameters if name in named]


def _thinned(labels: Sequence[str]) -> list[str]:
    """Evenly spaced labels, as many as there is room for. The others are blank."""
    step = math.ceil(len(labels) / _MOST_LABELS)
    return [label if position % step == 0 else "" for position, label in enumerate(labels)]
