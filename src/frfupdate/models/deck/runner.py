"""Runs a deck's jobs, each once: a finished run is kept under the hash of all that went into it."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from frfupdate.errors import InputError, StudyError
from frfupdate.files import lock, write_text_whole
from frfupdate.formats.decks.deck import Deck, SolverJob
from frfupdate.models.external.process import execute
from frfupdate.workplace import Workplace

_KEY_LENGTH = 20  # hexadecimal digits
_LOG = "solver.log"
_FINISHED = "finished.json"


class TooManyModesError(InputError):
    """The mesh is too small for the solver to find so many modes."""


@dataclass(frozen=True, eq=False)
class Runner:
    """Each run has one thread, since more would change the last digits."""

    deck: Deck
    program: tuple[str, ...]
    program_hashes: tuple[str, ...]
    timeout: float
    where: Workplace
    used: set[str] = field(default_factory=set)  # the keys of the runs so far, cached ones included

    def run(self, jobs: Iterable[SolverJob]) -> Iterator[Path]:
        """The folder of each job's results, as soon as it and those before it have finished."""
        if self.where.parallel == 1:
            yield from map(self._finished, jobs)
            return
        pool = ThreadPoolExecutor(self.where.parallel)
        try:
            yield from pool.map(self._finished, jobs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _finished(self, job: SolverJob) -> Path:
        key = self._key(job)
        self.used.add(key)
        folder = self.where.cache / f"deck-{key}"
        work = folder / "work"
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("wb") as held:
            lock(held, wait=True)
            if not ((folder / _FINISHED).is_file() and all((work / name).is_file() for name in job.outputs)):
                self.where.progress(f"solver run {len(self.used)}")
                (folder / _FINISHED).unlink(missing_ok=True)
                _prepare(work, job)
                self._solve(job, work, folder / _LOG, held)
                write_text_whole(folder / _FINISHED, json.dumps({"command": [*self.program, *job.arguments]}))
        return work

    def _key(self, job: SolverJob) -> str:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in job.files.items()}
        content = json.dumps([files, self.program, self.program_hashes, job.arguments], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:_KEY_LENGTH]

    def _solve(self, job: SolverJob, work: Path, log: Path, held: IO[bytes]) -> None:
        with log.open("wb") as stream:
            try:
                status = execute([*self.program, *job.arguments], work, stream, self.timeout, lock=held)
            except OSError as error:
                raise InputError(
                    f"model.solver: cannot start {self.program[0]!r} ({error.strerror})"
                ) from None
        name = Path(self.program[0]).name
        if status is None:
            raise StudyError(
                f"{name} was stopped at the time limit of {self.timeout:g} s; raise model.timeout"
            )
        # Both solvers can end with a status of 0 after an error.
        if complaint := self.deck.complaint(work, log.read_text(errors="replace")):
            kind = TooManyModesError if self.deck.too_many_modes in complaint else InputError
            raise kind(f"{self.deck.files[0]}: {name} cannot solve it: {complaint} (see {log.absolute()})")
        missing = [output for output in job.outputs if not (work / output).is_file()]
        if status or missing:
            fault = f"ended with status {status}" if status else f"wrote no {missing[0]}"
            raise StudyError(f"{self.deck.files[0]}: {name} {fault}; see {log.absolute()}")


def _prepare(work: Path, job: SolverJob) -> None:
    """Leave the folder with the inputs alone, so that no earlier output can pass as new."""
    if work.exists():
        shutil.rmtree(work)
    for name, content in job.files.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_bytes(content)
