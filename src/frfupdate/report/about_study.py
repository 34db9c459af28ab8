"""What the page says of the study that its results do not hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from frfupdate.models.structure.geometry import Geometry
from frfupdate.report.parameter_units import Quantity


@dataclass(frozen=True)
class AboutStudy:
    title: str
    file: str = "study.yaml"  # as the commands on the page name it
    exported: tuple[str, str] | None = None  # what an update writes, and where; None if there can be none
    quantities: Mapping[str, Quantity] = field(default_factory=dict)  # by the parameters' plain names
    geometry: Geometry | None = None
    provenance: str = ""
    hashes: Mapping[str, str] = field(default_factory=dict)  # of the inputs, by their names
