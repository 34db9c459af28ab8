"""Carries out requests for solver runs, each once. A deck's runs and a command's both come here."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, TypeVar

from frfupdate.core.files import lock
from frfupdate.core.input_files import changed
from frfupdate.errors import InputError
from frfupdate.solvers.attempt import Attempt, Failure
from frfupdate.solvers.cache import CACHE_VERSION, RunFolder, run_folder
from frfupdate.solvers.dependencies import Dependency
from frfupdate.solvers.process.execute import execute
from frfupdate.solvers.request import Request
from frfupdate.solvers.workspace import Workspace

Output = TypeVar("Output")


class RunsNeeded(Exception):
    """The runs that a job leaves to other jobs. It is started again when they have been attempted."""

    resume: Any = None  # JSON that the job is then given, so that it need not start from the beginning

    def __init__(self, batch: Sequence[Request]) -> None:
        self.batch = list({request.key: request for request in batch}.values())


def run_batch(
    requests: Sequence[Request], read: Callable[[RunFolder], Output], where: Workspace, threads: int = 1
) -> Iterator[Output | Failure]:
    """What `read` makes of each run's folder, one at a time since outputs may be large.

    A cached run serves only if `read` raises no `InputError`; otherwise it is made again.
    """
    missing = [request for request in requests if _finished(request, where) is None]
    if missing and where.defers_runs:
        raise RunsNeeded(missing)
    attempts = _attempts(missing, where, threads)
    for request in requests:
        attempt = next(attempts) if request in missing else where.attempts.get(request.key)
        folder = RunFolder(where.cache / attempt.folder) if attempt else _finished(request, where)
        assert folder is not None
        outcome = attempt.failure if attempt and attempt.failure else _read(request, folder, read)
        if attempt is None and isinstance(outcome, Failure):
            folder.marker.unlink()
            if not request.arguments:
                raise outcome.error("earlier; give the same command again, for a new deck to solve")
            (outcome,) = run_batch([request], read, where, threads)
        yield outcome


def solve(request: Request, cache: Path, threads: int = 1) -> Attempt:
    """Run the solver here, unless the cache has that run. A failure is returned, not raised."""
    (cache / request.key).mkdir(parents=True, exist_ok=True)
    with (cache / request.key / "lock").open("ab") as held:
        lock(held, wait=True)
        folder = run_folder(cache, request)
        fault = None if folder.marker.exists() else _solve(request, folder, threads, held)
    return Attempt(folder.path.name, Failure.of(fault, folder.log) if fault else None)


def _finished(request: Request, where: Workspace) -> RunFolder | None:
    """The folder of a run that need not be started: it has finished, or an earlier job saw it fail."""
    if attempt := where.attempts.get(request.key):
        folder = RunFolder(where.cache / attempt.folder)
        return folder if attempt.failure or folder.marker.exists() else None
    folder = run_folder(where.cache, request)
    return folder if folder.marker.exists() else None


def _attempts(requests: Sequence[Request], where: Workspace, threads: int) -> Iterator[Attempt]:
    """The runs' endings in order, each as soon as it is known. They run side by side, if the cores allow."""

    def attempt(request: Request) -> Attempt:
        where.progress(f"solver run {request.key}")
        ended = solve(request, where.cache, threads)
        if ended.failure:
            where.progress(f"a run failed: {ended.failure.reason}")
        return ended

    parallel = min(where.cores // threads, len(requests))
    if parallel <= 1:
        yield from map(attempt, requests)
        return
    pool = ThreadPoolExecutor(parallel)
    try:
        yield from pool.map(attempt, requests)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _read(request: Request, folder: RunFolder, read: Callable[[RunFolder], Output]) -> Output | Failure:
    _check_includes(request, folder)
    try:
        for name in request.outputs:
            if not (folder.work / name).is_file():
                raise InputError(f"{folder.work / name} is gone")
        return read(folder)
    except InputError as error:
        return Failure.of(f"its output cannot be used: {error}", folder.log)._replace(bad_output=True)


def _solve(request: Request, folder: RunFolder, threads: int, held: IO[bytes]) -> str | None:
    """Returns what went wrong, if anything did."""
    _check_includes(request, folder)
    request.write_inputs(folder.work)
    digests = {each: each.digest(folder.work) for each in request.dependencies}
    began = time.monotonic()
    with folder.log.open("wb") as log:
        try:
            status = execute(request.arguments, folder.work, log, request.timeout, threads, held)
        except OSError as error:
            raise InputError(
                f"model: cannot start {request.arguments[0]!r} ({error.strerror}); give a program on the "
                "PATH or its full path. A command's own script is listed under `files` and run as ./NAME"
            ) from None
    if fault := _fault(request, status, folder.work):
        return fault
    record = {
        "version": CACHE_VERSION,
        **request.record,
        "seconds": round(time.monotonic() - began, 3),
    }
    _check_includes(request, folder)
    for each in request.dependencies:
        if each.kind == "mention" and each.digest(folder.work) != digests[each]:
            digests[each] = None  # the run wrote it, so it is no input
    folder.mark_finished(record, digests)
    return None


def _check_includes(request: Request, folder: RunFolder) -> None:
    """One study must not mix the runs of two models."""
    for name, digest in request.includes.items():
        if Dependency("include", name).digest(folder.work) != digest:
            raise changed(name)


def _fault(request: Request, status: int | None, work: Path) -> str | None:
    if status is None:
        return f"it was stopped at the time limit of {request.timeout:g} s (model.timeout)"
    if status > 0:
        return f"it exited with status {status}"
    if status < 0:
        return f"it was ended by signal {-status}"
    for name in request.outputs:
        if not (work / name).is_file():
            return f"it exited with status 0, but wrote no {name}"
    return None
