"""The programs and files outside a run's folder that its result may depend on.

A solver cannot be asked what it reads, so they are found in the text of its inputs.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from frfupdate.core.files import file_hash
from frfupdate.errors import InputError
from frfupdate.formats.common.text import decode
from frfupdate.solvers.programs import BATCH_SUFFIXES, find_executable, has_folder, is_program

MOST_FILES = 10_000
SCRIPT_SUFFIXES = (".py", ".sh", ".m", ".jl", ".tcl", ".pl", ".r", ".ps1", *BATCH_SUFFIXES)

# Abaqus, CalculiX and Nastran decks, which may include further files.
_DECK_SUFFIXES = (".inp", ".inc", ".bdf", ".dat", ".nas", ".blk", ".fem")
_BLOCK_BYTES = 4 * 1024**2
_LONGEST_PATH = 4096
_NOT_ON_DISK = ("/proc/", "/sys/", "/dev/")
# Abaqus and CalculiX take INPUT= on several keywords. Nastran's quoted name may run over several lines.
_KEYWORD_INCLUDE = re.compile(r'^[ \t]*\*[^*\n][^\n]*?\bINPUT *= *("[^"\n]+"|[^,\n]+)', re.I | re.M)
_NASTRAN_INCLUDE = re.compile(r"""^[ \t]*INCLUDE[ \t]*('[^']{1,4096}'|"[^"]{1,4096}"|\S+)""", re.I | re.M)
_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'""")
_WORD = re.compile(r"""[^\s"'`,;=<>|&(){}\[\]]+""")
# How a path starts that leads out of a run's folder: /, ~/, ../ or a drive, with either kind of slash.
_OUTSIDE = re.compile(r"(~|\.\.|[A-Za-z]:)?[/\\]")
_SHELL_COMMENT = re.compile(r"(?:^|\s)#(?!!).*", re.M)

_ScriptKind = Literal["shell", "other"]


class Dependency(NamedTuple):
    """A program or a file outside a run's folder.

    A `program` is looked up on the PATH. An `include` is certainly read; a `mention` may be written instead.
    """

    kind: Literal["program", "include", "mention"]
    name: str  # a file's is absolute, or relative to the run's working folder

    def locate(self, work: Path) -> Path | None:
        """The file that the name stands for now."""
        if self.kind == "program":
            return find_executable(self.name, work)
        path = _normalized(work, self.name)
        # Unlike Path.is_file, this is false for a text that is too long to be a path.
        return path if os.path.isfile(path) else None  # noqa: PTH113

    def is_executable(self, work: Path) -> bool:
        """Whether it is a program, and not data."""
        path = self.locate(work)
        return self.kind != "include" and path is not None and is_program(path)

    def digest(self, work: Path) -> str | None:
        """The hash of that file. None if there is none that can be read."""
        path = self.locate(work)
        return file_hash(path) if path and os.access(path, os.R_OK) else None


def find_dependencies(inputs: Mapping[str, Path], arguments: Sequence[str], work: Path) -> list[Dependency]:
    """The dependencies that the arguments and the inputs name, and that those files name in turn.

    `inputs` holds each input's source, by its name in the working folder `work`.
    """
    work = work.resolve()
    found: set[Dependency] = set()
    unread = [_Source(source, Path(name).parent, _script_kind(source)) for name, source in inputs.items()]

    def add(dependency: Dependency) -> None:
        path = None if dependency in found else dependency.locate(work)
        if path is None or path.is_relative_to(work) or str(path).startswith(_NOT_ON_DISK):
            return
        found.add(dependency)
        if len(found) > MOST_FILES:
            raise InputError(f"model: its inputs name more than the limit of {MOST_FILES:,} other files")
        if source := _as_source(dependency, path):
            unread.append(source)

    for argument in arguments:
        add(Dependency("mention" if has_folder(argument) else "program", argument))
        for dependency in _named_in(argument, Path(), "shell"):
            add(dependency)
    while unread:
        source = unread.pop()
        for text in _text_blocks(source.path):
            for dependency in _named_in(text, source.folder, source.script):
                add(dependency)
    mentioned_includes = {Dependency("mention", each.name) for each in found if each.kind == "include"}
    return sorted(found - mentioned_includes)


