"""On Linux, a solver runs in a process group, whose leader ends it when we end, however we end."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

_GRACE_SECONDS = 2  # for a launcher such as mpirun to pass the signal on, and a licence to be returned
# The leader of the solver's process group. Its input closes when we end, however we end: even by SIGKILL.
_GUARD = f"trap '' TERM HUP INT; read _; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0"


@contextmanager
def started(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    streams: Mapping[str, Any],
    lock: IO[bytes] | None,
) -> Iterator[subprocess.Popen[bytes]]:
    """The running solver. The group's leader holds `lock` too, since the solver has some time to end."""
    quiet = subprocess.DEVNULL
    kept = [lock.fileno()] if lock else []
    guard = subprocess.Popen(
        ["/bin/sh", "-c", _GUARD],
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        process_group=0,
        pass_fds=kept,
    )
    solver = None
    try:
        solver = subprocess.Popen(arguments, cwd=folder, env=environment, process_group=guard.pid, **streams)
        yield solver
    finally:
        _end_group(guard, solver)


def _end_group(guard: subprocess.Popen[bytes], solver: subprocess.Popen[bytes] | None) -> None:
    """End the solver if it still runs, and whatever it has left behind."""
    if solver is not None and solver.poll() is None:
        os.killpg(guard.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            solver.wait(_GRACE_SECONDS)
        solver.kill()  # in case it has left the group
    os.killpg(guard.pid, signal.SIGKILL)
    guard.communicate()
    if solver is not None:
        solver.wait()
