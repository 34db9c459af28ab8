"""Where the model's shapes differ from the test's: each point's error, COMAC, and the test's auto-MAC.

Each function takes one configuration's rows of the result table `pair_shapes`.
"""

import numpy as np
import pandas as pd

from frfupdate.core.frf import Dof


def point_errors(shapes: pd.DataFrame) -> dict[int, pd.Series]:
    """For each paired test mode, |test - model| at each point over the largest |test|, the worst first.

    The lengths are over the directions that were measured at the point.
    """
    sums = _products(shapes, ["test_mode", "point"])
    squares = (sums["tt"] - 2 * sums["tm"] + sums["mm"]).clip(lower=0)
    errors = (squares / sums["tt"].groupby("test_mode").transform("max")) ** 0.5
    return {
        int(mode): own.droplevel("test_mode").sort_values(ascending=False, kind="stable")
        for mode, own in errors.dropna().groupby("test_mode")
        if len(own) > 1  # a single point matches any shape
    }


def comac(shapes: pd.DataFrame) -> pd.Series:
    """The coordinate modal assurance criterion of each point, the lowest first; empty for a single pair.

    COMAC = (Σ t·m)² / (Σ |t|² Σ |m|²), over the pairs, with the point's test and model motions t and m.
    """
    sums = _products(shapes, ["point"])
    sums = sums[(sums["tt"] * sums["mm"] > 0) & (sums["pairs"] > 1)]
    values = sums["tm"] ** 2 / (sums["tt"] * sums["mm"])
    return values.sort_values(kind="stable")[: None if len(values) > 1 else 0]


def auto_mac(shapes: pd.DataFrame) -> pd.DataFrame:
    """The MAC of each two measured modes, over the DOFs that both have. NaN where they share none."""
    table = shapes.pivot_table(index="dof", columns="test_mode", values="test_shape")
    known = table.notna().to_numpy(float)
    values = table.fillna(0).to_numpy()
    norms = values.T**2 @ known
    norms = np.where(norms * norms.T > 0, norms * norms.T, np.nan)
    return pd.DataFrame((values.T @ values) ** 2 / norms, table.columns, table.columns)


def _products(shapes: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The sums of t², t·m and m² over the paired modes' rows, and how many pairs they are of."""
    paired = shapes.reindex(columns=["test_mode", "dof", "test_shape", "model_shape"]).dropna()
    test, model = paired["test_shape"].astype(float), paired["model_shape"].astype(float)
    points = paired["dof"].map({dof: Dof.parse(dof).node for dof in paired["dof"].unique()})
    groups = paired.assign(point=points, tt=test**2, tm=test * model, mm=model**2).groupby(keys)
    return groups[["tt", "tm", "mm"]].sum().assign(pairs=groups["test_mode"].nunique())
