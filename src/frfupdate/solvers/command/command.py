"""A user's templates and command, as requests for runs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from frfupdate.core.files import file_hash
from frfupdate.solvers.cache import CACHE_VERSION, any_work_folder, written_files
from frfupdate.solvers.command.templates import numeral, render
from frfupdate.solvers.dependencies import Dependency, find_dependencies
from frfupdate.solvers.programs import is_program, plain_name
from frfupdate.solvers.request import Request, key_of


@dataclass(frozen=True, eq=False)
class Command:
    """A solver's inputs and argument list, which can be run at any values of the parameters."""

    templates: Mapping[str, Path]  # by their names in a run's folder
    files: Mapping[str, Path]
    arguments: tuple[str, ...]
    programs: tuple[str, ...]  # hashes of the programs that the arguments name by their full path
    outputs: tuple[str, ...]  # the files that a run must leave
    timeout: float  # seconds
    # The hash of each included file when the study began, by its name.
    includes: Mapping[str, str | None] = field(default_factory=dict)
    fixed: Mapping[str, float] = field(default_factory=dict)  # for the placeholders that no run moves

    def request(self, values: Mapping[str, float], dependencies: Sequence[Dependency] = ()) -> Request:
        """The run at these values."""
        values = {name: float(numeral(value)) for name, value in values.items()}
        every = {**self.fixed, **values}
        contents = {name: render(text, every) for name, text in self._texts.items()}
        arguments = tuple(render(argument.encode(), every).decode() for argument in self.arguments)
        rendered = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        return Request(
            key=key_of(CACHE_VERSION, rendered, self._hashes, arguments, self.programs),
            portable_key=self._portable_key,
            arguments=arguments,
            outputs=self.outputs,
            timeout=self.timeout,
            contents=contents,
            copies={name: (str(path.absolute()), self._hashes[name]) for name, path in self.files.items()},
            executable=tuple(
                name for name, path in {**self.files, **self.templates}.items() if is_program(path)
            ),
            dependencies=tuple(dependencies),
            includes=dict(self.includes),
            values=values,
        )

    def dependencies(self, cache: Path) -> list[Dependency]:
        """The programs and files outside a run's folder that the inputs name."""
        return find_dependencies({**self.files, **self.templates}, self.arguments, any_work_folder(cache))

    def included_paths(self, cache: Path) -> list[Path]:
        """The files outside a run's folder that the inputs include."""
        includes = (each for each in self.dependencies(cache) if each.kind == "include")
        return list(filter(None, (each.locate(any_work_folder(cache)) for each in includes)))

    def surroundings(self, cache: Path) -> dict[Dependency, str | None]:
        """The present hash of each dependency, but for the files that the solver is known to write."""
        written = written_files(cache)
        work = any_work_folder(cache)
        return {each: each.digest(work) for each in self.dependencies(cache) if each not in written}

    @cached_property
    def _portable_key(self) -> str:
        templates = {name: hashlib.sha256(text).hexdigest() for name, text in self._texts.items()}
        program, *others = self.arguments
        return key_of(CACHE_VERSION, templates, dict(self.fixed), self._hashes, plain_name(program), others)

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.templates.items()}

    @cached_property
    def _hashes(self) -> dict[str, str]:
        return {name: file_hash(path) for name, path in self.files.items()}
