"""Figures against frequency: a channel's magnitude, phase and coherence, and spectra with their modes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frfupdate.report import style
from frfupdate.report.curves import LOWEST_PHASE, PHASE_WRAP, Curves, frequency_span, level, phase, thinned
from frfupdate.report.numbers import plain, ticks
from frfupdate.report.stills import axes_at, sheet

# A further curve of one kind, as in "measured 2" for the second singular value, is drawn fainter.
LOOKS: dict[str, dict[str, Any]] = {
    "initial": {"color": style.INITIAL, "linewidth": 1.1},
    "measured": {"color": style.MEASURED, "linewidth": 2.0},
    "identified": {"color": style.PURPLE, "linewidth": 1.0},
    "updated": {"color": "#3fb0f5", "linewidth": 1.3},
}
BAND_COLOUR = "#b9def5"
FURTHER_OPACITY = 0.4
# Pixels.
_CHANNEL_WIDTH = 500
_SPECTRUM_SIZE = (1020, 340)
_THUMBNAIL_SIZE = (200, 64)
_LEFT, _RIGHT, _BOTTOM, _BETWEEN = 54, 12, 36, 7
_HEIGHTS = {"level": 170, "phase": 58, "coherence": 44}
_MARK_ROWS, _MARK_ROW, _MARK_CHARACTER = 3, 12, 8
# The axis of levels follows a notch only so far below a low percentile of its curve, and below the top.
_NOTCH_PERCENTILE = 2
_NOTCH_DB = 15
_DEEPEST_DB = 140
_MARGIN_SHARE = 0.04  # of the range of levels, above and below it
_LEAST_MARGIN_DB = 1.0
_EMPTY_SPAN_DB = (-10.0, 10.0)


class Mark(NamedTuple):
    """A frequency that a spectrum points out, as that of a measured mode."""

    hz: float
    label: str


def channel_figure(curves: Curves, unit: str) -> Figure:
    """The magnitude, under it the phase, and under that any coherence."""
    panels = ["level", "phase"] + ["coherence"] * (curves.coherence is not None)
    top = _BOTTOM + sum(_HEIGHTS[panel] + _BETWEEN for panel in panels)
    figure = sheet(_CHANNEL_WIDTH, top)
    width = _CHANNEL_WIDTH - _LEFT - _RIGHT
    for panel in panels:
        top -= _HEIGHTS[panel] + _BETWEEN
        axes = axes_at(figure, _LEFT, top, width, _HEIGHTS[panel])
        _frequency_axis(axes, curves, is_labelled=panel == panels[-1])
        if panel == "level":
            _level_axis(axes, _draw_levels(axes, curves, width), f"dB re 1 {unit}")
        elif panel == "phase":
            axes.set(ylim=(LOWEST_PHASE, LOWEST_PHASE + 360), ylabel="Phase")
            axes.set_yticks([0, 180], ["0°", "180°"])
            for name, values in curves.values.items():
                axes.plot(*thinned(curves, phase(values), width // 2, PHASE_WRAP), **_look(name))
        elif curves.coherence is not None:
            axes.set(ylim=(-0.1, 1.1), yticks=[0, 1], ylabel="Coh.")
            axes.plot(*thinned(curves, curves.coherence, width // 2), color=style.MEASURED, linewidth=1)
    return figure


def spectrum_figure(
    curves: Curves, label: str, marks: Sequence[Mark], model_hz: Sequence[float] = ()
) -> Figure:
    """Magnitudes alone. Each mark has a line under its label, and each of `model_hz` a triangle below."""
    whole_width, height = _SPECTRUM_SIZE
    width = whole_width - _LEFT - _RIGHT
    figure = sheet(whole_width, height)
    axes = axes_at(figure, _LEFT, _BOTTOM, width, height - _BOTTOM - _MARK_ROWS * _MARK_ROW - _BETWEEN)
    _frequency_axis(axes, curves, is_labelled=True)
    _level_axis(axes, _draw_levels(axes, curves, width), label)
    axes.xaxis.grid(False)
    first, last = axes.get_xlim()
    inside = sorted(mark for mark in marks if first <= mark.hz <= last)
    across = axes.get_xaxis_transform()
    axes.vlines(
        [mark.hz for mark in inside], 0, 1, style.GREY, ":", transform=across, linewidth=0.8, zorder=1
    )
    axes.plot(
        model_hz, np.full(len(model_hz), 0.02), "^", color=style.UPDATED, markersize=7, transform=across
    )
    ends = np.full(_MARK_ROWS, -np.inf)  # of each row's last label
    for hz, text in inside:
        middle, half = width * (hz - first) / (last - first), _MARK_CHARACTER * len(text) / 2
        for row in np.flatnonzero(ends < middle - half)[:1]:
            ends[row] = middle + half
            offset = (0, 3 + _MARK_ROW * row)
            axes.annotate(text, (hz, 1), offset, xycoords=across, textcoords="offset points", ha="center")
    return figure


def peak_figure(curves: Curves, hz: float) -> Figure:
    """A small picture of the magnitudes around one frequency, without axes."""
    figure = sheet(*_THUMBNAIL_SIZE)
    axes = figure.add_axes((0, 0, 1, 1), xlim=frequency_span(curves.frequency_hz))
    axes.set_axis_off()
    axes.set_ylim(*_draw_levels(axes, curves, _THUMBNAIL_SIZE[0]))
    axes.axvline(hz, color=style.BLUE, linewidth=1, zorder=1)
    return figure


def _look(name: str) -> dict[str, Any]:
    kind, _, further = name.partition(" ")
    return LOOKS[kind] | {"label": name, "alpha": FURTHER_OPACITY if further else None}


def _draw_levels(axes: Axes, curves: Curves, columns: int) -> tuple[float, float]:
    """Returns the span that shows every peak, but not the whole depth of a notch."""
    levels = {name: level(values) for name, values in curves.values.items()}
    if curves.band:
        edges = [thinned(curves, edge, columns) for edge in curves.band]
        hz = np.unique(np.concatenate([x[np.isfinite(x)] for x, _ in edges]))
        low_edge, high_edge = (np.interp(hz, curves.frequency_hz, edge) for edge in curves.band)
        runs = curves.runs[np.searchsorted(curves.frequency_hz, hz)]
        for run in np.unique(runs):
            axes.fill_between(hz, low_edge, high_edge, runs == run, color=BAND_COLOUR, linewidth=0)
    for name, each in levels.items():
        axes.plot(*thinned(curves, each, columns), **_look(name))
    drawn = [each[np.isfinite(each)] for each in (*levels.values(), *curves.band) if np.isfinite(each).any()]
    if not drawn:
        return _EMPTY_SPAN_DB
    high = max(each.max() for each in drawn)
    bottoms = [max(each.min(), np.percentile(each, _NOTCH_PERCENTILE) - _NOTCH_DB) for each in drawn]
    low = max(min(bottoms), high - _DEEPEST_DB)
    margin = max(_MARGIN_SHARE * (high - low), _LEAST_MARGIN_DB)
    return low - margin, high + margin


def _frequency_axis(axes: Axes, curves: Curves, is_labelled: bool) -> None:
    span = frequency_span(curves.frequency_hz)
    places = ticks(*span, most=7)
    axes.set_xlim(*span)
    if is_labelled:
        axes.set_xticks(places, list(map(plain, places)))
        axes.set_xlabel("Frequency (Hz)")
    else:
        # One collection in place of the ticks' own grid lines, which are slow to make.
        axes.xaxis.set_visible(False)
        axes.vlines(places, 0, 1, style.GRID, transform=axes.get_xaxis_transform(), linewidth=0.5, zorder=0)


def _level_axis(axes: Axes, span: tuple[float, float], label: str) -> None:
    places = ticks(*span, most=7)
    axes.set_yticks(places, list(map(plain, places)))
    axes.set(ylim=span, ylabel=label)
