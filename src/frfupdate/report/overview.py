"""All the channels of a test in one curve, beside the same curve of each model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from frfupdate.core.frf import Dof, Frf
from frfupdate.modal.indicator import indicator
from frfupdate.report.channels import Channel
from frfupdate.report.curves import Curves
from frfupdate.report.frf_figures import Mark, spectrum_figure
from frfupdate.report.stills import Still

UNIT = "(m/s²)/N"


class Overview(NamedTuple):
    curves: Curves
    is_cmif: bool  # or else the root of the summed squares
    marks: list[Mark]  # the measured modes
    still: Still


def overview(channels: Sequence[Channel], pairs: pd.DataFrame) -> Overview:
    """Of one configuration's channels in use, and its rows of the pairs."""
    labels = [(Dof.parse(c["response"]), Dof.parse(c["reference"]), c["quantity"]) for c in channels]
    own: list[Curves] = [channel["curves"] for channel in channels]
    values = {}
    for name in [name for name in own[0].values if name != "identified"]:
        # A model counts only on the lines that were measured.
        frfs = [
            Frf(*label, each.frequency_hz, each.values[name] * (each.values["measured"] != 0))
            for label, each in zip(labels, own, strict=True)
        ]
        hz, magnitudes = indicator(frfs)
        values[name] = magnitudes[0]
        if len(magnitudes) > 1 and name != ("initial" if "updated" in own[0].values else ""):
            values[f"{name} 2"] = magnitudes[1]
    curves = Curves(hz, values)
    marks = [Mark(pair["test_hz"], str(pair["test_mode"])) for pair in pairs.to_dict("records")]
    model_hz = pairs.get("updated_hz", pairs.get("initial_hz", np.empty(0)))
    still = Still(spectrum_figure, curves, f"dB re 1 {UNIT}", marks, model_hz)
    return Overview(curves, len(magnitudes) > 1, marks, still)
