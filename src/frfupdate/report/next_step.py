"""The one most useful thing to do next, as a command or as lines for the study."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from frfupdate.core.results import Results
from frfupdate.core.shell import command_line
from frfupdate.diagnostics.candidates.lines import inline, setting
from frfupdate.report import questions
from frfupdate.report.about_study import AboutStudy
from frfupdate.report.findings import Kind
from frfupdate.report.numbers import per_cent
from frfupdate.report.parameter_units import Quantity

# Findings that the model, and not the test or the study, has to answer for.
_MISFITS = (
    "poor_fit",
    "poor_pair",
    "unpaired_mode",
    "flattened_mode",
    "model_form",
    "soft_support",
    "unstable",
    "at_bound",
)
_LOST = ("unpaired_mode", "poor_fit")
_RELABEL = re.compile(r"(.*:) `(relabel: .*)`", re.DOTALL)
_FEW = 0.1  # of the channels: a fault of the model would show in more of them
_WIDER = 2.0  # the factor by which a bound is moved
_FEWEST_TO_HOLD_OUT = 4  # channels: with fewer, the fit would miss the one that is taken from it
_PASTE = "Add this to the end of the study, and run it again:"


class Step(NamedTuple):
    text: str
    code: str = ""  # a command, or lines of the study


def next_step(results: Results, kinds: Sequence[Kind], study: AboutStudy) -> Step:
    """A fault of the input comes first, since it spoils all else; then the gravest finding."""
    grave = [kind for kind in kinds if kind.severity != "note"]
    for kind in grave:
        if slip := _RELABEL.fullmatch(kind.entries[0].message):
            return Step(slip[1], slip[2])
    if len(results.suggestions):
        return _suggested(questions.suggestion_rows(results.suggestions)[0])
    gravest = [kind for kind in grave if kind.severity == grave[0].severity]
    run, check, suggest = (
        f"frfupdate {word} {command_line(study.file)}" for word in ("run", "check", "suggest")
    )
    # So far from the test, an undetermined value is a symptom, and a first-order suggestion does not hold.
    if any(kind.severity == "unsupported" and kind.code in _LOST for kind in gravest):
        text = "The model is too far from the test. Check the units, labels and supports on the initial one:"
        return Step(text, check)
    for kind in gravest:
        if step := _on_parameter(results, kind, study):
            return step
    can_suggest = study.exported is not None and not results.summary.get("suggested")
    if others := [kind for kind in gravest if kind.code not in _MISFITS]:
        return _by_hand(others[0], run if results.updated else check)
    if [kind.code for kind in gravest] == ["poor_fit"] and len(grave[0].entries) <= _FEW * len(results.fit):
        text = "The other channels fit, so check the points and labels of these few, starting with"
        return Step(f"{text} {grave[0].entries[0].subject}. Elsewhere the updated model can be used.")
    if gravest:
        if can_suggest:
            return Step("Find which part of the model would explain the misfit that is left:", suggest)
        return _by_hand(gravest[0], "")
    if results.updated:
        if step := _hold_out(results):
            return step
        if can_suggest:
            return Step("Use the updated model. To see whether another part of it is also off:", suggest)
        return Step("Use the updated model.")
    if (results.parameters.reindex(columns=["status"])["status"] != "fixed").any():
        return Step("Update the model:", run)
    if can_suggest:
        return Step("The study has no parameters yet. Find which parts of the model to update:", suggest)
    return Step("See in the pairs and the FRFs where the model differs from the test.")


def _by_hand(kind: Kind, command: str) -> Step:
    first = kind.entries[0]
    return Step(f"{first.subject}: {first.message}{' Then:' if command else ''}", command)


def _suggested(row: dict[str, Any]) -> Step:
    text = (
        f"Try the {row['kind']} of {row['subject']}: a change of {row['change']} would explain "
        f"{per_cent(row['explains'])} of the misfit."
    )
    is_ready = row["lines"] and not row["lines"].startswith("#")
    return Step(f"{text} {_PASTE}" if is_ready else text, row["lines"])


def _on_parameter(results: Results, kind: Kind, study: AboutStudy) -> Step | None:
    """Lines that fix an undetermined parameter, or widen a bound; None where those would be refused."""
    table = results.parameters
    name = kind.entries[0].subject
    rows = table[table["parameter"] == name].to_dict("records")
    if not rows or not results.updated:
        return None
    is_last = (table["status"] != "fixed").sum() == 1
    if kind.code == "unidentifiable" and len(rows) == 1 and not is_last:
        text = f"If you know {name} well enough, keep it at its initial value. {_PASTE}"
        return Step(text, setting(f"parameters.{name}.fixed", True))
    low, high, value = (rows[0][key] for key in ("bound_low", "bound_high", "updated"))
    is_upper = high - value < value - low
    if (
        kind.code == "at_bound"
        and study.quantities.get(name, Quantity()).is_any_size
        and (high if is_upper else low) > 0
    ):
        bounds = [low, _WIDER * high] if is_upper else [low / _WIDER, high]
        side = "higher" if is_upper else "lower"
        text = f"If a {side} {name} is physically possible, widen its bounds. {_PASTE}"
        return Step(text, setting(f"parameters.{name}.bounds", bounds))
    return None


def _hold_out(results: Results) -> Step | None:
    """A channel of median error, if the study has one test and holds none out."""
    fitted = results.fit[results.fit["role"] == "fitted"]
    if (
        len(fitted) < _FEWEST_TO_HOLD_OUT
        or "held_out" in set(results.fit["role"])
        or "configuration" in fitted
    ):
        return None
    channel = fitted.sort_values("rms_db", kind="stable").iloc[len(fitted) // 2]
    text = f"Use the updated model. To see that it also predicts, hold a channel out of the fit. {_PASTE}"
    return Step(text, f"held_out: {inline([channel['response'] + '/' + channel['reference']])}")
