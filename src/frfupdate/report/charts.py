"""The lines of the charts that can be zoomed, thinned so that the page's size stays bounded."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from frfupdate.report.curves import PHASE_WRAP, Curves, extremes, frequency_span, level, phase
from frfupdate.report.frf_figures import BAND_COLOUR, FURTHER_OPACITY, LOOKS, Mark
from frfupdate.report.packing import packed

_MOST_BYTES = 8_000_000
# The first charts get the most lines. The others share a number of them, down to a least for each.
_FIRST_CHARTS = 12
_MOST_LINES = 16_384
_SHARED_LINES = 1_000_000
_LEAST_LINES = 512
# Values are stored as whole numbers of these steps.
_FREQUENCY_STEPS = 2**22  # across the chart
_STEPS = {"level": 0.02, "phase": 0.5, "coherence": 0.002}


class Chart(NamedTuple):
    curves: Curves
    unit: str
    marks: Sequence[Mark] = ()


def chart_data(charts: Mapping[str, Chart]) -> dict[str, Any]:
    """For the script. The charts are by id, the most important first; those over the limit are left out."""
    share = int(np.clip(_SHARED_LINES // max(len(charts), 1), _LEAST_LINES, _MOST_LINES))
    plots = {}
    size = 0
    for position, (name, chart) in enumerate(charts.items()):
        plot = _plot(chart.curves, _MOST_LINES if position < _FIRST_CHARTS else share)
        size += len(plot["packed"])
        if size > _MOST_BYTES:
            break
        plots[name] = plot | {"unit": chart.unit, "marks": chart.marks}
    looks = {"curves": LOOKS, "band": BAND_COLOUR, "further": FURTHER_OPACITY}
    return {"plots": plots, "steps": _STEPS, "phaseWrap": PHASE_WRAP, "looks": looks}


def _plot(curves: Curves, most_lines: int) -> dict[str, Any]:
    """The first packed row is the frequency. `rows` gives the curve and the panel of each other one."""
    levels = {name: level(values) for name, values in curves.values.items()}
    kept = _kept_lines(list(levels.values()), most_lines)
    rows = {(name, "level"): each[kept] for name, each in levels.items()}
    if curves.has_phase:
        rows |= {(name, "phase"): phase(values[kept]) for name, values in curves.values.items()}
    if curves.coherence is not None:
        rows["measured", "coherence"] = curves.coherence[kept]
    rows |= {(name, "level"): edge[kept] for name, edge in zip(("low", "high"), curves.band, strict=False)}
    first, last = frequency_span(curves.frequency_hz)
    hz_step = (last - first) / _FREQUENCY_STEPS
    in_steps = [row / _STEPS[panel] for (_, panel), row in rows.items()]
    return {
        "firstHz": first,
        "hzStep": hz_step,
        "rows": list(rows),
        "lines": len(kept),
        "allLines": len(curves.frequency_hz),
        "breaks": (np.flatnonzero(np.diff(curves.runs[kept])) + 1).tolist(),
        "packed": packed(np.array([(curves.frequency_hz[kept] - first) / hz_step, *in_steps])),
    }


def _kept_lines(levels: list[np.ndarray], most: int) -> np.ndarray:
    """All of them if they are few enough; otherwise each curve's highest and lowest in each stretch."""
    lines = np.arange(len(levels[0]))
    if len(lines) <= most:
        return lines
    stretches = lines * (most // (2 * len(levels)) - 1) // len(lines)
    return np.unique(np.concatenate([extremes(stretches, np.nan_to_num(each)) for each in levels]))
