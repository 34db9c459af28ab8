"""The `measurements` section: files of FRFs, time records or modes, and simulations."""

from typing import Annotated, Any

from pydantic import Discriminator, Tag

from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.experiment.measurements.frf_section import MeasurementFile
from frfupdate.experiment.measurements.mode_section import MeasuredModes
from frfupdate.experiment.measurements.record_section import TimeRecords
from frfupdate.experiment.measurements.simulated_section import SimulatedMeasurement

# The key that marks each kind of entry, other than a file of FRFs.
_TAGS = {"simulated": "(simulation)", "modes": "(modes)", "records": "(records)", "ambient": "(ambient)"}


def _source(entry: Any) -> str:
    keys = entry if isinstance(entry, dict) else getattr(entry, "__dict__", {})
    return next((tag for key, tag in _TAGS.items() if key in keys), "(file)")


Measurement = Annotated[
    Annotated[MeasurementFile, Tag("(file)")]
    | Annotated[TimeRecords, Tag("(records)")]
    | Annotated[AmbientRecord, Tag("(ambient)")]
    | Annotated[MeasuredModes, Tag("(modes)")]
    | Annotated[SimulatedMeasurement, Tag("(simulation)")],
    Discriminator(_source),
]
