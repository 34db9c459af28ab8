"""Whether anything fixes the scale of mass and stiffness in an ambient test."""

from collections.abc import Iterator

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.diagnostics.evidence import Evidence

UNSCALED_MODES = Code("unscaled_modes", Severity.NOTE)


def check(evidence: Evidence) -> Iterator[Finding]:
    problem = evidence.initial.problem
    test = problem.tests[0]
    is_ambient = any(modes.deviations for modes in test.given_modes)
    if is_ambient and not problem.blocks and not (test.assumptions and test.assumptions.weighing):
        message = (
            "Ambient shapes have no scale, so stiffness and mass are not separable without a weighed or "
            "fixed mass. The stiffnesses hold for the masses that the model fixes, and their intervals allow "
            "for no error in those."
        )
        yield Finding(UNSCALED_MODES, "measurements", message)
