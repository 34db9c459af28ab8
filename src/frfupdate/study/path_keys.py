"""Keys that are paths, such as `parameters.k1.fixed`, so that a change can be pasted at a study's end."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from frfupdate.errors import InputError

PATH_KEY = r"^\w+[.\[]"
# A key, a list's entry by its number from 1, or a new entry under any label.
_STEP = re.compile(r"\.(?P<key>[^.\[]+)|\[(?P<number>\d+)\]|\[\+[^\]]*\]")


def is_path(key: Any) -> bool:
    return isinstance(key, str) and re.match(PATH_KEY, key) is not None


def sets_place(path: str, place: Sequence[str], keys: Collection[str]) -> bool:
    """Whether a fault at that place comes from that path, in a file with those keys at its top."""
    steps = [
        str(int(step["number"]) - 1) if step["number"] else step["key"] for step in _STEP.finditer(f".{path}")
    ]
    return list(place[: len(steps)]) == steps or (list(place[:1]) == steps[:1] and steps[0] not in keys)


def with_paths_applied(content: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The other keys, with each path's value put in its place, in their order."""
    applied = {key: value for key, value in content.items() if not is_path(key)}
    for path in filter(is_path, content):
        try:
            applied = _with_value(applied, f".{path}", content[path])
        except ValueError as error:
            raise InputError(f"{source}: {path}: {error}") from None
    return applied


def _with_value(part: Any, path: str, value: Any) -> Any:
    """A copy of that part, since a YAML alias may share it with another."""
    if not path:
        return value
    step = _STEP.match(path)
    if step is None:
        raise ValueError("write a path as in parameters.k1.bounds, model.springs[2] or model.masses[+new]")
    rest = path[step.end() :]
    if step["key"] is not None:
        if not isinstance(part, Mapping | None):
            raise ValueError(f"what stands before {step['key']!r} holds no keys")
        part = part or {}
        # A user's name may hold a dot itself.
        known = [key for key in part if re.match(re.escape(f".{key}") + r"($|[.\[])", path)]
        key = max(known, key=lambda each: len(str(each)), default=step["key"])
        return {**part, key: _with_value(part.get(key), path[1 + len(str(key)) :], value)}
    entries = list(part) if isinstance(part, list | tuple) else [] if part is None else [part]
    if step["number"] is None:
        return [*entries, _with_value(None, rest, value)]
    if not 1 <= (number := int(step["number"])) <= len(entries):
        raise ValueError(f"there is no entry {number}, as the list has {len(entries)}; add one with [+new]")
    entries[number - 1] = _with_value(entries[number - 1], rest, value)
    return entries
