"""`solver: manual`: decks go to the folder to_solve, and the user brings their results back to it."""

import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from frfupdate.core.files import lock, written_together
from frfupdate.errors import InputError, WaitingForSolver
from frfupdate.formats.abaqus.deck import ABAQUS_OPTIONS
from frfupdate.formats.common.deck import JOB, Deck
from frfupdate.formats.common.text import read_bytes
from frfupdate.formats.nastran.deck.deck import NASTRAN_OPTIONS
from frfupdate.solvers.cache import CACHE_VERSION, RunFolder, run_folder
from frfupdate.solvers.deck.outputs import result_files, solver_error
from frfupdate.solvers.request import Request
from frfupdate.solvers.workspace import Workspace

FOLDER = "to_solve"
_DONE = "done"  # within it, for the results that have been read
_OUR_DECK = re.compile(r"run_[0-9a-f]{12}\.(inp|bdf)")
_STAMP = re.compile(rb"FRFUPDATE_[0-9A-F]{12}")
_PRINTED = ".out"  # what the solver printed, as the scripts save it
_MESSAGES = (".f06", ".err", ".msg", ".log")  # may hold its errors

# Each takes the program as its first argument. The free solvers are called in their own ways.
_SHELL_SCRIPT = """#!/bin/sh
# Solves each deck in this folder: sh solve.sh [PROGRAM]
name=${{1:-{program}}}
program=$(command -v "$name") || {{ echo "There is no $name; name the program after solve.sh"; exit 1; }}
case $program in /*) ;; *) program=$PWD/$program ;; esac
cd "$(dirname "$0")" || exit 1
for deck in run_*{suffix}; do
    job=${{deck%{suffix}}}
    echo "Solving $deck"
    case $(basename "$program") in
        *{free}*) "$program" {free_arguments} ;;
        *) "$program" {arguments} ;;
    esac >"$job{printed}" 2>&1 </dev/null
done
"""
_BATCH_SCRIPT = """@echo off
rem Solves each deck in this folder: solve.bat [PROGRAM]
setlocal
set "program=%~1"
set "name=%~n1"
if not "%~1"=="%~nx1" set "program=%~f1"
if not "%~x1"=="" if exist "%~1" set "program=%~f1"
if "%~1"=="" set "program={program}"
if "%~1"=="" set "name={program}"
pushd "%~dp0"
for %%d in (run_*{suffix}) do (
    echo Solving %%d
    if "%name:{free}=%"=="%name%" (
        call "%program%" {arguments} >"%%~nd{printed}" 2>&1 <nul
    ) else (
        call "%program%" {free_arguments} >"%%~nd{printed}" 2>&1 <nul
    )
)
popd
"""


def name_of(request: Request) -> str:
    """Of its deck and its results. Some solvers put a name in lower case."""
    return "run_" + request.key.removeprefix("deck-")[:12]


def collect(
    deck: Deck,
    needed: Sequence[Request],
    likely: Callable[[], Sequence[Request]],
    read: Callable[[RunFolder], object],
    where: Workspace,
) -> None:
    """Bring the results of the `needed` runs into the cache, once `read` accepts them.

    If any are lacking, write their decks and raise `WaitingForSolver`. The decks of the runs that are
    `likely` to be needed next go with them, which saves the user a round trip.
    """
    folder = where.cache.parent / FOLDER
    problems = {}
    for request in needed:
        if (
            not _is_finished(request, where)
            and (problem := _take(deck, request, folder, read, where)) is not None
        ):
            problems[request.key] = problem
    if not problems:
        return
    batch = {request.key: request for request in needed if request.key in problems}
    for request in likely():
        if (
            not _is_finished(request, where)
            and (problem := _take(deck, request, folder, read, where)) is not None
        ):
            batch[request.key], problems[request.key] = request, problem
    _write_batch(deck, list(batch.values()), folder, where)
    raise WaitingForSolver(_instructions(deck, folder, list(filter(None, problems.values()))))


def _is_finished(request: Request, where: Workspace) -> bool:
    return run_folder(where.cache, request).marker.exists()


