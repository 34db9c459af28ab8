"""The cache of solver runs: one folder for each, named by a hash of its inputs.

A folder holds `work/`, where the solver ran, `solver.log`, and `finished.json` once its outputs were there.
That marker lists the outside programs and files of the run. If one has changed since, the same inputs run
again in KEY-2, KEY-3 and so on, so that no finished run is lost.

A program's build for Linux cannot be compared with that for Windows. So a run that was made on the other
system serves if it had the same inputs, but for the rounding of the parameters' values, and a program of the
same name. The marker then notes this system's programs, so that a later change to one of them is seen.
"""

import functools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from frfupdate.core.files import write_text_whole
from frfupdate.solvers.dependencies import Dependency
from frfupdate.solvers.request import Request

# Part of every key. Raise it when the same inputs would be written or laid out differently.
CACHE_VERSION = 1
_MARKER = "finished.json"
# The two systems' searches were seen to ask for values that differ by up to 2e-8. Solvers print 7 digits.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class RunFolder:
    """One run's place in the cache."""

    path: Path

    @property
    def work(self) -> Path:
        """The folder that the solver runs in."""
        return self.path / "work"

    @property
    def log(self) -> Path:
        """All that the solver printed."""
        return self.path / "solver.log"

    @property
    def marker(self) -> Path:
        """The record of the run, which exists only once it has finished."""
        return self.path / _MARKER

    def mark_finished(self, record: Mapping[str, Any], digests: Mapping[Dependency, str | None]) -> None:
        """Write the marker. `digests` has each dependency's hash, or None for a file that the run wrote."""
        self._write({"system": os.name, **record, "dependencies": self._listed(digests)})

    def is_current(self, request: Request) -> bool:
        """Whether this finished run's outside programs and files are still the same."""
        record = json.loads(self.marker.read_bytes())
        if "dependencies" not in record:
            return self._migrate(record, request.dependencies)
        recorded = {Dependency(each["kind"], each["name"]) for each in record["dependencies"]}
        if any(each.kind == "include" and each not in recorded for each in request.dependencies):
            return False
        return (
            self._unchanged(record["dependencies"])
            if _is_of_this_system(record)
            else self._adopt(record, request)
        )

    def _unchanged(self, listed: Sequence[Mapping[str, Any]]) -> bool:
        """Finished runs serve on a machine without the solver, too, but never without their data."""
        for each in listed:
            present = each["sha256"] and Dependency(each["kind"], each["name"]).digest(self.work)
            is_program = each["kind"] == "program" or each.get("executable")
            if present != each["sha256"] and not (present is None and is_program):
                return False
        return True

    def _adopt(self, record: Mapping[str, Any], request: Request) -> bool:
        """Whether a run of the other system serves here."""
        digests = {each: each.digest(self.work) for each in request.dependencies}
        # A file that an argument names by its full path has moved with the study.
        arguments = {digest for each, digest in digests.items() if each.name in request.arguments}
        files = [
            each
            for each in record["dependencies"]
            if each["kind"] != "program"
            and not (each["name"] in record["command"] and each["sha256"] in arguments)
        ]
        if not self._unchanged(files):
            return False
        if adopted := record.get("adopted"):
            return adopted["key"] == request.key and self._unchanged(adopted["programs"])
        programs = [each for each in self._listed(digests) if each["executable"]]
        self._write({**record, "adopted": {"key": request.key, "programs": programs}})
        return True

    def _listed(self, digests: Mapping[Dependency, str | None]) -> list[dict[str, Any]]:
        return [
            {**each._asdict(), "sha256": digest, "executable": each.is_executable(self.work)}
            for each, digest in digests.items()
        ]

    def _write(self, record: Mapping[str, Any]) -> None:
        write_text_whole(self.marker, json.dumps(record, indent=1))

    def _migrate(self, record: Mapping[str, Any], dependencies: Sequence[Dependency]) -> bool:
        """Version 0.1.0 listed no dependencies. Its run is current if none was touched after it."""
        certain = [dependency for dependency in dependencies if dependency.kind != "mention"]
        paths = filter(None, (dependency.locate(self.work) for dependency in certain))
        # Unlike the time of modification, that of the last change cannot be set back by an installer.
        finished = self.marker.stat().st_ctime_ns
        if any(path.stat().st_ctime_ns > finished for path in paths):
            return False
        self.mark_finished(record, {dependency: dependency.digest(self.work) for dependency in certain})
        return True


