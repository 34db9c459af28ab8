"""Whether more than one start of the search reached the estimate."""

from collections.abc import Iterator

from frfupdate.core.findings import Code, Finding, Severity
from frfupdate.diagnostics.evidence import Evidence

STARTS_DISAGREE = Code("starts_disagree", Severity.CAUTION)


def check(evidence: Evidence) -> Iterator[Finding]:
    estimate = evidence.estimate
    if estimate is not None and len(estimate.starts) > 1 and estimate.agreeing_starts == 1:
        message = (
            f"Only one of {len(estimate.starts)} starts reached this fit, so a better one may exist. "
            "Check that the modes are paired rightly in the FRFs' plots, or narrow the bounds."
        )
        yield Finding(STARTS_DISAGREE, "all parameters", message)
