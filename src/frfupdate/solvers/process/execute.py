"""Runs a solver under a time limit.

Only the operating system can keep track of a process whose parent has ended, and act once we are killed.
So each system's own means holds the solver's processes together: see `posix` and `windows`.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    from frfupdate.solvers.process.windows import started
else:
    from frfupdate.solvers.process.posix import started

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_WAIT_SECONDS = 0.5  # at a time, since Ctrl-C does not interrupt a wait on Windows


def execute(
    arguments: Sequence[str],
    folder: Path,
    log: IO[bytes],
    timeout: float,
    threads: int = 1,
    lock: IO[bytes] | None = None,
) -> int | None:
    """Run a program, and return its exit status, or None if the time ran out.

    `lock` stays held until the last process has gone.
    """
    environment = dict(os.environ, PWD=str(folder.absolute()))
    environment |= dict.fromkeys(_THREAD_VARIABLES, str(threads))
    streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": subprocess.STDOUT}
    with started(arguments, folder, environment, streams, lock) as solver:
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                return solver.wait(min(left, _WAIT_SECONDS))
    return None
