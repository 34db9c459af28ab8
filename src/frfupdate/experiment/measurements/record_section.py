"""One entry of the `measurements` section: time records, from which FRFs are estimated."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from frfupdate.core.settings import Positive, Section
from frfupdate.core.study_fields import File, dof_label, listed
from frfupdate.core.units import parse_sensitivity
from frfupdate.experiment.measurements.file_patterns import matches, paired
from frfupdate.experiment.measurements.frf_section import FrfKeys, Names

SHORTEST_SEGMENT = 16


def _checked_sensitivity(text: str) -> str:
    parse_sensitivity(text)
    return text


def _direction(text: str) -> str:
    if not re.fullmatch(r"(?i)R?[XYZ][+-]?", text):
        raise ValueError(f"{text!r} is not a direction, such as Z, Z- or RX")
    return text.upper()


def _node_or_dof(label: Any) -> int | str:
    return int(label) if str(label).isdecimal() else dof_label(label)


NodeOrDof = Annotated[int | str, BeforeValidator(_node_or_dof)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Sensitivities = dict[Text, Annotated[Text, AfterValidator(_checked_sensitivity)]]


class SignalVariables(Section):
    """Names in a MATLAB file. A field of a structure is written `test.force`."""

    force: Annotated[Names, Field(min_length=1)]
    response: Annotated[Names, Field(min_length=1)]
    time: str | None = None


class RecordFiles(Section):
    """One hit, or one run of the shakers: a `file`, or the files of its `force` and its `response`."""

    file: File | None = None
    force: File | None = None
    response: File | None = None
    labels: dict[Literal["response", "reference"], NodeOrDof] = {}
    """Where it was measured. A pattern takes these from the files' names."""

    @property
    def name(self) -> str:
        """That of the file which holds the responses."""
        return self.file or self.response or ""

    @model_validator(mode="before")
    @classmethod
    def _one_or_two(cls, given: Any) -> Any:
        if isinstance(given, dict):
            named = [key for key in ("file", "force", "response") if given.get(key)]
            if named not in (["file"], ["force", "response"]):
                raise ValueError("name either a `file`, or the two files `force` and `response`")
        return given

    @model_serializer(mode="wrap")
    def _as_written(self, plain: SerializerFunctionWrapHandler) -> Any:
        fields = plain(self)
        return fields["file"] if self.file and not self.labels else fields


def _expanded(given: Any, info: ValidationInfo) -> list[Any]:
    """Each pattern as its files, so that stages rerun when those change, and an export can move them."""
    items = [{"file": item} if isinstance(item, str) else item for item in listed(given)]
    if info.context is None:
        return items
    return [each for item in items for each in _matching(item, info.context.folder)]


def _matching(item: Any, folder: Path) -> list[Any]:
    if not isinstance(item, dict) or not all(isinstance(name, str) for name in item.values()):
        return [item]
    if item.keys() == {"file"}:
        return [{"file": each.file, "labels": each.labels} for each in matches(item["file"], folder)]
    if item.keys() == {"force", "response"}:
        return [
            {"force": force.file, "response": response.file, "labels": force.labels | response.labels}
            for force, response in paired(matches(item["force"], folder), matches(item["response"], folder))
        ]
    return [item]


class TimeRecords(FrfKeys):
    """Forces and responses against time, with what their files do not say."""

    records: Annotated[
        list[RecordFiles],
        Field(min_length=1),
        BeforeValidator(_expanded, json_schema_input_type=list[str | RecordFiles] | str | RecordFiles),
    ]
    """One file for each hit or run of the shakers, or a pattern such as "hits/p{reference}_*.csv"."""
    direction: Annotated[
        list[Annotated[str, AfterValidator(_direction)]],
        BeforeValidator(listed, json_schema_input_type=list[str] | str),
    ] = []
    """Where the files' names give only a node: Z-, or one for each channel there, as in [X, Y, Z]."""
    keep_faulty: bool = False
    """Whether double hits, overloads and cut pulses stay in the average though there are sound records."""
    rate: Positive | None = None
    """Samples per second."""
    columns: Annotated[list[str], Field(min_length=1)] | None = None
    """A name for every column or channel: time, force, response or skip."""
    sheet: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """For a workbook in which several sheets hold numbers."""
    variables: SignalVariables | None = None
    sensitivities: Sensitivities = {}
    """For records in volts, by a column's name, a DOF, `force` or `response`: 2.25 mV/N, 100 mV/g."""
    window: Literal["none", "hann"] | None = None
    """By default none for hits and bursts, and hann for a force that lasts."""
    segment: Annotated[int, Field(ge=SHORTEST_SEGMENT)] | None = None
    """Samples in each average. By default a whole record or, with a window, up to an eighth of all."""

    @model_validator(mode="after")
    def _one_calibration(self) -> Self:
        if self.sensitivities and any(stated.unit for stated in (self, *(self.channels or ()))):
            raise ValueError("`sensitivities` and `unit` both scale the numbers; remove one")
        return self

    @model_validator(mode="after")
    def _labelled_once(self) -> Self:
        labels = [label for each in self.records for label in each.labels.items()]
        for end in {end for end, _ in labels}:
            if getattr(self, end):
                raise ValueError(
                    f"the files' names give the {end}, and so does `{end}`; remove that key, and state any "
                    "direction that the names lack in `direction`"
                )
        if self.direction and not any(isinstance(label, int) for _, label in labels):
            raise ValueError("`direction` is for a pattern that finds nodes without one; remove it")
        return self

    @field_validator("records")
    @classmethod
    def _each_once(cls, records: list[RecordFiles]) -> list[RecordFiles]:
        for name, count in Counter(each.name for each in records).items():
            if count > 1:
                raise ValueError(f"{name} is listed twice, which would overstate the coherence; remove one")
        return records
