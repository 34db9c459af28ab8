"""On Windows, a solver runs in a job object, whose processes the system ends when we end, however we end."""

import ctypes
import errno
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import wintypes
from pathlib import Path
from typing import IO, Any

import psutil

from frfupdate.core.shell import command_line
from frfupdate.errors import InputError
from frfupdate.solvers.programs import BATCH_SUFFIXES, find_executable

assert sys.platform == "win32"

_NEVER_TEXT = '%"\r\n'  # to cmd.exe, even between quotes
_ENDING_SECONDS = 10
_POLL_SECONDS = 0.01
# Of winnt.h and winbase.h.
_CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_BASIC_ACCOUNTING_INFORMATION = 1
_EXTENDED_LIMIT_INFORMATION = 9
_PROCESS_TERMINATE_AND_SET_QUOTA = 0x101

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_sizes", ctypes.c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total_processes", wintypes.DWORD),
        ("active_processes", wintypes.DWORD),
        ("terminated_processes", wintypes.DWORD),
    )


@contextmanager
def started(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    streams: Mapping[str, Any],
    lock: IO[bytes] | None,
) -> Iterator[subprocess.Popen[bytes]]:
    """The running solver. No other process need hold `lock`, since none of the job's outlives this one."""
    command = _command(arguments, folder)
    with _closing(_kernel.CreateJobObjectW(None, None)) as job:
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        size = ctypes.sizeof(limits)
        _check(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))
        # Suspended, so that it starts no process before it is in the job. In a group of its own, so that
        # Ctrl-C stops the study and does not pass as a failure of the solver.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        solver = subprocess.Popen(command, cwd=folder, env=environment, creationflags=flags, **streams)
        try:
            with _closing(
                _kernel.OpenProcess(_PROCESS_TERMINATE_AND_SET_QUOTA, False, solver.pid)
            ) as process:
                _check(_kernel.AssignProcessToJobObject(job, process))
            psutil.Process(solver.pid).resume()
            yield solver
        finally:
            solver.kill()  # in case it never came into the job
            _end_job(job)
            solver.wait()


def _command(arguments: Sequence[str], folder: Path) -> str | list[str]:
    """Windows itself would look only for an .exe file, and pass a batch file's arguments on unquoted."""
    program = find_executable(arguments[0], folder)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    if program.suffix.lower() not in BATCH_SUFFIXES:
        return [str(program.absolute()), *arguments[1:]]
    name = f".\\{program.relative_to(folder)}" if program.is_relative_to(folder) else str(program.absolute())
    for word in name, *arguments[1:]:
        if not set(word).isdisjoint(_NEVER_TEXT):
            raise InputError(
                f"model: {program.name} is a batch file, so the %, double quote or line break in {word!r} "
                "would not stay text; leave it out, or write that argument into the batch file"
            )
    shell = Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    # No start-up commands, no expansion of !NAME!, and only the outermost quotes are taken off.
    return f'{command_line(shell)} /d /v:off /s /c "{command_line(name, *arguments[1:])}"'


def _end_job(job: wintypes.HANDLE) -> None:
    """Wait for its processes to go, since a file that one of them has open cannot be deleted."""
    _check(_kernel.TerminateJobObject(job, 1))
    counts = _Accounting()
    query = (job, _BASIC_ACCOUNTING_INFORMATION, ctypes.byref(counts), ctypes.sizeof(counts), None)
    deadline = time.monotonic() + _ENDING_SECONDS
    while (
        _kernel.QueryInformationJobObject(*query) and counts.active_processes and time.monotonic() < deadline
    ):
        time.sleep(_POLL_SECONDS)


@contextmanager
def _closing(opened: int | None) -> Iterator[wintypes.HANDLE]:
    _check(opened)
    handle = wintypes.HANDLE(opened)
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _check(result: int | None) -> None:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
