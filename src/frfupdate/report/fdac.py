"""The frequency domain assurance criterion, and its figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from frfupdate.report import style
from frfupdate.report.colour_scales import ZERO_TO_ONE
from frfupdate.report.curves import Curves, frequency_span
from frfupdate.report.stills import axes_at, sheet

_LINES = 240
_SIZE, _LEFT, _BOTTOM, _MARGIN = 340, 58, 36, 14  # pixels
_SHADES = 32  # few enough to compress well, and to hide the last digits' dependence on the machine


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


def fdac_figure(channels: Sequence[Curves], model: str) -> Figure:
    """For two channels or more."""
    first, last = frequency_span(np.concatenate([curves.frequency_hz for curves in channels]))
    values = fdac(channels, model, first + (last - first) * (np.arange(_LINES) + 0.5) / _LINES)
    figure = sheet(_LEFT + _SIZE + _MARGIN, _BOTTOM + _SIZE + _MARGIN)
    axes = axes_at(figure, _LEFT, _BOTTOM, _SIZE, _SIZE)
    colours = ZERO_TO_ONE.colours(np.rint(_SHADES * values) / _SHADES)
    axes.imshow(colours, interpolation="none", origin="lower", extent=(first, last, first, last))
    axes.plot([first, last], [first, last], "--", color=style.VERMILION, linewidth=1)
    axes.set(xlabel="Measured frequency (Hz)", ylabel="Model frequency (Hz)")
    axes.locator_params(nbins=5)
    axes.grid(False)
    return figure
