"""What the stages have to say on the way to the report: findings, and how the work was done."""

from collections.abc import Callable
from dataclasses import dataclass, field

from frfupdate.core.findings import Finding, in_configuration

COMPUTED_BY = "Model computed by"  # the row of the method that names the program

# Is told, in a few words, what long work is doing now.
Progress = Callable[[str], None]


def silent(message: str) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True, eq=False)
class Notes:
    """`method` holds the rows of the report's table on the method, each as a label and a text."""

    findings: list[Finding] = field(default_factory=list)
    method: list[tuple[str, str]] = field(default_factory=list)

    def __add__(self, other: "Notes") -> "Notes":
        return Notes(self.findings + other.findings, self.method + other.method)

    def about(self, configuration: str) -> "Notes":
        """The same notes as those of a later configuration."""
        findings = [in_configuration(finding, configuration) for finding in self.findings]
        return Notes(findings, [(f"{label} ({configuration})", text) for label, text in self.method])

    def without(self, other: "Notes") -> "Notes":
        """Those that the other lacks."""
        findings = [finding for finding in self.findings if finding not in other.findings]
        return Notes(findings, [row for row in self.method if row not in other.method])
