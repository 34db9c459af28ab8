"""The tables that answer the engineer's questions: what to update, what changed, what a test determines."""

from typing import Any

import numpy as np
import pandas as pd

from frfupdate.core.results import Results
from frfupdate.report import configurations
from frfupdate.report.numbers import MISSING, change, figure, with_interval

# Okabe and Ito's palette. The suggestions of one group share a colour.
_GROUP_COLOURS = ("#d55e00", "#e69f00", "#56b4e9", "#009e73", "#cc79a7")
_MOST_DRAWN = 10
# From ColorBrewer's red to blue. A change takes the darker a colour, the nearer it is to the largest.
_LOSS = ("#f4a582", "#d6604d", "#b2182b")
_GAIN = ("#92c5de", "#4393c3", "#2166ac")
_LEAST_SPAN = 0.05  # of the axis of ratios, to either side of one
_MOST_SPAN = 1.0
_SPAN_MARGIN = 1.08


def suggestion_rows(suggestions: pd.DataFrame) -> list[dict[str, Any]]:
    """Best first. `alike` has the ranks of those that the test cannot tell from it."""
    records = suggestions.to_dict("records")
    groups = list(dict.fromkeys(record["group"] for record in records))
    colours = dict(zip(groups, _GROUP_COLOURS, strict=False))
    rows = []
    for position, record in enumerate(records):
        alike = [
            other["rank"] for other in records if other["group"] == record["group"] and other is not record
        ]
        rows.append(
            {
                **{key: record[key] for key in ("rank", "kind", "subject", "explains")},
                "change": _first_estimate(record),
                "alike": ", ".join(map(str, alike)),
                "lines": "" if pd.isna(record["lines"]) else record["lines"].rstrip(),
                "place": (record["x"], record["y"], record["z"]),
                "colour": colours.get(record["group"]) if position < _MOST_DRAWN else None,
            }
        )
    return rows


def _first_estimate(record: dict[Any, Any]) -> str:
    size = record["change"]
    if np.isfinite(size) and record["kind"] == "mass" and record["subject"].startswith("point"):
        return f"{change(size, 0)} kg"
    # A structure's supports are named by their DOFs, and a deck's by number.
    if size > 0 and record["kind"] == "support" and record["subject"][:1].isdigit():
        return f"{size:.2g} {'rad/(N m)' if 'R' in record['subject'] else 'm/N'}"
    return change(1 + size, 1)


def change_table(changes: pd.DataFrame, configuration: str) -> dict[str, Any]:
    """One configuration's rows, the largest real change first, and the ends of the axis of their bars."""
    offsets = np.abs(changes[["ratio", "interval_low", "interval_high"]].to_numpy(float) - 1)
    widest = _SPAN_MARGIN * offsets[np.isfinite(offsets)].max(initial=0)
    span = min(np.ceil(widest / _LEAST_SPAN) * _LEAST_SPAN, _MOST_SPAN) or _LEAST_SPAN
    changes = changes.assign(size=np.where(changes["changed"], offsets[:, 0], 0))
    ordered = changes.sort_values("size", ascending=False, kind="stable")
    largest = changes["size"].max() or 1.0
    rows = []
    for number, record in enumerate(ordered.to_dict("records"), start=1):
        ratio, low, high = (record[key] for key in ("ratio", "interval_low", "interval_high"))
        is_known = np.isfinite(ratio + high - low)
        shades = _LOSS if ratio < 1 else _GAIN
        value, interval = with_interval(ratio, low, high) if is_known else (MISSING, MISSING)
        rows.append(
            {
                "number": number,
                "name": configurations.plain(record["parameter"], configuration),
                "ratio": value,
                "interval": interval,
                "change": change(ratio, 1) if is_known else MISSING,
                "verdict": _verdict(record["changed"], is_known, record.get("uniform", np.nan)),
                "marks": [0.5 + (value - 1) / (2 * span) for value in (low, ratio, high)]
                if is_known
                else None,
                "colour": shades[round((len(shades) - 1) * record["size"] / largest)]
                if record["changed"]
                else None,
            }
        )
    return {"rows": rows, "ends": (1 - span, 1 + span)}


def _verdict(changed: bool, is_known: bool, uniform: float) -> str:
    if changed:
        return "changed"
    if np.isfinite(uniform):
        return "as all the others"
    return "no change shown" if is_known else "not determined"


def determinable_rows(parameters: pd.DataFrame) -> list[dict[str, Any]]:
    """After a check: the standard deviation that the test would leave of each parameter that is not fixed."""
    if "determinable" not in parameters:
        return []
    rows = []
    for p in parameters.to_dict("records"):
        if p.get("status") == "fixed" or pd.isna(p["determinable"]):
            continue
        std = p["expected_std"]
        is_relative = p["bound_low"] > 0 and np.isfinite(std)
        text = f"{figure(100 * std / p['initial'], 2)} %" if is_relative else figure(std, 2)
        rows.append({"name": p["parameter"], "std": text, "determinable": bool(p["determinable"])})
    return rows


def share_inside(results: Results) -> float | None:
    """The share of the held-out lines that lie inside their bands, as the mean over the channels."""
    shares = results.fit.reindex(columns=["inside"])["inside"].dropna()
    return float(shares.mean()) if len(shares) else None