def run_folder(cache: Path, request: Request) -> RunFolder:
    """The newest finished run of that request which is still current, or else the folder for a new one."""
    for folder in chain(reversed(_finished_folders(cache, request.key)), _of_other_system(cache, request)):
        if folder.is_current(request):
            return folder
    folders = (_numbered_folder(cache, request.key, number) for number in count(1))
    return next(folder for folder in folders if not folder.marker.exists())


def any_work_folder(cache: Path) -> Path:
    """Every run's lies as deep in the cache, so a relative path means the same from each."""
    return RunFolder(cache / "any").work


def written_files(cache: Path) -> set[Dependency]:
    """The outside files that finished runs have changed themselves, such as a log."""
    written = set()
    for marker in cache.glob(f"*/{_MARKER}"):
        for each in json.loads(marker.read_bytes()).get("dependencies", []):
            if each["sha256"] is None and each["kind"] == "mention":
                written.add(Dependency(each["kind"], each["name"]))
    return written


def _finished_folders(cache: Path, key: str) -> list[RunFolder]:
    """In the order of their numbers, which have gaps where a user has deleted a run."""
    suffixes = (path.name.removeprefix(f"{key}-") for path in cache.glob(f"{key}-*"))
    numbers = sorted(int(suffix) for suffix in suffixes if suffix.isdecimal())
    folders = [_numbered_folder(cache, key, number) for number in (1, *numbers)]
    return [folder for folder in folders if folder.marker.exists()]


def _of_other_system(cache: Path, request: Request) -> Iterator[RunFolder]:
    """Its runs of the same inputs, the nearest values first.

    A command's parameter may span far less than its value, so there rounding is judged by that span too.
    """
    runs = {}
    for marker in sorted(cache.glob(f"*/{_MARKER}"), reverse=True):
        with suppress(FileNotFoundError):  # another job has just found that run's output unusable
            key, values = _portable(marker, marker.stat().st_mtime_ns)
            if key and key == request.portable_key and values.keys() == request.values.keys():
                runs[marker.parent] = [values[name] for name in request.values]
    if not runs:
        return
    wanted, theirs = np.array(list(request.values.values())), np.array(list(runs.values()))
    tolerance = _ROUNDING * np.minimum(
        np.abs(wanted), np.inf if request.proportional else np.ptp(theirs, axis=0)
    )
    differences = np.abs(theirs - wanted)
    distances = np.sum(differences / np.where(tolerance > 0, tolerance, 1), axis=1)
    for index in np.argsort(distances, kind="stable"):
        if np.all(differences[index] <= tolerance):
            yield RunFolder(list(runs)[index])


@functools.cache
def _portable(marker: Path, modified: int) -> tuple[str | None, dict[str, float]]:
    """The portable key and the values of a run of the other system. They are read anew once `modified`."""
    record = json.loads(marker.read_bytes())
    return (
        (None, {}) if _is_of_this_system(record) else (record.get("portable_key"), record.get("values", {}))
    )


def _is_of_this_system(record: Mapping[str, Any]) -> bool:
    return record.get("system", "posix") == os.name  # releases 0.1.0 and 0.2.0 recorded none


def _numbered_folder(cache: Path, key: str, number: int) -> RunFolder:
    return RunFolder(cache / (key if number == 1 else f"{key}-{number}"))