class _Source(NamedTuple):
    """A file whose text is searched for dependencies."""

    path: Path
    folder: Path  # where the solver sees it: absolute, or relative to the working folder
    script: _ScriptKind | None


def _as_source(dependency: Dependency, path: Path) -> _Source | None:
    """None for a file that names nothing that the solver reads, such as a log."""
    if dependency.kind == "program":
        # A solver's launcher names the real program by its path, among many tools of the system.
        return _Source(path, path.parent, None)
    folder = Path(dependency.name).parent
    if dependency.kind == "include":
        return _Source(path, folder, None)
    script = _script_kind(path)
    if script or path.suffix.lower() in _DECK_SUFFIXES:
        return _Source(path, folder, script)
    return None


def _named_in(text: str, folder: Path, script: _ScriptKind | None) -> Iterator[Dependency]:
    """Everything in a text that could name a file or a program. `folder` is that of the text's own file."""
    yield from _includes(text, folder)
    yield from _mentions(text)
    if script:
        yield from _programs(text, script)


def _includes(text: str, folder: Path) -> Iterator[Dependency]:
    for written in _KEYWORD_INCLUDE.findall(text) + _NASTRAN_INCLUDE.findall(text):
        unquoted = written.strip().strip("'\"")
        name = "".join(line.strip() for line in unquoted.splitlines())
        # CalculiX starts from the working folder, and Nastran may start from the including file's.
        for candidate in name, name.replace(" ", ""), (folder / name).as_posix():
            yield Dependency("include", candidate)


def _mentions(text: str) -> Iterator[Dependency]:
    lines_with_paths = "\n".join(line for line in text.splitlines() if has_folder(line))
    for name in _WORD.findall(lines_with_paths) + _quoted_texts(lines_with_paths):
        if _OUTSIDE.match(name) and len(name) < _LONGEST_PATH:
            yield Dependency("mention", name)


def _programs(text: str, script: _ScriptKind) -> Iterator[Dependency]:
    if script == "shell":
        commands = _WORD.findall(_SHELL_COMMENT.sub("", text))
    else:
        commands = [quoted.split()[0] for quoted in _quoted_texts(text) if quoted.strip()]
    for command in dict.fromkeys(commands):
        if not has_folder(command):
            yield Dependency("program", command)


def _quoted_texts(text: str) -> list[str]:
    return [double or single for double, single in _QUOTED.findall(text)]


def _script_kind(path: Path) -> _ScriptKind | None:
    """`shell`, in which any word may start a program; `other`, in which a quoted one may; or None."""
    first_line = next(_text_blocks(path), "").partition("\n")[0]
    if path.suffix.lower() in (".sh", *BATCH_SUFFIXES) or re.match(r"#!.*sh\b", first_line):
        return "shell"
    return "other" if path.suffix.lower() in SCRIPT_SUFFIXES or first_line.startswith("#!") else None


def _text_blocks(path: Path) -> Iterator[str]:
    """Whole lines at a time, since a mesh can be large. A binary file gives nothing."""
    if not os.access(path, os.R_OK):
        return
    with path.open("rb") as stream:
        while (block := stream.read(_BLOCK_BYTES)) and b"\0" not in block:
            yield decode(block + stream.readline(_BLOCK_BYTES))


def _normalized(work: Path, name: str) -> Path:
    """Without its `..` parts, which the system cannot follow before the working folder exists."""
    path = work.resolve() / os.path.expanduser(name)  # noqa: PTH111
    if ".." in path.parts and "\0" not in name:
        # After a link to a folder, `..` leads to the parent of the link's target.
        return Path(os.path.realpath(path.parent), path.name)
    return path
