"""The report's tables on uncertainty: the budget, the sharp combinations and the errors of the test."""

from typing import Any

import numpy as np
import pandas as pd

from frfupdate.report.numbers import MISSING, figure, with_interval
from frfupdate.report.parameter_tables import WITHOUT_ANSWER

# Each source's heading, and the step that narrows its share most.
_SOURCES = {
    "noise": ("Noise", "More averages, or more sensors"),
    "calibration": ("Calibration", "Weigh the structure (test.mass), or calibrate"),
    "placing": ("Placing", "Measure the places (test.position)"),
    "sensor_mass": ("Sensors' mass", "Weigh a sensor (test.sensor_mass)"),
    "window": ("Window", "State the window (test.window_decay)"),
    "model_form": ("Model's form", "Refine the model and its supports"),
    "mesh": ("Mesh", "Check it against a finer one (model.mesh_error)"),
    "added_masses": ("Added masses", "Measure the places (test.position)"),
    "prior": ("Prior", "More modes or sensors"),
    "disagreement": ("Other fits", "See the starts, under Method"),
}
# Each error's name, its unit, and the factor and offset that take its value there.
_ERRORS = {
    "gain": ("Gain", "%", 100.0, -100.0),
    "sensor_mass": ("Mass", "g", 1000.0, 0.0),
    "roving_mass": ("Mass", "g", 1000.0, 0.0),
    "added_mass": ("Added mass", "g", 1000.0, 0.0),
    "support_flexibility": ("Support's flexibility", "µm/N", 1e6, 0.0),
    "window_decay": ("Exponential window", "1/s", 1.0, 0.0),
    "delay": ("Delay", "ms", 1000.0, 0.0),
}


def budget_table(budget: pd.DataFrame, parameters: pd.DataFrame) -> dict[str, Any] | None:
    """A row is a determined parameter; a cell is a share of its value, and whether it is the largest."""
    if budget.empty:
        return None
    matrix = budget.pivot(index="parameter", columns="source", values="std")
    sources = [source for source in _SOURCES if source in matrix]
    rows = []
    for parameter in parameters[~parameters["status"].isin(WITHOUT_ANSWER)].to_dict("records"):
        deviations = matrix.loc[parameter["parameter"], sources].to_numpy(float)
        largest = int(deviations.argmax())
        is_relative = parameter["bound_low"] > 0
        texts = [
            f"{100 * std / parameter['updated']:.2f} %" if is_relative else figure(std, 2)
            for std in deviations
        ]
        cells = [(text, column == largest) for column, text in enumerate(texts)]
        rows.append((parameter["parameter"], cells, _SOURCES[sources[largest]][1]))
    return {"headings": [_SOURCES[source][0] for source in sources], "rows": rows} if rows else None


def combination_rows(combinations: pd.DataFrame) -> list[tuple[str, str, str, str]]:
    """The name, the value, the interval and its relative half-width."""
    rows = []
    for name, value, low, high in combinations.itertuples(index=False):
        rows.append((name, *with_interval(value, low, high), f"±{figure(50 * (high - low) / value, 2)} %"))
    return rows


def error_rows(errors: pd.DataFrame) -> list[dict[str, Any]]:
    """Gains come last, since they are many, unless the data show them."""
    rows = []
    for error in sorted(
        errors.to_dict("records"),
        key=lambda each: (each["error"] == "gain" and not each["seen"], not each["seen"]),
    ):
        name, unit, factor, offset = _ERRORS[error["error"]]
        if error["error"] == "support_flexibility" and "R" in error["subject"].split()[0]:
            unit = "µrad/(N m)"
        value, low, high = (
            factor * error[key] + offset for key in ("value", "interval_low", "interval_high")
        )
        has_interval = np.isfinite(low) and high > low
        rows.append(
            {
                "name": name,
                "subject": error["subject"],
                "value": f"{_short(value)} {unit}",
                "interval": f"{_short(low)} to {_short(high)}" if has_interval else MISSING,
                "seen": error["seen"],
                "applied": error.get("applied"),  # unknown in results of 0.2.0
            }
        )
    return rows


def _short(value: float) -> str:
    return figure(round(value, 2) or value, 2)
