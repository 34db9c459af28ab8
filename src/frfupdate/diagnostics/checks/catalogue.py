"""The list of checks. Each is a module whose function `check` yields findings."""

from pkgutil import resolve_name

from frfupdate.core.findings import Finding, in_configuration
from frfupdate.diagnostics.evidence import Evidence

# Findings of one severity are listed in this order.
CHECKS = (
    "frfupdate.diagnostics.checks.slips:check",
    "frfupdate.diagnostics.checks.poor_fit:check",
    "frfupdate.diagnostics.checks.stated:check",
    "frfupdate.diagnostics.checks.calibration:check",
    "frfupdate.diagnostics.checks.pairs:check",
    "frfupdate.diagnostics.checks.errors_of_test:check",
    "frfupdate.diagnostics.checks.model_form:check",
    "frfupdate.diagnostics.checks.signals:check",
    "frfupdate.diagnostics.checks.levels:check",
    "frfupdate.diagnostics.checks.reciprocity:check",
    "frfupdate.diagnostics.checks.coherence:check",
    "frfupdate.diagnostics.checks.no_damping:check",
    "frfupdate.diagnostics.checks.starts:check",
    "frfupdate.diagnostics.checks.mechanism:check",
    "frfupdate.diagnostics.checks.scale:check",
    "frfupdate.diagnostics.checks.band:check",
    "frfupdate.diagnostics.checks.resolution:check",
)


def run_checks(evidence: Evidence) -> list[Finding]:
    """The findings of every check on each test. What the first test has too is said once."""
    first, *later = (
        [finding for name in CHECKS for finding in resolve_name(name)(each)] for each in evidence.by_test
    )
    findings = list(first)
    for test, own in zip(evidence.initial.problem.tests[1:], later, strict=True):
        findings += [in_configuration(finding, test.name) for finding in own if finding not in first]
    return findings
