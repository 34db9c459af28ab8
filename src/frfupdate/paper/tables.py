"""Tables 1 to 6. Numbers stay numbers; `markdown` rounds them for print."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from frfupdate.core.parameters import ParameterSpace
from frfupdate.paper.names import LABELS, SPLITS, SURROGATES
from frfupdate.paper.summary import largest_error, median_run, runs_of

CAPTIONS = {
    1: "The updating parameters.",
    2: "Settings of the optimizers.",
    3: "The surrogates compared: means over the runs, of log10 |FRF|. The held-out RMSE is also given "
    "for the samples inside the training samples' convex hull, and for the median sample.",
    4: "Updated parameters without noise, unrefined: the median run, and the errors of all runs.",
    5: "Updated parameters with noise, unrefined: the median run, and the errors of all runs.",
    6: "Natural frequencies of the FE model, in the runs that Tables 4 and 5 show. The claim on frequencies "
    "is judged by the median of all runs, which may be another.",
}
# Of all the tables that are printed, by their files' names.
FULL_CAPTIONS = {f"table_{number}": f"Table {number}. {text}" for number, text in CAPTIONS.items()} | {
    "claims": "The paper's claims.",
    "readings": "The claims under each reading.",
}
# The settings that the paper's text gives; its own Table 2 was not available.
STATED = {
    "population": 20,
    "iterations": 100,
    "updating population": 50,
    "updating iterations": 500,
    "r": "vector",
}
_MARKUP = re.compile(r"[\\|<*`[]")  # the characters that Markdown would interpret


def numbered(
    space: ParameterSpace,
    labels: dict[str, str],
    gate: float,
    tuning: dict[str, int],
    tuners: dict[str, dict[str, float | str]],
    updating: dict[str, int | str],
    scores: pd.DataFrame,
    updates: pd.DataFrame,
    frequencies: pd.DataFrame,
) -> list[pd.DataFrame]:
    """Tables 1 to 6."""
    truth = dict(zip(updates.parameter, updates.true, strict=True))
    return [
        parameters(space, truth, labels),
        optimizers(tuning, tuners, updating),
        surrogates(scores, gate),
        updated(updates, "clean", labels),
        updated(updates, "noisy", labels),
        natural_frequencies(frequencies),
    ]


def parameters(space: ParameterSpace, true: Mapping[str, float], labels: Mapping[str, str]) -> pd.DataFrame:
    """Table 1: each parameter's true value, initial value and bounds."""
    return pd.DataFrame(
        {
            "Parameter": labels.get(p.name, p.name),
            "True": true[p.name],
            "Initial": p.initial,
            "Initial error (%)": 100 * (p.initial / true[p.name] - 1),
            "Lower bound": p.low,
            "Upper bound": p.high,
        }
        for p in space.parameters
    )


def optimizers(
    tuning: Mapping[str, float], own: Mapping[str, Mapping[str, float | str]], updating: Mapping[str, Any]
) -> pd.DataFrame:
    """Table 2: the optimizers' settings, and whether the paper states them."""
    rows: list[tuple[str, str, float | str]] = [("All", key, value) for key, value in tuning.items()]
    for name, settings in own.items():
        rows += [(name.upper(), key, value) for key, value in settings.items()]
    for key in "population", "iterations":
        rows.append((updating["optimizer"].upper(), f"updating {key}", updating[key]))
    return pd.DataFrame(
        {
            "Optimizer": name,
            "Setting": key.replace("_", " "),
            "Value": value,
            "Source": "the paper" if STATED.get(key) == value else "ours",
        }
        for name, key, value in rows
    )


def surrogates(scores: pd.DataFrame, gate: float) -> pd.DataFrame:
    """Table 3: each surrogate's RMSE and R², as means over its runs."""
    rows = []
    for name in SURROGATES:
        row: dict[str, Any] = {"Surrogate": LABELS[name], "Runs": len(runs_of(scores, name, "train"))}
        for split, label in SPLITS.items():
            errors = pd.Series(runs_of(scores, name, split))
            row[f"{label} RMSE"] = errors.mean()
            row[f"{label} RMSE, s.d."] = errors.std()
            if split == "held_out":
                row["Inside the hull, RMSE"] = runs_of(scores, name, split, "rmse_inside_hull").mean()
                row["Median sample, RMSE"] = runs_of(scores, name, split, "rmse_median_sample").mean()
            row[f"{label} R²"] = runs_of(scores, name, split, "r2").mean()
            row[f"{label} runs within the gate"] = int((errors < gate).sum())
        rows.append(row)
    return pd.DataFrame(rows)


def updated(updates: pd.DataFrame, case: str, labels: Mapping[str, str]) -> pd.DataFrame:
    """Tables 4 and 5: the run with the median error, and the errors of all runs of that case."""
    largest = largest_error(updates)[case]
    shown = median_run(largest)

    def over_all_runs(errors: pd.Series) -> dict[str, float]:
        median = errors[median_run(errors)]
        return {"Median error (%)": 100 * median, "95th percentile (%)": 100 * errors.quantile(0.95)}

    rows = []
    for name, runs in updates[updates.case == case].set_index("run").groupby("parameter", sort=False):
        errors = runs.updated / runs.true - 1
        rows.append(
            {
                "Parameter": labels.get(str(name), name),
                "True": runs.true[shown],
                "Initial": runs.initial[shown],
                "Updated": runs.updated[shown],
                "Its error (%)": 100 * errors[shown],
                **over_all_runs(errors.abs()),
            }
        )
    overall = {
        "Parameter": "Largest in a run",
        "Its error (%)": 100 * largest[shown],
        **over_all_runs(largest),
    }
    return pd.DataFrame([*rows, overall])


def natural_frequencies(frequencies: pd.DataFrame) -> pd.DataFrame:
    """Table 6: the true, initial and updated natural frequencies."""
    clean = frequencies[frequencies.case == "clean"].reset_index()
    noisy = frequencies[frequencies.case == "noisy"].reset_index()
    table = pd.DataFrame({"Mode": clean["mode"], "True (Hz)": clean.true_hz})
    for label, hz in (
        ("Initial", clean.initial_hz),
        ("No noise", clean.updated_hz),
        ("Noise", noisy.updated_hz),
    ):
        table[f"{label} (Hz)"] = hz
        table[f"{label}, error (%)"] = 100 * (hz / clean.true_hz - 1)
    return table


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with the digits that each kind of column deserves."""

    def cell(column: str, value: Any) -> str:
        if pd.isna(value):
            return "–"
        if not isinstance(value, float):
            return str(value)
        if "RMSE" in column:
            return f"{value:.2e}"
        if "R²" in column:
            return f"{value:.4f}"
        if "(Hz)" in column:
            return f"{value:.3f}"
        if "%" in column:
            return f"{value:.4g}" if abs(value) >= 1 else f"{value:.3g}"
        return f"{value:.6g}"

    return pd.DataFrame({name: [cell(name, value) for value in table[name]] for name in table.columns})


def markdown(table: pd.DataFrame, caption: str) -> str:
    """The rounded table as Markdown, under its caption."""
    text = rounded(table)
    lines = [text.columns, *text.to_numpy()]
    rows = ["| " + " | ".join(_escaped(cell) for cell in line) + " |" for line in lines]
    rule = "|" + "".join("--:|" if pd.api.types.is_numeric_dtype(kind) else ":--|" for kind in table.dtypes)
    return "\n".join([_escaped(caption), "", rows[0], rule, *rows[1:], ""])


def _escaped(text: str) -> str:
    one_line = " ".join(text.split())
    return _MARKUP.sub(r"\\\g<0>", one_line)
