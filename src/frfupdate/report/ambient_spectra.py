"""The singular values of an ambient test's spectra with its modes marked, for a report or a page alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.modes import ModeSet
from frfupdate.core.results import Results
from frfupdate.modal.identification import LeftOut
from frfupdate.report import configurations
from frfupdate.report.charts import Chart
from frfupdate.report.curves import Curves
from frfupdate.report.frf_figures import Mark, peak_figure, spectrum_figure
from frfupdate.report.stills import Still
from frfupdate.report.templating import report_templates

_UNIT = "(m/s²)/√Hz"
# A peak's own plot reaches so many half-widths to each side, but at least this share of its frequency.
_ZOOM_HALF_WIDTHS = 8
_ZOOM_SHARE = 0.05
_ZOOM_POINTS = 6
_MEANINGS = {
    "faint": "Its peak is too low, or too few setups show it",
    "harmonic": "Its amplitude is steady or it has no damping, as from a machine",
    "dropped": "The study drops it",
}


class Spectra(NamedTuple):
    chart: Chart
    still: Still


def spectra_of(results: Results) -> dict[str, Spectra]:
    """For each configuration that has ambient records."""
    spectra = {}
    for name, table in configurations.each(results, results.spectra).items():
        pairs = configurations.rows_of(results.pairs, name)
        marks = [Mark(pair["test_hz"], str(pair["test_mode"])) for pair in pairs.to_dict("records")]
        curves = _curves(table)
        model_hz = pairs["updated_hz" if results.updated else "initial_hz"]
        still = Still(spectrum_figure, curves, f"dB re 1 {_UNIT}", marks, model_hz)
        spectra[name] = Spectra(Chart(curves, _UNIT, marks), still)
    return spectra


def ambient_page(
    title: str,
    spectra: pd.DataFrame,
    modes: ModeSet,
    added: np.ndarray,
    left_out: Sequence[LeftOut],
    notes: Sequence[str],
) -> str:
    """The page of `frfupdate modes`: one HTML file without scripts."""
    curves = _curves(spectra)
    hz = curves.frequency_hz

    def row(centre: float, ratio: float = 0.0) -> dict[str, object]:
        point = int(np.searchsorted(hz, centre))
        near = np.abs(hz / centre - 1) <= max(_ZOOM_HALF_WIDTHS * ratio, _ZOOM_SHARE)
        near[max(0, point - _ZOOM_POINTS) : point + _ZOOM_POINTS] = True
        zoom = Curves(hz[near], {name: values[near] for name, values in curves.values.items()})
        span = f"{hz[near][0]:.5g} to {hz[near][-1]:.5g} Hz"
        return {"hz": f"{centre:.5g}", "zoom": Still(peak_figure, zoom, centre), "zoom_span": span}

    assert modes.damping is not None
    rows = [
        row(centre, ratio)
        | {
            "hz_std": f"{std:.2g}",
            "damping": f"{100 * ratio:.3g}",
            "remark": "added by the study" if is_added else "",
            "added": is_added,
        }
        for centre, std, ratio, is_added in zip(
            modes.natural_hz, modes.natural_hz_std, modes.damping, added, strict=True
        )
    ]
    others = [
        row(each.frequency_hz) | {"reason": each.reason, "meaning": _MEANINGS[each.reason], "fits": True}
        for each in left_out
    ]
    marks = [Mark(centre, str(number)) for number, centre in enumerate(modes.natural_hz, 1)]
    marks += [Mark(each.frequency_hz, "×") for each in left_out]
    plot = Still(spectrum_figure, curves, f"dB re 1 {_UNIT}", marks)
    template = report_templates().get_template("modes.html")
    return template.render(
        title=title, plot=plot, is_ambient=True, modes=rows, left_out=others, notes=notes, file=""
    )


def _curves(table: pd.DataFrame) -> Curves:
    """Their roots, since the figures take amplitudes. There are no more curves than channels."""
    values = np.sqrt(table.filter(like="singular").dropna(axis=1, how="all").fillna(0).to_numpy().T)
    names = ["measured", *(f"measured {number}" for number in range(2, len(values) + 1))]
    return Curves(table["frequency_hz"].to_numpy(), dict(zip(names, values, strict=True)))
