"""One entry of the `measurements` section: a file of FRFs, and what the file does not say or has wrong."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from frfupdate.core.frf import Quantity
from frfupdate.core.settings import Positive, Section
from frfupdate.core.study_fields import DofLabel, File, listed
from frfupdate.core.units import frf_unit, named_quantity, parse_unit


def _checked_unit(text: str) -> str:
    if frf_unit(text) is None:
        raise ValueError(
            f"{text!r} is not a unit of motion per force, such as g/N, (m/s^2)/N, mm/s/N or in/lbf; letter "
            "case tells mN from MN"
        )
    return text


def _quantity(text: Any) -> Any:
    """Any letter case, and the synonyms compliance and inertance."""
    if isinstance(text, str) and text.isalpha():
        return named_quantity(text) or text
    return text


def _lower(text: Any) -> Any:
    """Any letter case, and angles spelled out."""
    if not isinstance(text, str):
        return text
    return {"degrees": "deg", "radians": "rad"}.get(text.lower(), text.lower())


Source = int | str
Names = Annotated[list[str], BeforeValidator(listed, json_schema_input_type=list[str] | str)]


class Labelling(Section):
    """What is stated here overrides the file."""

    response: DofLabel | None = None
    """The DOF of the sensor, such as 12Z-."""
    reference: DofLabel | None = None
    """The DOF of the force."""
    quantity: Annotated[Quantity, BeforeValidator(_quantity)] | None = None
    unit: Annotated[str, AfterValidator(_checked_unit)] | None = None
    """Of the numbers as the file holds them, such as g/N. It implies the quantity."""
    sign: Literal[1, -1] = 1
    """-1 for a reversed sensor or force."""

    @model_validator(mode="after")
    def _unit_fits(self) -> Self:
        unit = parse_unit(self.unit or "")
        if unit and self.quantity not in (None, unit.quantity):
            raise ValueError(
                f"the unit {self.unit} is that of {unit.quantity}, not {self.quantity}; correct one"
            )
        return self


class ChannelEntry(Labelling):
    """One item of `channels`. What it states overrides the entry as well."""

    source: Source | None = None
    """Which of the file's FRFs: its number from 1, its name, or its own label, such as 12Z+/1X+."""


class Axis(Section):
    """Evenly spaced lines, for a file without frequencies."""

    start: Annotated[float, Field(ge=0)]
    step: Positive


class Variables(Section):
    """Names in a MATLAB file. A field of a structure is written `test.H`."""

    frf: Annotated[Names, Field(min_length=1)]
    frequency: str | None = None
    coherence: Names = []


class FrfKeys(Labelling):
    """The keys that choose and label FRFs, whether they are read or estimated."""

    channels: Annotated[list[ChannelEntry], Field(min_length=1)] | None = None
    """Every FRF in the file's order, or a choice of them, each with its `source`."""
    exclude: Annotated[
        list[Source], BeforeValidator(listed, json_schema_input_type=list[Source] | Source)
    ] = []
    """FRFs to leave out: by number, name or label, or all those of a DOF."""
    nodes: dict[int, int] = {}
    """The model's node for a node of the file."""
    dofs: dict[DofLabel, DofLabel] = {}
    """The model's DOF for a DOF of the file."""

    @model_validator(mode="after")
    def _unit_fits_channels(self) -> Self:
        unit = parse_unit(self.unit or "")
        for channel in self.channels or ():
            if unit and not channel.unit and channel.quantity not in (None, unit.quantity):
                raise ValueError(
                    f"the unit {self.unit} is not that of {channel.quantity}; give that channel its own"
                )
        return self


class MeasurementFile(FrfKeys):
    """A file of FRFs, with what it does not say or has wrong."""

    file: File
    frequency: Axis | None = None
    frequency_unit: (
        Annotated[
            Literal["hz", "khz", "rad/s", "rpm", "cpm"], BeforeValidator(_lower, json_schema_input_type=str)
        ]
        | None
    ) = None
    """Of the file's frequencies, or of `frequency`."""
    phase_unit: (
        Annotated[Literal["deg", "rad"], BeforeValidator(_lower, json_schema_input_type=str)] | None
    ) = None
    """For a table whose header does not say."""
    columns: Annotated[list[str], Field(min_length=1)] | None = None
    """A name for every column of a table, in place of its header; `skip` leaves one out."""
    sheet: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """For a workbook in which several sheets hold numbers."""
    variables: Variables | None = None
    coherence_file: File | None = None
    """A second universal file, which holds the coherence."""
