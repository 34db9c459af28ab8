"""The page of `frfupdate modes`: the measured and the fitted response, with each pole and its fate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from frfupdate.core.frf import Frf
from frfupdate.modal.identification import Identification
from frfupdate.modal.indicator import indicator
from frfupdate.report.curves import Curves, frequency_span
from frfupdate.report.frf_figures import Mark, peak_figure, spectrum_figure
from frfupdate.report.stills import Still
from frfupdate.report.templating import report_templates

# A pole's own plot reaches so many half-widths to each side, but at least so many lines and this share of
# its frequency.
_ZOOM_HALF_WIDTHS = 8
_ZOOM_LINES = 12
_ZOOM_SHARE = 0.01
_MEANINGS = {
    "outside the band": "It only stands for the flank of a mode beyond the lines",
    "no peak": "Damped by over 20 %, so it only shapes the background",
    "hum": "A harmonic of the mains",
    "spike": "Up to three lines, without the flanks of a resonance",
    "faint": "Too small or too vague beside the test's noise and its departure from the modal form",
    "side band": "A weak copy of a neighbouring mode, or a correction of its peak",
    "suspension": "Well damped and far below the other modes, as on soft supports",
    "dropped": "The study drops it",
}
_NO_RESONANCE = ("outside the band", "no peak")


def modes_page(
    title: str,
    frfs: Sequence[Frf],
    found: Identification,
    damping: np.ndarray,
    notes: Sequence[str],
    file: str,
) -> str:
    """One HTML file without scripts. `damping` is without a window's; `file` is empty for a study."""
    pairs = zip(frfs, found.fitted, strict=True)
    hz, measured = indicator(frfs)
    _, fitted = indicator([replace(frf, values=values) for frf, values in pairs])
    curves = {"measured": measured[0], "identified": fitted[0]}
    if len(measured) > 1:
        curves |= {"measured 2": measured[1], "identified 2": fitted[1]}
    first, last = frequency_span(hz)

    def row(centre: float, ratio: float = 0.0) -> dict[str, Any]:
        line = int(np.searchsorted(hz, centre))
        near = np.abs(hz / centre - 1) <= max(_ZOOM_HALF_WIDTHS * ratio, _ZOOM_SHARE)
        near[max(0, line - _ZOOM_LINES) : line + _ZOOM_LINES] = True
        low, high = frequency_span(hz[near])
        zoom = Curves(hz[near], {name: values[near] for name, values in curves.items()})
        return {
            "hz": f"{centre:.5g}",
            "zoom": Still(peak_figure, zoom, centre) if first <= centre <= last else None,
            "zoom_span": f"{low:.5g} to {high:.5g} Hz",
        }

    assert found.modes.damping is not None
    modes = [
        row(centre, found.modes.damping[mode])
        | {
            "hz_std": f"{found.natural_hz_std[mode]:.2g}",
            "damping": f"{100 * damping[mode]:.3g}",
            "share": f"{100 * found.share[mode]:.1f}",
            "remark": "added by the study" if found.added[mode] else "weak" if found.weak[mode] else "",
            "added": found.added[mode],
        }
        for mode, centre in enumerate(found.modes.natural_hz)
    ]
    left_out = [
        row(each.frequency_hz)
        | {"reason": each.reason, "meaning": _MEANINGS[each.reason], "fits": each.reason not in _NO_RESONANCE}
        for each in found.left_out
    ]
    marks = [Mark(centre, str(number)) for number, centre in enumerate(found.modes.natural_hz, 1)]
    marks += [Mark(each.frequency_hz, "×") for each in found.left_out]
    return (
        report_templates()
        .get_template("modes.html")
        .render(
            title=title,
            plot=Still(spectrum_figure, Curves(hz, curves), "dB re 1 (m/s²)/N", marks),
            is_ambient=False,
            is_cmif=len(measured) > 1,
            modes=modes,
            left_out=left_out,
            notes=notes,
            file=file,
        )
    )
