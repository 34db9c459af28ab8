"""The keyword files of CalculiX and Abaqus (.inp), with *INCLUDE and INPUT= followed.

Both programs look for an included file from the folder in which they were started, however deeply the
statement is nested. That folder is taken to be the main file's, unless the caller names another.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from frfupdate.errors import InputError
from frfupdate.formats.common.includes import Include, IncludeStack, reachable_files
from frfupdate.formats.common.text import read_blocks

# One star starts a keyword, and two start a comment.
_KEYWORD_LINE = re.compile(r"^[ \t]*\*(?!\*)(.*)\n?", re.MULTILINE)
# After a keyword line that ends in a comma. Some decks have such a comma before their data too.
_CONTINUATION = re.compile(r"[ \t]*[A-Za-z][\w \t]*=.*\n?")
_ITEM = re.compile(r'(?:"[^"]*"|[^,])+')


class DataLine(NamedTuple):
    """A line of data under a keyword. It may stand in another file than its keyword."""

    path: Path
    line: int
    text: str


@dataclass
class Keyword:
    """A keyword line and its data.

    The keyword and its parameters' names are in capitals and without blanks, as in NODEPRINT. The
    parameters' values keep their case.
    """

    name: str
    parameters: dict[str, str]
    path: Path
    line: int
    data: list[DataLine] = field(default_factory=list)
    spelling: str = ""  # the keyword in capitals with its blanks, for a message
    line_count: int = 1  # of the keyword and its parameters

    @property
    def head(self) -> list[tuple[Path, int]]:
        """The places of those lines."""
        return [(self.path, self.line + each) for each in range(self.line_count)]

    @property
    def places(self) -> list[tuple[Path, int]]:
        """Those, and then the places of its data."""
        return [*self.head, *((line.path, line.line) for line in self.data)]

    @property
    def place(self) -> str:
        """The file and line, for a message."""
        return f"{self.path}, line {self.line}"


class _Passage(NamedTuple):
    """Consecutive lines without a keyword. They are split only on request, since a mesh has millions."""

    path: Path
    first_line: int
    text: str

    def data_lines(self) -> Iterator[DataLine]:
        for number, text in enumerate(self.text.split("\n"), self.first_line):
            if text.strip() and not text.lstrip().startswith("**"):
                yield DataLine(self.path, number, text)


def read_keywords(
    path: Path, with_data: Collection[str] | None = (), folder: Path | None = None
) -> Iterator[Keyword]:
    """Every keyword of a deck in order. Those named in `with_data` get their data lines; with None, all."""
    keyword = None
    for item in _expanded(path, folder or path.parent, IncludeStack(path)):
        if isinstance(item, Keyword):
            if keyword is not None:
                yield keyword
            keyword = item
        elif keyword is not None and (with_data is None or keyword.name in with_data):
            keyword.data.extend(item.data_lines())
    if keyword is not None:
        yield keyword


def included_files(path: Path, folder: Path | None = None) -> list[Path]:
    """The files that a deck includes, directly or not. Missing ones are left for the solver to report."""

    def includes_of(file: Path) -> Iterator[Path]:
        return (statement.target for statement in include_statements(file, folder or path.parent))

    return reachable_files(path, includes_of)


def include_statements(file: Path, folder: Path) -> Iterator[Include]:
    """Those of one file of a deck that is run from that folder."""
    for item in _scan(file):
        if isinstance(item, Keyword) and (name := item.parameters.get("INPUT")):
            lines = range(item.line, item.line + item.line_count)
            yield Include(file, lines, name, _input_of(item, folder))


def include_statement(line: str, name: str) -> list[str]:
    """A keyword line with another name for its INPUT, or without it. See `Sources`."""
    keyword, *items = _ITEM.findall(line)
    items = [item for item in items if _without_blanks(item.partition("=")[0]).upper() != "INPUT"]
    if name:
        items.append(f' INPUT="{name}"' if " " in name else f" INPUT={name}")
    is_needed = name or _without_blanks(keyword).upper() != "*INCLUDE"
    return [",".join([keyword, *items])] if is_needed else []


def _input_of(keyword: Keyword, folder: Path) -> Path:
    return folder / keyword.parameters["INPUT"].replace("\\", "/")


def _expanded(path: Path, folder: Path, stack: IncludeStack) -> Iterator[Keyword | _Passage]:
    """The file's content, with that of each file that it names in place. The *INCLUDE itself is left out."""
    for item in _scan(path):
        if not isinstance(item, Keyword) or item.name != "INCLUDE":
            yield item
        elif not item.parameters.get("INPUT"):
            raise InputError(f"{item.place}: names no file; write *INCLUDE, INPUT=FILE")
        if not isinstance(item, Keyword) or not item.parameters.get("INPUT"):
            continue
        included = _input_of(item, folder)
        with stack.entering(included, item.place):
            yield from _expanded(included, folder, stack)


def _scan(path: Path) -> Iterator[Keyword | _Passage]:
    """The keyword lines of one file, and the passages between them."""
    line = 1
    for block in read_blocks(path):
        position = 0
        matches = _KEYWORD_LINE.finditer(block) if "*" in block else ()
        for match in matches:
            yield _Passage(path, line, block[position : match.start()])
            line += block.count("\n", position, match.start())
            text, position, line_count = match[1], match.end(), 1
            while text.rstrip().endswith(",") and (more := _CONTINUATION.match(block, position)):
                text, position, line_count = text + more[0].rstrip(), more.end(), line_count + 1
            keyword = parse_keyword(text, path, line)
            keyword.line_count = line_count
            yield keyword
            line += line_count
        yield _Passage(path, line, block[position:])
        line += block.count("\n", position)


def parse_keyword(text: str, path: Path, line: int) -> Keyword:
    """A keyword line, without its star."""
    name, _, rest = text.partition(",")
    parameters = {}
    for item in _ITEM.findall(rest):
        key, _, value = item.partition("=")
        if key.strip():
            parameters[_without_blanks(key).upper()] = _unquoted(value)
    return Keyword(_without_blanks(name).upper(), parameters, path, line, spelling=name.strip().upper())


def _unquoted(value: str) -> str:
    """Blanks count only between quotes."""
    if '"' in value:
        return value.strip().strip('"')
    return _without_blanks(value)


def _without_blanks(text: str) -> str:
    return "".join(text.split())
