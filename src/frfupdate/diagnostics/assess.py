"""Builds the result tables from a problem and, after an update, its estimate."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from frfupdate.core.findings import Finding
from frfupdate.core.notes import Notes, Progress, silent
from frfupdate.core.results import Results
from frfupdate.diagnostics import tables
from frfupdate.diagnostics.causes import merged_by_cause, root_cause_first
from frfupdate.diagnostics.checks.catalogue import run_checks
from frfupdate.diagnostics.comparison import channel_rows, curves_table, fit_table
from frfupdate.diagnostics.evidence import Evidence
from frfupdate.diagnostics.method import method_of_check, method_of_update
from frfupdate.diagnostics.mode_pairs import macs_table, pair_shapes_table, pairs_table
from frfupdate.diagnostics.predictions import with_bands
from frfupdate.diagnostics.verdict import by_severity, verdict
from frfupdate.estimation.search.multistart import Estimate, polish
from frfupdate.estimation.search.problem import Trial
from frfupdate.estimation.statistics.budget import budget_table, combinations_table
from frfupdate.estimation.statistics.changes import changes_table
from frfupdate.estimation.statistics.found_errors import errors_table
from frfupdate.estimation.statistics.identifiability import identifiability
from frfupdate.estimation.statistics.intervals import Intervals, fitting_points, intervals
from frfupdate.estimation.statistics.jackknife import jackknife, unstable
from frfupdate.estimation.statistics.joint_estimate import JointEstimate, joint_estimate
from frfupdate.models.model import Response

# Gives a finding the labels that the user knows.
Relabel = Callable[[Finding], Finding]


def assess_initial(
    initial: Trial, notes: Notes, relabel: Relabel = lambda finding: finding, has_derivatives: bool = True
) -> Results:
    """The results of a check: the findings on the data, and the initial model beside it."""
    evidence = Evidence(initial)
    notes = Notes(run_checks(evidence)) + notes + Notes(method=method_of_check(initial))
    parameters = tables.parameters_table(initial.problem.space)
    if not len(parameters) or not has_derivatives:
        return _results(evidence, parameters, notes, relabel)
    results = _results(evidence, parameters.assign(**identifiability(initial)), notes, relabel)
    return replace(results, sensitivities=tables.sensitivities_table(initial))


def assess(
    initial: Trial,
    estimate: Estimate,
    confirmed: tuple[Response, ...],
    notes: Notes,
    progress: Progress = silent,
    relabel: Relabel = lambda finding: finding,
    twins: Mapping[str, str] | None = None,
) -> Results:
    """The results of an update.

    `initial` and `confirmed` are responses of the full models; the problem's reduced models give only
    derivatives. `twins` maps each configuration's own parameter to its counterpart in the first.
    """
    problem = initial.problem.with_errors(estimate.errors)
    space = problem.space
    linearized = problem.at(estimate.point)
    updated = Trial(problem, linearized.values, confirmed)
    estimated = joint_estimate(problem, estimate.point)
    confidence = intervals(estimated, estimate, twins or ())
    points = fitting_points(estimate)
    refits = []
    if not estimated.all_pairs:
        # A refit has no weighed mass, and so is compared with the magnitudes' own minimum.
        best = polish(problem, estimate) if estimate.errors else estimate
        refits = jackknife(problem, best, progress, _allowed_for(estimated, confidence))

    sensitivities = tables.sensitivities_table(linearized)  # before the curves take up memory
    changes, on_changes = changes_table(estimated, points, twins or {})
    evidence = Evidence(initial, updated, estimate, estimated)
    own = Notes(
        run_checks(evidence) + confidence.findings + unstable(space.names, refits) + on_changes,
        method_of_update(evidence),
    )
    notes = own + notes + Notes(method=method_of_check(initial))
    results = _results(evidence, tables.parameters_table(space, (updated.values, confidence)), notes, relabel)
    results = with_bands(results, evidence, linearized)
    return replace(
        results,
        changes=changes,
        starts=tables.starts_table(space, estimate),
        movement=tables.movement_table(space, refits),
        sensitivities=sensitivities,
        correlations=tables.correlations_table(space, confidence.correlation),
        budget=budget_table(estimated, confidence),
        combinations=combinations_table(estimated, points),
    )


def _allowed_for(estimated: JointEstimate, confidence: Intervals) -> np.ndarray | float:
    """Standard deviations that the intervals include already, or would but for a weighed mass."""
    trial = estimated.trial
    assumed = trial.problem.tests[0].assumptions
    if assumed is None:
        return 0.0
    by_calibration = assumed.calibration * np.abs(trial.values) / trial.problem.space.slope(trial.values)
    return np.maximum(confidence.deviation, by_calibration)


def _results(evidence: Evidence, parameters: pd.DataFrame, notes: Notes, relabel: Relabel) -> Results:
    problem = evidence.initial.problem
    findings = root_cause_first(_merged(notes.findings, evidence))
    findings = by_severity(list(map(relabel, findings)))
    is_updated = evidence.updated is not None
    word, reason = verdict(findings, is_updated)
    summary: dict[str, Any] = {
        "updated": is_updated,
        "verdict": word,
        "reason": reason,
        "method": notes.method,
    }
    if problem.tests[0].name:
        summary["configurations"] = [test.name for test in problem.tests]

    def of_each_test(table_of: Callable[[Evidence], pd.DataFrame]) -> pd.DataFrame:
        return tables.by_configuration(problem, list(map(table_of, evidence.by_test)))

    fit = of_each_test(lambda each: fit_table(each.initial.problem, each.trials))
    fitted = fit[fit["role"] == "fitted"]
    for name, column in fitted.filter(like="rms_db").items():
        summary[str(name)] = float(np.sqrt((column**2).mean()))
    for name, column in fitted.filter(like="frac").items():
        summary[str(name)] = float(column.mean())
    return Results(
        parameters,
        fit,
        of_each_test(lambda each: tables.modes_table(each.trials)),
        tables.findings_table(findings),
        curves_table(problem, evidence.trials),
        pairs=of_each_test(lambda each: pairs_table(each.latest, each.comparisons, each.exported)),
        macs=of_each_test(lambda each: macs_table(each.comparisons)),
        pair_shapes=of_each_test(
            lambda each: pair_shapes_table(each.comparisons["updated" if is_updated else "initial"])
        ),
        test_errors=of_each_test(lambda each: errors_table(each.errors)),
        summary=summary,
    )


def _merged(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """Findings of a common cause merged, within each test."""
    rows = channel_rows(evidence.initial.problem)
    for number, test in enumerate(evidence.initial.problem.tests):
        channels = [channel for index, channel in rows if index == number]
        findings = merged_by_cause(findings, channels, f" ({test.name})" if number else "")
    return findings
