"""A deck's files line by line, so that they can be written again with only some lines changed."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from frfupdate.core.input_files import relative_name
from frfupdate.errors import InputError
from frfupdate.formats.common.includes import Include
from frfupdate.formats.common.text import read_bytes

# Where included files go that lie outside the main file's folder.
_OUTSIDE_FOLDER = "included"
_ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

Place = tuple[Path, int]  # a file, and a line's number
# What stands in place of a line: none, one or several lines, without their ends.
Edits = dict[Place, list[str]]


def encoded(text: str) -> bytes:
    """Text from the sources as bytes again. What was not UTF-8 comes back as it was."""
    return text.encode("utf-8", "surrogateescape")


class _File(NamedTuple):
    mark: bytes  # of the byte order
    lines: list[bytes]  # with their ends; UTF-16 is held as UTF-8

    @classmethod
    def read(cls, path: Path) -> "_File":
        data = read_bytes(path)
        mark = next((mark for mark in _ENCODINGS if data.startswith(mark)), b"")
        data = data.removeprefix(mark)
        if _ENCODINGS.get(mark, "utf-8") != "utf-8":
            data = data.decode(_ENCODINGS[mark], "replace").encode()
        return cls(mark, data.splitlines(keepends=True))

    def edited(self, edits: Mapping[int, list[str]]) -> list[bytes]:
        """What stands in place of each line."""
        lines = list(self.lines)
        usual_end = (_line_end(lines[0]) if lines else b"") or b"\n"
        for number, texts in edits.items():
            end = _line_end(lines[number - 1])
            lines[number - 1] = (end or usual_end).join(map(encoded, texts)) + end if texts else b""
        return lines

    def written(self, edits: Mapping[int, list[str]]) -> bytes:
        data = b"".join(self.edited(edits))
        if _ENCODINGS.get(self.mark, "utf-8") != "utf-8":
            data = data.decode().encode(_ENCODINGS[self.mark])
        return self.mark + data


def _line_end(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]


def _ended(text: bytes) -> bytes:
    return text if not text or _line_end(text[-2:]) else text + b"\n"


class Sources:
    """The files of a deck as they were read.

    `statement` rewrites a line that includes a file, for another name of it. Given none, it leaves what must
    stay when the file's content follows directly.
    """

    def __init__(
        self, files: Sequence[Path], includes: Sequence[Include], statement: Callable[[str, str], list[str]]
    ) -> None:
        self._main = files[0]
        self._statement = statement
        # A file that is included under two spellings of its path is still one file.
        first_spelling = {path.resolve(): path for path in files}
        targets = [include.target for include in includes]
        self._same = {path: first_spelling.get(path.resolve(), path) for path in [*files, *targets]}
        self._files = {path: _File.read(path) for path in files}
        # A statement whose file is on the solver's machine alone stays as it is.
        self._includes = [each for each in includes if self._same[each.target] in self._files]

    def line(self, path: Path, number: int) -> str:
        """A line as it is written, without its end."""
        line = self._files[self._same[path]].lines[number - 1]
        return line.rstrip(b"\r\n").decode("utf-8", "surrogateescape")

    def check_included_once(self, edits: Edits) -> None:
        """A change in a file that is included twice would reach elements that it is not meant for."""
        edited = {self._same[path] for path, _ in edits}
        seen = set()
        for include in self._includes:
            target = self._same[include.target]
            if target in seen and target in edited:
                raise InputError(
                    f"{include.path}, line {include.lines[0]}: includes {target.name} a second time, so its "
                    "values cannot be changed for one use alone; include a copy of it here"
                )
            seen.add(target)

    def written(self, edits: Edits) -> dict[str, bytes]:
        """Every file with those edits, by a name from which the main file's folder finds it."""
        names = self._names()
        by_file = self._by_file(edits)
        for include in self._includes:
            target = self._same[include.target]
            stays = all(names[path] == self._name_inside(path) for path in (include.path, target))
            is_plain = not Path(include.name).is_absolute() and ".." not in include.name
            if include.name != names[target] and not (stays and is_plain):
                by_file[include.path].update(self._restated(include, names[target]))
        return {names[path]: file.written(by_file[path]) for path, file in self._files.items()}

    def joined(self, edits: Edits) -> bytes:
        """One file with those edits, in which each included file stands in place of its statement."""
        by_file = self._by_file(edits)

        def content(path: Path) -> bytes:
            own = [each for each in self._includes if each.path == path]
            # A statement that an edit has removed, such as one in a later step, brings nothing.
            own = [each for each in own if by_file[path].get(each.lines[0]) != []]
            restated = {number: texts for each in own for number, texts in self._restated(each, "").items()}
            lines = self._files[path].edited(by_file[path] | restated)
            for include in own:
                last = include.lines[-1] - 1
                lines[last] = _ended(lines[last]) + content(self._same[include.target])
            return _ended(b"".join(lines))

        return content(self._main)

    def _by_file(self, edits: Edits) -> dict[Path, dict[int, list[str]]]:
        by_file: dict[Path, dict[int, list[str]]] = {path: {} for path in self._files}
        for (path, number), texts in edits.items():
            by_file[self._same[path]][number] = texts
        return by_file

    def _restated(self, include: Include, name: str) -> dict[int, list[str]]:
        first = include.lines[0]
        return {number: [] for number in include.lines} | {
            first: self._statement(self.line(include.path, first), name)
        }

    def _name_inside(self, path: Path) -> str | None:
        name = Path(relative_name(path, self._main.parent))
        # Through a link, `folder/..` may lead elsewhere.
        is_same = (self._main.parent / name).resolve() == path.resolve()
        return name.as_posix() if is_same and name.parts[0] != ".." and not name.anchor else None

    def _names(self) -> dict[Path, str]:
        inside = {path: self._name_inside(path) for path in self._files}
        names = {path: name for path, name in inside.items() if name}
        for path in self._files:
            name = f"{_OUTSIDE_FOLDER}/{path.name}"
            copy = 1
            while name.lower() in map(str.lower, names.values()):
                copy += 1
                name = f"{_OUTSIDE_FOLDER}/{path.stem}_{copy}{path.suffix}"
            names.setdefault(path, name)
        return names
