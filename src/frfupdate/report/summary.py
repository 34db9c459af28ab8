"""A study's outcome in a screenful of text."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from frfupdate.core.results import Results
from frfupdate.report import configurations, questions
from frfupdate.report.mode_tables import Pair, pairs_of

MOST_PARAMETERS = 60
MOST_PAIRS = 20
MOST_OF_A_KIND = 4
MOST_SUGGESTIONS = 3
_WIDTH = 100
_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "?", "∞": "inf", "\N{NO-BREAK SPACE}": " "})


def summarize(results: Results) -> str:
    """The verdict, the parameters, the changes, the pairs, the fit, the findings and any suggestions."""
    summary = results.summary
    is_ready = not results.updated and summary["verdict"] == "supported"
    headline = "Ready to update" if is_ready else summary["verdict"].capitalize()
    lines = [textwrap.fill(f"{headline}. {summary['reason']}", _WIDTH), ""]
    if results.updated:
        lines += [*_parameters(results), ""]
    elif determinable := questions.determinable_rows(results.labelled_parameters):
        lines += [*_determinable(determinable), ""]
    for name, changes in configurations.each(results, results.changes).items():
        lines += [
            f"Changes from {configurations.names_of(results)[0]} to {name}:",
            *_changes(changes, name),
            "",
        ]
    for name, pairs in groupby(pairs_of(results), lambda pair: pair.configuration):
        if name:
            lines.append(f"Modes of {name}:")
        lines += [*_pairs(list(pairs)), ""]
    if len(results.fit):
        lines += _fit(results)
    seen: Counter[str] = Counter()
    for code, subject, message in results.findings[["code", "subject", "message"]].itertuples(index=False):
        seen[code] += 1
        if seen[code] <= MOST_OF_A_KIND:
            lines.append(
                textwrap.fill(
                    f"{code} ({subject}): {message}", _WIDTH, initial_indent="! ", subsequent_indent="  "
                )
            )
    lines += [
        f"! {count - MOST_OF_A_KIND} more of {code}" for code, count in seen.items() if count > MOST_OF_A_KIND
    ]
    if summary.get("suggested"):
        lines += ["", *_suggestions(results.suggestions)]
    return "\n".join(lines)


def _parameters(results: Results) -> list[str]:
    rows = [("parameter", "initial", "updated", "95 % interval", "")]
    for p in results.labelled_parameters.head(MOST_PARAMETERS).itertuples():
        updated = "?" if p.status == "unidentifiable" else f"{p.updated:.6g}"
        interval = "" if p.status == "fixed" else f"{p.interval_low:.6g} to {p.interval_high:.6g}"
        rows.append((p.parameter, f"{p.initial:.6g}", updated, interval, p.status))
    return _aligned(rows, len(results.parameters))


def _determinable(parameters: list[dict[str, Any]]) -> list[str]:
    rows = [("parameter", "expected std", "this test")]
    for p in parameters[:MOST_PARAMETERS]:
        verdict = "can determine it" if p["determinable"] else "cannot determine it"
        rows.append((p["name"], _ascii(p["std"]), verdict))
    return _aligned(rows, len(parameters))


def _changes(changes: pd.DataFrame, configuration: str) -> list[str]:
    rows = [["parameter", "ratio", "interval", ""]]
    for row in questions.change_table(changes, configuration)["rows"][:MOST_PARAMETERS]:
        rows.append([row["name"], _ascii(row["ratio"]), _ascii(row["interval"]), row["verdict"]])
    return _aligned(rows, len(changes))


def _suggestions(suggestions: pd.DataFrame) -> list[str]:
    if suggestions.empty:
        return ["Nothing stands out: no candidate explains enough of the misfit that is left."]
    lines = ["What to update, best first:"]
    for row in questions.suggestion_rows(suggestions)[:MOST_SUGGESTIONS]:
        text = (
            f"{row['rank']}. {row['subject']} ({row['kind']}): a change of {_ascii(row['change'])} "
            f"would explain {100 * row['explains']:.0f} % of the misfit."
        )
        if row["alike"]:
            text += f" The test cannot tell it from number {row['alike']}."
        # Neither wrapped nor indented, so that they can be pasted.
        lines += ["", textwrap.fill(text, _WIDTH), *row["lines"].splitlines()]
    if len(suggestions) > MOST_SUGGESTIONS:
        lines += ["", f"and {len(suggestions) - MOST_SUGGESTIONS} more"]
    return lines


def _ascii(number: str) -> str:
    """A number as the page has it, in signs that every terminal has."""
    return number.translate(_PLAIN_SIGNS)


def _pairs(pairs: list[Pair]) -> list[str]:
    """The exported model lacks the test's sensors, so only its frequencies are given."""
    models = ["initial"] + ["updated"] * (pairs[0].updated is not None)
    header = ["test mode", "Hz", "damping", *(text for model in models for text in (model, "MAC"))]
    rows = [header + ["as exported"] * (pairs[0].exported is not None) + [""]]
    for pair in pairs[:MOST_PAIRS]:
        damping = f"{100 * pair.damping:.3g} %" if np.isfinite(pair.damping) else ""
        row = [str(pair.number), f"{pair.hz:.5g}", damping]
        for partner in filter(None, (pair.initial, pair.updated, pair.exported)):
            row.append(f"{100 * partner.error:+z.2f} %" if np.isfinite(partner.error) else "unpaired")
            if partner is not pair.exported:
                row.append(f"{partner.mac:.3f}" if np.isfinite(partner.mac) else "")
        rows.append([*row, pair.remark])
    return _aligned(rows, len(pairs))


def _fit(results: Results) -> list[str]:
    summary = results.summary
    if not results.updated:
        return [
            f"Initial model: {summary['rms_db_initial']:.2f} dB rms, mean FRAC {summary['frac_initial']:.3f}"
        ]
    lines = [
        f"Fit: {summary['rms_db_initial']:.2f} -> {summary['rms_db']:.2f} dB rms, "
        f"mean FRAC {summary['frac_initial']:.3f} -> {summary['frac']:.3f}"
    ]
    held_out = results.fit.loc[results.fit["role"] == "held_out", "rms_db"]
    if len(held_out):
        lines.append(f"Held-out channels: {(held_out**2).mean() ** 0.5:.2f} dB rms")
    inside = questions.share_inside(results)
    if inside is not None:
        lines.append(f"Held-out lines inside their 95 % bands: {100 * inside:.0f} %")
    return lines


def _aligned(rows: Sequence[Sequence[str]], total: int) -> list[str]:
    """A table whose first row is its header, and a line for as many of the `total` as it lacks."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    more = total - (len(rows) - 1)
    if more:
        lines.append(f"and {more} more")
    return lines
