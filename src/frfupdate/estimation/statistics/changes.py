"""Parameter ratios between two configurations, in which the errors common to both tests cancel."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.estimation.statistics.joint_estimate import LEVEL, JointEstimate
from frfupdate.estimation.statistics.uniform_change import uniform_changes

UNIFORM_CHANGE = Code("uniform_change", Severity.NOTE)

_COLUMNS = ["parameter", "ratio", "interval_low", "interval_high", "changed", "uniform"]


def changes_table(
    found: JointEstimate, points: Sequence[np.ndarray], twins: Mapping[str, str]
) -> tuple[pd.DataFrame, list[Finding]]:
    """One row for each parameter in `twins`: its ratio to its counterpart in the first configuration.

    `points` are the estimate and any others that fit as well. The intervals are linear in the step. Šidák's
    level makes them hold together, so that many undamaged parts raise no false alarm. Where all stiffnesses
    share a change, a finding says so, and only those that depart from it count as changed.
    """
    if not twins:
        return pd.DataFrame(), []
    space = found.trial.problem.space
    later, first = (
        np.array([space.names.index(name) for name in names]) for names in (twins, twins.values())
    )
    values = found.trial.values
    level = LEVEL ** (1 / len(twins))
    by_step = np.diag(space.slope(values))
    others = space.to_values(np.array(points))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = values[later] / values[first]
        gradients = (by_step[later] - ratios[:, None] * by_step[first]) / values[first, None]
        ends = ratios + found.posterior.interval(gradients, level)
        reached = others[:, later] / others[:, first]
    ends = np.vstack([ends, reached])
    low = np.where(space.bounds[0, later] >= 0, np.maximum(ends.min(axis=0), 0.0), ends.min(axis=0))
    high = ends.max(axis=0)
    changed = (low > 1) | (high < 1)
    uniform = np.full(len(twins), np.nan)
    findings = []
    for shared in uniform_changes(found, later, ratios, gradients, level):
        changed[shared.rows], uniform[shared.rows] = shared.departs, shared.ratio
        change, least, most = (100 * (each - 1) for each in (shared.ratio, shared.low, shared.high))
        message = (
            f"All stiffnesses changed alike, by {change:+.2g} % ({least:+.2g} to {most:+.2g} %), as with "
            "temperature. A change of all the mass would look the same. Only a part that departs from it "
            "counts as changed."
        )
        findings.append(Finding(UNIFORM_CHANGE, found.trial.problem.tests[shared.test].name, message))
    columns = list(twins), reached[0], low, high, changed, uniform
    return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True))), findings
