"""The verdict that follows from the findings."""

from collections.abc import Sequence
from typing import NamedTuple

from frfupdate.core.findings import Finding, Severity


class Verdict(NamedTuple):
    """`supported`, `caution` or `unsupported`, and why, in a sentence."""

    word: str
    reason: str


def by_severity(findings: Sequence[Finding]) -> list[Finding]:
    """Each finding once, the most severe first, and those of one code together."""
    codes = list(dict.fromkeys(finding.code for finding in findings))
    return sorted(
        dict.fromkeys(findings), key=lambda finding: (finding.code.severity, codes.index(finding.code))
    )


def verdict(findings: Sequence[Finding], updated: bool) -> Verdict:
    """On an update or, if nothing was updated, on a check."""
    if severe := _names(findings, Severity.UNSUPPORTED):
        return Verdict("unsupported", f"The data does not support this answer as it stands: {severe}.")
    if cautions := _names(findings, Severity.CAUTION):
        if updated:
            return Verdict("caution", f"Read the findings before you use these values: {cautions}.")
        return Verdict("caution", f"Look at these before updating: {cautions}.")
    if updated:
        reason = "The data determine every parameter, and the intervals allow for what misfit is left."
    else:
        reason = "The checks found no fault. See in the pairs and the FRFs how far off the model is."
    return Verdict("supported", reason)


def _names(findings: Sequence[Finding], severity: Severity) -> str:
    codes = dict.fromkeys(finding.code for finding in findings if finding.code.severity == severity)
    return ", ".join(code.name.replace("_", " ") for code in codes)
