"""Typed settings, and how they travel from the workflow to a job as JSON."""

from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, TypeAdapter

from frfupdate.core.docstrings import attribute_docstrings

# The key under which a plug-in's JSON names its class.
CLASS_KEY = "class"

Positive = Annotated[float, Field(gt=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
T = TypeVar("T")


def describe_keys(schema: dict[str, Any], section: type) -> None:
    """Pydantic's own option for this reads the source on import, which costs every command half a second."""
    for key, text in attribute_docstrings(section).items():
        schema["properties"][key]["description"] = text


class Section(BaseModel):
    """A part of a study file, or the settings of a stage. It is immutable, and refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=describe_keys, defer_build=True
    )


def class_name(value: object) -> str:
    """The name from which `pkgutil.resolve_name` finds that value's class."""
    return f"{type(value).__module__}:{type(value).__qualname__}"


def _with_class(plugin: Section) -> dict[str, Any]:
    return {CLASS_KEY: class_name(plugin), **plugin.model_dump(mode="json")}


def _from_class(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    fields = dict(stored)
    return resolve_name(fields.pop(CLASS_KEY)).model_validate(fields)


# A stage's field that holds any subclass, such as one optimizer. A job then imports that class alone, and
# reruns only if its code changes. No key of a study file is of this type.
Plugin = Annotated[T, BeforeValidator(_from_class), PlainSerializer(_with_class)]


def to_plain(value: object) -> Any:
    """A dataclass as dictionaries, lists and numbers, for JSON."""
    return TypeAdapter(type(value)).dump_python(value)


def from_plain(kind: type[T], plain: Any) -> T:
    """The inverse of `to_plain`."""
    return TypeAdapter(kind).validate_python(plain)
