"""A study's YAML 1.2 file as plain data, and the line of any key for messages."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from frfupdate.errors import InputError
from frfupdate.formats.common.text import read_text
from frfupdate.study.path_keys import is_path, sets_place

MOST_BYTES = 20_000_000
MOST_VALUES = 500_000  # with aliases written out
_MOST_NODES = 2 * MOST_VALUES  # a value may come with a key
DEEPEST = 40
_LINE_WIDTH = 110
_TAG = "tag:yaml.org,2002:"

Place = tuple[str, ...]


class _Constructor(SafeConstructor):
    """Keys and dates stay text: a set may be called 01, and a title may be a date."""

    def check_mapping_key(self, node: Any, key_node: Any, mapping: Any, key: Any, value: Any) -> bool:
        if key in mapping and not is_path(key):  # of two paths, the later one holds
            first = next(earlier for earlier, _ in node.value if earlier.value == key)
            problem = f"{key!r} is given twice, also on line {first.start_mark.line + 1}; keep one"
            raise DuplicateKeyError(problem=problem, problem_mark=key_node.start_mark)
        return True

    def flatten_mapping(self, node: Any) -> None:
        for key, _ in node.value:
            if key.tag != f"{_TAG}merge":
                key.tag = f"{_TAG}str"
        super().flatten_mapping(node)


for _kind in "timestamp", "value":
    _Constructor.add_constructor(_TAG + _kind, SafeConstructor.construct_yaml_str)


def read_yaml(path: Path) -> Any:
    """The file's content, in dictionaries and lists."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name the study's file, such as {path / 'study.yaml'}")
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: is over the limit of 20 MB; put long lists in CSV files")
    text = read_text(path)
    try:
        _check_limits(text, path)
        yaml = YAML(typ="safe")
        yaml.Constructor = _Constructor
        return yaml.load(text)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {_fault(error, text)}") from None
    except YAMLError:
        raise InputError(f"{path}: is not text; a study is a YAML file") from None
    except ValueError as error:
        raise InputError(
            f"{path}: holds a value that cannot be read ({error!s:.80}); put it in quotes"
        ) from None


def line_of(path: Path, place: Place) -> int | None:
    """The line of the key or list item at that place, or of the nearest one around it that the file holds."""
    node = YAML(typ="safe").compose(read_text(path))
    line = None
    keys = [key for key, _ in node.value]
    for key in reversed(keys):
        if is_path(key.value) and sets_place(key.value, place, [each.value for each in keys]):
            return key.start_mark.line + 1
    for step in place:
        if isinstance(node, nodes.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, nodes.SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        else:
            break
        if step not in children:
            break
        start, node = children[step]
        line = start.start_mark.line + 1
    return line


def write_yaml(path: Path, content: dict[str, Any]) -> None:
    """In the mappings' own order."""
    yaml = YAML(typ="safe", pure=True)
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = _LINE_WIDTH
    yaml.dump(content, path)


def _fault(error: MarkedYAMLError, text: str) -> str:
    if isinstance(error, DuplicateKeyError):
        return str(error.problem)
    if "alias" in f"{error.context} {error.problem}":
        hint = 'put text that starts with a star in quotes, as in "*/1X"'
    elif "\t" in text:
        hint = "indent with spaces, not tabs"
    elif text.lstrip().startswith("```"):
        hint = "remove the lines of backticks, which belong to the page that it was copied from"
    elif "\N{NO-BREAK SPACE}" in text:
        hint = "it holds no-break spaces, as text from a web page does; replace them with plain spaces"
    else:
        hint = "check the indentation, brackets and quotes"
    return f"is not valid YAML ({error.problem}); {hint}"


def _check_limits(text: str, path: Path) -> None:
    """On the parser's events, before deep nesting can crash the loader or aliases can multiply."""
    values = 0
    sizes: dict[str | None, int] = {}  # of what each anchor stands for
    opened: list[tuple[str | None, int]] = []  # each collection's anchor, and the count at its start
    for event in YAML(typ="safe").parse(text):
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            values += 1
            sizes[event.anchor] = _MOST_NODES  # until it ends, an alias of it would contain itself
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, events.AliasEvent):
            values += sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        if len(opened) > DEEPEST:
            raise InputError(
                f"{path}: is nested deeper than the limit of {DEEPEST} levels; check its brackets"
            )
        if values > _MOST_NODES:
            raise InputError(
                f"{path}: holds over {MOST_VALUES:,} values, or its aliases repeat or contain themselves"
            )
