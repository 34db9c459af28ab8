"""What the page says before any scrolling: the verdict and why, the fit, the values and the pairs."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from frfupdate.core.notes import COMPUTED_BY
from frfupdate.core.results import Results
from frfupdate.formats.common.text import some
from frfupdate.report import configurations
from frfupdate.report.findings import MODEL_LABEL, Kind
from frfupdate.report.mode_tables import Pair, Partner, worst_pair
from frfupdate.report.numbers import change, fixed
from frfupdate.report.parameter_tables import ParameterRow

# So many fit on a screen of 1366 by 768 pixels, above the next step.
_MOST_ROWS = 10
_MOST_REASONS = 3
_MOST_SUBJECTS = 2
_NO_PLACE = (
    "model",
    "initial model",
    "reduced model",
    "measurements",
    "solver",
)  # these add nothing to a title
_MOST_CHANGES = 3
_LEAST_ERROR = 1e-4  # the last digit of a frequency's error
_HEADLINES = {
    "supported": ("Ready to update", "Supported by the data"),
    "caution": ("Read the findings before updating", "Use with caution"),
    "unsupported": ("Not ready to update", "Not supported by the data"),
}
Row = TypeVar("Row")


def first_screen(
    results: Results, kinds: Sequence[Kind], parameters: Sequence[ParameterRow], pairs: Sequence[Pair]
) -> dict[str, Any]:
    verdict = results.summary["verdict"]
    headline = _HEADLINES[verdict][results.updated]
    if verdict == "supported" and not results.updated and not parameters:
        headline = "No fault found in the data"
    reasons = [kind for kind in kinds if kind.severity == verdict]
    free = [row for row in parameters if row.status != "fixed"]
    errors = results.test_errors
    # Each channel of such a test has natural frequencies of its own, so its pairs say nothing of the model.
    has_roved = len(errors) > 0 and "roving_mass" in set(errors["error"])
    pairs = [] if has_roved else [pair for pair in pairs if not pair.is_set_aside]
    paired = [pair for pair in pairs if pair.latest.number is not None]
    own = [pair for pair in pairs if pair.configuration == pairs[0].configuration]
    return {
        "headline": headline,
        "advice": _advice(results, free) if reasons else results.summary["reason"],
        "reasons": [(kind, _subjects(kind, results)) for kind in reasons[:_MOST_REASONS]],
        "more_reasons": len(reasons[_MOST_REASONS:]),
        "found": [*_changes(results), *_modes(pairs), *_frfs(results)],
        "parameters": _foremost(free, lambda row: (row.status == "identified", -row.moved)),
        "all_parameters": len(free),
        "pairs": _foremost(own, lambda pair: -_distance(pair.latest)),
        "all_pairs": len(pairs),
        "worst": worst_pair(pairs),
        "furthest": max(paired, key=lambda pair: abs(pair.latest.error), default=None),
        "exported_error": max((abs(pair.exported.error) for pair in paired if pair.exported), default=0.0),
        "programs": [row for row in results.summary.get("method", ()) if row[0].startswith(COMPUTED_BY)],
        "has_roved": has_roved,
    }


def _subjects(kind: Kind, results: Results) -> str:
    names = [entry.subject.partition(MODEL_LABEL)[0] for entry in kind.entries]
    names = [name for name in names if name not in _NO_PLACE]
    if len(names) == len(kind.entries) > 1 and all(
        "/" in name and entry.target.startswith("channel")
        for name, entry in zip(names, kind.entries, strict=True)
    ):
        return f"{len(names)} of the {len(results.fit)} channels, such as {names[0]}"
    more = len(names) - _MOST_SUBJECTS
    return f"{', '.join(names[:_MOST_SUBJECTS])} and {more} more" if more > 1 else ", ".join(names)


def _advice(results: Results, free: Sequence[ParameterRow]) -> str:
    if not results.updated:
        return ""
    if results.summary["verdict"] == "unsupported":
        return "Do not use these values yet."
    determined = sum(row.status != "unidentifiable" for row in free)
    count = "every parameter" if determined == len(free) else f"{determined} of {len(free)} parameters"
    cut = [row.name for row in free if row.status == "at_bound"]
    bound = f" ({some(cut)} only as far as the bounds allow)" if cut else ""
    return f"The data determine {count}{bound}, but:"


def _foremost(rows: Sequence[Row], key: Callable[[Row], Any]) -> list[Row]:
    """Those that sort first, in their own order."""
    return [rows[each] for each in sorted(sorted(range(len(rows)), key=lambda n: key(rows[n]))[:_MOST_ROWS])]


def _distance(partner: Partner) -> float:
    return np.inf if partner.number is None else abs(partner.error) + np.nan_to_num(1 - partner.mac)


def _changes(results: Results) -> list[str]:
    sentences = []
    for name, rows in configurations.each(results, results.changes).items():
        changed = rows[rows["changed"]].sort_values("ratio", key=lambda ratio: -abs(ratio - 1), kind="stable")
        parts = [
            f"{configurations.plain(parameter, name)} by {change(ratio, 1)}"
            for parameter, ratio in zip(changed["parameter"], changed["ratio"], strict=True)
        ]
        if "uniform" in rows and rows["uniform"].notna().any():
            parts.insert(0, f"all stiffnesses alike by {change(rows['uniform'].dropna().iloc[0], 1)}")
        if len(parts) > _MOST_CHANGES:
            parts[_MOST_CHANGES:] = [f"and {len(parts) - _MOST_CHANGES} more"]
        sentences.append(
            f"Changed in “{name}”: {', '.join(parts)}." if parts else f"No change shows in “{name}”."
        )
    if len(sentences) > _MOST_CHANGES:
        return [f"{results.changes['changed'].sum()} changes show in {len(sentences)} later tests."]
    return sentences


def _modes(pairs: Sequence[Pair]) -> list[str]:
    if not pairs:
        return []
    model = "initial" if pairs[0].updated is None else "updated"
    return [f"The {model} model {_match([pair.latest for pair in pairs])}."]


def _match(partners: Sequence[Partner]) -> str:
    paired = [partner for partner in partners if partner.number is not None]
    if not paired:
        return "has a partner for no measured mode"
    count = f"all {len(paired)}" if len(paired) == len(partners) > 1 else f"{len(paired)} of {len(partners)}"
    largest = change(1 + max(_LEAST_ERROR, *(abs(each.error) for each in paired)), 1).removeprefix("+")
    text = f"pairs {count} measured modes, within {largest} in frequency"
    macs = [each.mac for each in paired if np.isfinite(each.mac)]
    return f"{text} and with a lowest MAC of {fixed(min(macs), 3)}" if macs else text


def _frfs(results: Results) -> list[str]:
    summary = results.summary
    if results.fit.empty:
        return []
    if not results.updated:
        return [f"Its FRFs differ from the measured ones by {fixed(summary['rms_db_initial'], 1)} dB rms."]
    before, after = (fixed(summary[key], 1) for key in ("rms_db_initial", "rms_db"))
    went = "fell" if summary["rms_db"] <= summary["rms_db_initial"] else "got worse,"
    text = f"The FRFs' error {went} from {before} to {after} dB rms"
    held_out = results.fit.loc[results.fit["role"] == "held_out", "rms_db"]
    if len(held_out):
        text += f", and is {fixed((held_out**2).mean() ** 0.5, 1)} dB in the held-out channels"
    return [f"{text}."]
