"""One entry of the `measurements` section: one setup of an ambient test."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from frfupdate.core.settings import Positive, Section
from frfupdate.core.study_fields import DofLabel, File, listed
from frfupdate.experiment.measurements.frf_section import Names
from frfupdate.experiment.measurements.record_section import Sensitivities, Text
from frfupdate.formats.common.channel_names import role_of_unit

Motion = Literal["displacement", "velocity", "acceleration"]


def _unit_of_motion(text: str) -> str:
    if role_of_unit(text) != "response":
        raise ValueError(f"{text!r} is not a unit of motion, such as g, m/s^2 or mm/s")
    return text


class ResponseVariables(Section):
    """Names in a MATLAB file. A field of a structure is written `test.acc`."""

    response: Annotated[Names, Field(min_length=1)]
    time: str | None = None


class AmbientRecord(Section):
    """Responses without a measured force. The DOFs that entries share are their references."""

    ambient: File
    """A time record: a table, or a NumPy, WAV, MATLAB, LabVIEW or universal file."""
    rate: Positive | None = None
    """Samples per second, where the file does not say."""
    columns: Annotated[list[Text], Field(min_length=1)] | None = None
    """A name for every column or channel: time, skip, or a DOF, as in 12Z- or `vel 12Z- (mm/s)`."""
    quantity: Motion | None = None
    """Of the channels that state none. By default they are accelerations."""
    unit: Annotated[str, AfterValidator(_unit_of_motion)] | None = None
    """Of the channels that state none."""
    sensitivities: Sensitivities = {}
    """For records in volts, by a column's name, a DOF or `response`: 10 V/g."""
    exclude: Annotated[list[DofLabel], BeforeValidator(listed, json_schema_input_type=list[str] | str)] = []
    """DOFs of the file to leave out."""
    nodes: dict[int, int] = {}
    """The model's node for a node of the file."""
    dofs: dict[DofLabel, DofLabel] = {}
    """The model's DOF for a DOF of the file."""
    sheet: Text | None = None
    """For a workbook in which several sheets hold numbers."""
    variables: ResponseVariables | None = None
