"""From a study file, or the same content as a dictionary, to a valid `Study` or one message."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from frfupdate.core.parameter_section import ParameterSection
from frfupdate.core.study_fields import Context, suggestion
from frfupdate.errors import InputError
from frfupdate.study.path_keys import with_paths_applied
from frfupdate.study.study import Study
from frfupdate.study.without_model import StudyWithoutModel
from frfupdate.study.yaml_file import Place, line_of, read_yaml

_LONGEST_QUOTE = 60  # characters of a wrong value that a message repeats
_Kind = TypeVar("_Kind", Study, StudyWithoutModel)


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Read and validate a study file. `overrides` replace its keys, at any depth."""
    return validate_study(merged(_content(path), overrides or {}), path.absolute().parent, str(path), path)


def load_any_study(path: Path) -> Study | StudyWithoutModel:
    """Read and validate a study file that may lack a model."""
    content = _content(path)
    if StudyWithoutModel.describes(content):
        return _validated(StudyWithoutModel, content, path.absolute().parent, str(path), path)
    return _validated(Study, content, path.absolute().parent, str(path), path)


def _content(path: Path) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: is not a study, which has the keys model, parameters and measurements")
    return with_paths_applied(content, str(path))


def validate_study(
    content: Mapping[str, Any], folder: Path, source: str = "study", path: Path | None = None
) -> Study:
    """Validate a study's content, whose files lie in `folder`.

    An error names `source`, and the line too if `path` is the file that the content came from.
    """
    return _validated(Study, with_paths_applied(content, source), folder, source, path)


def _validated(
    kind: type[_Kind], content: Mapping[str, Any], folder: Path, source: str, path: Path | None
) -> _Kind:
    try:
        parameters = TypeAdapter(dict[str, ParameterSection]).validate_python(content.get("parameters", {}))
        limits = {name: (p.bounds[0], p.initial, p.bounds[1]) for name, p in parameters.items()}
        context = Context(folder, tuple(limits), limits=limits)
    except ValidationError:
        context = None  # the whole study then fails on the same fault, and no other follows from it
    try:
        return kind.model_validate(content, context=context)
    except ValidationError as failure:
        raise InputError(_message(failure.errors(), content, source, path)) from None


def merged(content: Any, overrides: Any) -> Any:
    """The content with the overrides: mappings are merged key by key, and all else is replaced."""
    if not (isinstance(content, Mapping) and isinstance(overrides, Mapping)):
        return overrides
    return {**content, **{key: merged(content.get(key), value) for key, value in overrides.items()}}


def _message(errors: list[ErrorDetails], content: Any, source: str, path: Path | None) -> str:
    error = min(errors, key=_precedence)
    place, shown = _place(error["loc"], content)
    number = line_of(path, place) if path else None
    parts = [f"{source}, line {number}" if number else source]
    if shown:
        parts.append(shown)
    return ": ".join([*parts, _fault(error)])


def _precedence(error: ErrorDetails) -> tuple[bool, bool]:
    """Causes sort first: a misspelt key also leaves one missing, and other sections use the parameters."""
    is_unknown_key = error["type"] == "extra_forbidden"
    is_in_parameters = error["loc"][:1] == ("parameters",)
    return not is_unknown_key, not is_in_parameters


def _fault(error: ErrorDetails) -> str:
    """One of pydantic's errors, in the terms of a study file."""
    location = error["loc"]
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key; {suggestion(str(location[-1]), _keys_beside(location))}"
        case "missing" if isinstance(location[-1], str):
            return f"the key {location[-1]!r} is missing; add it"
        case "missing":
            return "the list is too short"
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
        case "union_tag_not_found":
            return "the key 'kind' is missing; add it"
        case "union_tag_invalid":
            return (
                f"{error['ctx']['tag']!r} is no kind of model; write one of {error['ctx']['expected_tags']}"
            )
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"should hold keys and values, not {_quoted(error['input'])}"
    given = "" if isinstance(error["input"], dict) else f", not {_quoted(error['input'])}"
    return error["msg"].removeprefix("Input ").replace(" after validation", "") + given


def _quoted(value: Any) -> str:
    return repr(value)[:_LONGEST_QUOTE]


def _place(location: tuple[int | str, ...], content: Any) -> tuple[Place, str]:
    """The part of an error's location that is in the file, without the names of a union's branches."""
    place = []
    shown = ""
    for step in location:
        if isinstance(content, Mapping) and (step in content or str(step) in content):
            content = content.get(step, content.get(str(step)))
            shown += f".{step}"
        elif isinstance(content, list | tuple) and isinstance(step, int) and step < len(content):
            content = content[step]
            shown += f"[{step + 1}]"
        else:
            continue
        place.append(str(step))
    return tuple(place), shown.removeprefix(".")


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    """The keys that the schema allows where an unknown one stands."""
    schema = Study.model_json_schema()

    def branches(node: Any) -> list[dict[str, Any]]:
        if not isinstance(node, dict):
            return []
        if "$ref" in node:
            return branches(schema["$defs"][node["$ref"].rpartition("/")[2]])
        nested = [*node.get("anyOf", []), *node.get("oneOf", []), node.get("items")]
        return [node, *(branch for option in nested for branch in branches(option))]

    nodes = [schema]
    for step in location[:-1]:
        kinds = [node for node in nodes if node.get("properties", {}).get("kind", {}).get("const") == step]
        children = [node.get("properties", {}).get(step, node.get("additionalProperties")) for node in nodes]
        below = [branch for child in children for branch in branches(child)]
        # A step names a union's branch by its kind, or a key; a list's index leaves the nodes as they are.
        nodes = kinds or below or nodes
    return list(dict.fromkeys(key for node in nodes for key in node.get("properties", {})))
