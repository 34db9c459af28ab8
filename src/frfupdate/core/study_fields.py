"""The building blocks of every section of a study file.

A study is validated with a `Context`. A stage revalidates its own section without one.
"""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
)

from frfupdate.core.frf import Dof
from frfupdate.core.units import unit_system
from frfupdate.errors import InputError

_MOST_CHOICES = 30  # that a message lists


@dataclass
class Context:
    """What validators know of the whole study. They note in `used` each parameter that they meet."""

    folder: Path
    parameters: tuple[str, ...]
    used: set[str] = field(default_factory=set)
    # Each parameter's lower bound, initial value and upper bound.
    limits: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)


def suggestion(word: str, choices: list[str] | tuple[str, ...]) -> str:
    """The end of an error's message: the closest choice, or else the list of them."""
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices[:_MOST_CHOICES])}"


def _number_or_name(value: Any, info: ValidationInfo) -> float | str:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError("must be a number or a parameter's name")
    try:
        number = float(value)
    except (ValueError, OverflowError):
        if info.context is not None:
            if value not in info.context.parameters:
                hint = suggestion(str(value), info.context.parameters)
                raise ValueError(f"{value!r} is neither a number nor a parameter; {hint}") from None
            info.context.used.add(value)
        return str(value)
    if not math.isfinite(number):
        raise ValueError(f"must be a finite number, not {value}")
    return number


def _existing_file(name: str, info: ValidationInfo) -> str:
    if info.context is None:
        return name
    for spelling in name.replace("\\", "/"), name:  # a study from Windows may have backslashes
        if (info.context.folder / spelling).is_file():
            return spelling
    raise ValueError(f"there is no file {info.context.folder / name}; paths are relative to the study file")


def _dumped_file(name: str, info: SerializationInfo) -> str:
    """A dump whose context is a function passes every file name through it, to list or to move them."""
    return info.context(name) if info.context else name


def named_files(section: BaseModel) -> list[str]:
    """The value of each of its fields of the type `File`, at any depth."""
    names: list[str] = []

    def collect(name: str) -> str:
        names.append(name)
        return name

    section.model_dump(context=collect)
    return names


def dof_label(text: Any) -> str:
    """The DOF in its usual spelling. Raises ValueError."""
    try:
        return str(Dof.parse(str(text)))
    except InputError as error:
        raise ValueError(str(error)) from None


def _channel(text: Any) -> str:
    try:
        response, reference = map(Dof.parse, str(text).split("/"))
    except (InputError, ValueError):
        raise ValueError(f"{text!r} is not a channel; write response/reference, as in 19Y/24Y") from None
    return f"{response}/{reference}"


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError(f"[{pair[0]:g}, {pair[1]:g}] is reversed or empty; write the lower value first")
    return pair


def known_units(name: str) -> str:
    """Refuse what is no system of units."""
    unit_system(name)
    return name


def listed(value: Any) -> Any:
    """Lets one item stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Value = Annotated[float | str, BeforeValidator(_number_or_name)]
File = Annotated[str, AfterValidator(_existing_file), PlainSerializer(_dumped_file)]
DofLabel = Annotated[str, BeforeValidator(dof_label)]
ChannelLabel = Annotated[str, BeforeValidator(_channel)]
Range = Annotated[tuple[float, float], AfterValidator(_ascending)]
