"""Every check. Each is a module with a function `check`, from the evidence to its findings."""

from pkgutil import resolve_name

from frfupdate.assessment.evidence import Evidence
from frfupdate.findings import Finding, in_configuration

# Findings of one gravity are listed in this order.
CHECKS = (
    "frfupdate.assessment.checks.poor_fit:check",
    "frfupdate.assessment.checks.stated:check",
    "frfupdate.assessment.checks.calibration:check",
    "frfupdate.assessment.checks.pairs:check",
    "frfupdate.assessment.checks.errors_of_test:check",
    "frfupdate.assessment.checks.signals:check",
    "frfupdate.assessment.checks.polarity:check",
    "frfupdate.assessment.checks.levels:check",
    "frfupdate.assessment.checks.reciprocity:check",
    "frfupdate.assessment.checks.coherence:check",
    "frfupdate.assessment.checks.no_damping:check",
    "frfupdate.assessment.checks.starts:check",
    "frfupdate.assessment.checks.mechanism:check",
    "frfupdate.assessment.checks.band:check",
    "frfupdate.assessment.checks.resolution:check",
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
