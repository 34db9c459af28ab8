"""One entry of the `measurements` section: a file of measured modes."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from frfupdate.core.frf import Dof
from frfupdate.core.settings import Section
from frfupdate.core.study_fields import DofLabel, File, listed
from frfupdate.errors import InputError


def _mode_or_dof(value: Any) -> int | str:
    text = str(value).strip()
    if text.isdecimal():
        return int(text)
    try:
        return str(Dof.parse(text).unsigned)
    except InputError:
        raise ValueError(f"{text!r} is neither a mode's number nor a DOF, such as 12Z") from None


ModeOrDof = Annotated[int | str, BeforeValidator(_mode_or_dof)]


class MeasuredModes(Section):
    """Natural frequencies, with shapes and damping where they are known."""

    modes: File
    """A universal file, or a table with the header mode,frequency_hz and any of damping,dof,value."""
    exclude: Annotated[
        list[ModeOrDof], BeforeValidator(listed, json_schema_input_type=list[int | str] | int | str)
    ] = []
    """Modes to leave out, by their numbers in the file, and DOFs to leave out of every mode."""
    nodes: dict[int, int] = {}
    """The model's node for a node of the file."""
    dofs: dict[DofLabel, DofLabel] = {}
    """The model's DOF for a DOF of the file."""
    sheet: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """For a workbook in which several sheets hold numbers."""
