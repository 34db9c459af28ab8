"""Ends a run's jobs with the run. Snakemake waits for them after a signal, and orphans them if killed.

There are two guards. Each job watches its run, and exits when that has ended. A job that is too slow
to notice still cannot spoil the next run: it writes into its own run's scratch folder, which the next
run removes first.
"""

import json
import os
import shutil
import signal
import socket
import tempfile
import threading
import time
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import psutil

from frfupdate.core.files import rename
from frfupdate.jobs.state import STATE

_VARIABLE = "FRFUPDATE_RUN"
_SCRATCH_PREFIX = ".running-"
_POLL_SECONDS = 0.2
_interrupted = threading.Event()


class LiveRun(NamedTuple):
    """What a job knows of the run that started it."""

    host: str
    pid: int
    scratch: str
    ended: str  # a file that exists once the run has been told to stop


def remove_scratch(results: Path) -> None:
    """Remove the scratch folders of all runs. Call it only while holding the folder's lock."""
    for folder in sorted(results.glob(f"{_SCRATCH_PREFIX}*")):
        # Renaming cuts an old job off at once, even if it is still adding files.
        cut_off = folder.with_name(f"{folder.name}-ended")
        rename(folder, cut_off)
        shutil.rmtree(cut_off, ignore_errors=True)


def begin(results: Path) -> Path:
    """Make the run's scratch folder and catch signals, in Snakemake's process before any job starts."""
    for marker in STATE.glob("ended-*"):
        marker.unlink()
    ended = (STATE / f"ended-{os.getpid()}").absolute()
    results.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=results, prefix=_SCRATCH_PREFIX)).absolute()
    os.environ[_VARIABLE] = json.dumps(LiveRun(socket.gethostname(), os.getpid(), str(scratch), str(ended)))

    def interrupt(number: int, frame: FrameType | None) -> None:
        _interrupted.set()
        ended.touch()
        raise KeyboardInterrupt

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, interrupt)
    return scratch


def was_interrupted() -> bool:
    """Whether the run in this process has been told to stop."""
    return _interrupted.is_set()


def follow() -> Path | None:
    """In a job: exit when the run ends. Returns the folder to write drafts in, if there is a run."""
    if _VARIABLE not in os.environ:
        return None
    run = LiveRun(*json.loads(os.environ[_VARIABLE]))
    threading.Thread(target=_exit_with, args=(run,), daemon=True).start()
    return Path(run.scratch)


def _exit_with(run: LiveRun) -> None:
    while not _has_ended(run):
        time.sleep(_POLL_SECONDS)
    os._exit(1)


def _has_ended(run: LiveRun) -> bool:
    if Path(run.ended).exists():
        return True
    if run.host != socket.gethostname():
        return False  # a death by SIGKILL shows only on the run's own machine
    try:
        return psutil.Process(run.pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