def _take(
    deck: Deck, request: Request, folder: Path, read: Callable[[RunFolder], object], where: Workspace
) -> str | None:
    """What is wrong with a run's results, or None if they are now in the cache.

    Empty if it was never asked for.
    """
    name = name_of(request)
    paths = [*folder.glob(f"{_DONE}/*"), *folder.glob("*")]
    brought = {path.suffix.lower(): path for path in paths if path.stem.lower() == name}
    if not brought.keys() - {deck.suffix}:
        return f"{name}{' or '.join(deck.result_suffixes)} is missing" if brought else ""
    run = run_folder(where.cache, request)
    request.write_inputs(run.work)
    run.log.write_bytes(read_bytes(brought[_PRINTED]) if _PRINTED in brought else b"")
    for suffix in brought.keys() & {*deck.result_suffixes, *_MESSAGES}:
        shutil.copyfile(brought[suffix], run.work / (JOB + suffix))
    try:
        problem = _fault(deck, request, run, read)
    except InputError as error:
        raise type(error)(f"{folder / (name + deck.suffix)}: {error}") from None
    finally:
        if not any(run.path.glob("*.npz")):
            shutil.rmtree(run.path)
    if problem is None:
        run.mark_finished({"version": CACHE_VERSION, **request.record}, {})
        (folder / _DONE).mkdir(exist_ok=True)
        for suffix, path in brought.items():
            if suffix == deck.suffix:
                path.unlink()
            else:
                path.replace(folder / _DONE / path.name)
    return problem and problem.replace(str(run.work / JOB), name)


def _fault(deck: Deck, request: Request, run: RunFolder, read: Callable[[RunFolder], object]) -> str | None:
    """An error that the solver itself reports is raised, since solving the same deck again would not help."""
    own = set(_STAMP.findall(request.contents[JOB + deck.suffix]))
    files = result_files(deck, run.work)
    stamps = {path: set(_STAMP.findall(read_bytes(path))) for path in files}
    other = next((path for path in files if stamps[path] - own), None)
    if other is None and (complaint := deck.complaint(run.work, run.log.read_text(errors="replace"))):
        raise solver_error(deck, complaint, f"the solver cannot solve it: {complaint}")
    if not files:
        return f"{run.work / JOB}{' or '.join(deck.result_suffixes)} is missing"
    if other or not stamps[files[0]]:
        return f"{other or files[0]} is the result of another deck" + ("" if other else ", or is cut short")
    try:
        read(run)
    except InputError as error:
        return str(error)
    return None


def _write_batch(deck: Deck, batch: Sequence[Request], folder: Path, where: Workspace) -> None:
    """The first batch of a run takes the place of all earlier decks. Each configuration then adds its own."""
    folder.mkdir(parents=True, exist_ok=True)
    where.cache.mkdir(exist_ok=True)
    with (where.cache / "manual.lock").open("ab") as held:
        lock(held, wait=True)
        begun = where.scratch and where.scratch / FOLDER
        if not (begun and begun.exists()):
            for path in filter(lambda path: _OUR_DECK.fullmatch(path.name), folder.iterdir()):
                path.unlink()
        if begun:
            begun.touch()
        files = {folder / (name_of(each) + deck.suffix): each.contents[JOB + deck.suffix] for each in batch}
        files |= {folder / name: text.encode() for name, text in _scripts(deck).items()}
        with written_together(files) as drafts:
            for path, content in files.items():
                drafts[path].write_bytes(content)
        (folder / "solve.sh").chmod(0o755)


def _scripts(deck: Deck) -> dict[str, str]:
    same = {"program": deck.owner.lower(), "suffix": deck.suffix, "printed": _PRINTED}
    if deck.owner == "Nastran":
        options = " ".join(NASTRAN_OPTIONS)
        shell = {"free": "mystran", "free_arguments": '"$deck"', "arguments": f'"$deck" {options}'}
        batch = {"free": "mystran", "free_arguments": "%%d", "arguments": f"%%d {options}"}
    else:
        options = " ".join(ABAQUS_OPTIONS)
        shell = {"free": "ccx", "free_arguments": '-i "$job"', "arguments": f'job="$job" {options}'}
        batch = {"free": "ccx", "free_arguments": "-i %%~nd", "arguments": f"job=%%~nd {options}"}
    return {
        "solve.sh": _SHELL_SCRIPT.format(**same, **shell),
        "solve.bat": _BATCH_SCRIPT.format(**same, **batch).replace("\n", "\r\n"),
    }


def _instructions(deck: Deck, folder: Path, problems: Sequence[str]) -> str:
    results = " or ".join(deck.result_suffixes)
    lines = [f"waiting for your solver. The decks to solve are in {folder.absolute()}."]
    lines += [f"  - {problem}" for problem in problems]
    lines += [
        f"Copy that folder to a machine with {deck.owner}, and solve them all there with",
        f"  sh {FOLDER}/solve.sh [PROGRAM]     or, on Windows,     {FOLDER}\\solve.bat [PROGRAM]",
        f"Put each {results} file beside its deck here, and give the same command again.",
    ]
    return "\n".join(lines)
