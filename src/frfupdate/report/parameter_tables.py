"""The report's tables about parameters. A value that the data does not determine appears in none of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from frfupdate.report.numbers import MISSING, change, plain, with_interval

WITHOUT_ANSWER = ("unidentifiable", "fixed")  # the statuses that only the table of parameters shows
_VALUES = ("initial", "updated", "interval_low", "interval_high", "bound_low", "bound_high")
# The unit that engineers use in place of SI's, its size, and the range of upper bounds for which they do.
_USUAL_UNITS = {"Pa": ("GPa", 1e9, 1e8, np.inf), "m": ("mm", 1e-3, 0, 1.0)}
_SAME_VALUE = 1e-5  # of the way between the bounds: a start that ends nearer than this is at the estimate


@dataclass
class ParameterRow:
    """One parameter, with its numbers as the report prints them."""

    id: str  # on the page
    name: str
    unit: str
    initial: str
    bounds: tuple[str, str]
    log: bool
    # Shares of the way between the bounds: "initial", "updated", and the interval's "low" and "high".
    marks: dict[str, float] = field(default_factory=dict)
    status: str = ""
    updated: str = ""
    interval: str = ""
    change: str = ""

    @property
    def moved(self) -> float:
        """By which share of the way between its bounds."""
        return abs(self.marks.get("updated", self.marks["initial"]) - self.marks["initial"])


def parameter_rows(parameters: pd.DataFrame, units: Sequence[str]) -> list[ParameterRow]:
    """A row for each parameter, in the study's order. `units` has each one's in SI, or nothing."""
    rows: list[ParameterRow] = []
    for p, unit in zip(parameters.to_dict("records"), units, strict=True):
        usual, size, least, most = _USUAL_UNITS.get(unit, (unit, 1.0, 0, 0))
        if not least <= max(abs(p["bound_low"]), abs(p["bound_high"])) < most:
            usual, size = unit, 1.0
        p |= {key: p[key] / size for key in _VALUES if key in p}
        bounds = plain(p["bound_low"]), plain(p["bound_high"])
        name = p["parameter"]
        row = ParameterRow(
            f"parameter-{len(rows) + 1}", name, usual, plain(p["initial"]), bounds, p["scale"] == "log"
        )
        row.marks["initial"] = _share(p, p["initial"])
        row.status = "" if pd.isna(p.get("status")) else p["status"]
        if "updated" in p and row.status in ("identified", "at_bound"):
            row.updated, interval = with_interval(p["updated"], p["interval_low"], p["interval_high"])
            row.marks["updated"] = _share(p, p["updated"])
            row.change = change(p["updated"], p["initial"], _has_one_sign(p))
            if p["interval_high"] > p["interval_low"]:
                row.interval = interval
                row.marks |= {"low": _share(p, p["interval_low"]), "high": _share(p, p["interval_high"])}
        rows.append(row)
    return rows


def movement_table(movement: pd.DataFrame, parameters: pd.DataFrame) -> dict[str, Any] | None:
    """The jackknife: how far each parameter moves when a part of the data is left out.

    A column is such a part; a cell is the change, and whether it is significant.
    """
    if movement.empty:
        return None
    parts = list(dict.fromkeys(zip(movement["kind"], movement["left_out"], strict=True)))
    cells = {(m["parameter"], m["kind"], m["left_out"]): m for m in movement.to_dict("records")}
    rows = []
    for p in _determined(parameters):
        moves = []
        for part in parts:
            if refit := cells.get((p["parameter"], *part)):
                moved = change(refit["value"], p["updated"], _has_one_sign(p))
                moves.append((moved, bool(refit["significant"])))
            else:
                moves.append((MISSING, False))
        rows.append((p["parameter"], moves))
    rows.sort(key=lambda row: not any(significant for _, significant in row[1]))
    return {"parts": parts, "rows": rows} if rows else None


def start_rows(starts: pd.DataFrame, parameters: pd.DataFrame) -> list[dict[str, Any]]:
    """Each start, with the parameter in which it ended furthest from the estimate, for its interval.

    A start that `agrees` fits as well as the best. It is `inside` if all its values lie in their intervals.
    """
    if starts.empty:
        return []
    known = {p["parameter"]: p for p in _determined(parameters)}
    rows = []
    for _, group in starts.groupby("start"):
        ends = [
            (known[name], value)
            for name, value in zip(group["parameter"], group["value"], strict=True)
            if name in known
        ]
        row = {str(key): group[key].iloc[0] for key in ("origin", "cost", "agrees")}
        moved = [end for end in ends if abs(_share(*end) - _share(end[0], end[0]["updated"])) > _SAME_VALUE]
        row["inside"] = all(_reach(*end) <= 1 for end in moved) if ends else None
        if moved:
            p, value = max(moved, key=lambda end: _reach(*end))
            row |= {"furthest": p["parameter"], "by": change(value, p["updated"], _has_one_sign(p))}
        rows.append(row)
    return rows


def _determined(parameters: pd.DataFrame) -> list[dict[Any, Any]]:
    return [p for p in parameters.to_dict("records") if p["status"] not in WITHOUT_ANSWER]


def _has_one_sign(p: dict[Any, Any]) -> bool:
    return bool(p["bound_low"] * p["bound_high"] >= 0)


def _reach(p: dict[Any, Any], value: float) -> float:
    """The value's distance from the estimate, over that of the interval's end on its side."""
    end = p["interval_high"] if value > p["updated"] else p["interval_low"]
    return (value - p["updated"]) / (end - p["updated"]) if end != p["updated"] else np.inf


def _share(p: dict[Any, Any], value: float) -> float:
    """Where a value lies between the parameter's bounds, from 0 to 1 on its own scale."""
    if p["bound_low"] == p["bound_high"]:
        return 0.5
    points = np.clip([p["bound_low"], value, p["bound_high"]], p["bound_low"], p["bound_high"])
    low, middle, high = np.log(points) if p["scale"] == "log" else points
    return float((middle - low) / (high - low))
