"""The `frfupdate` command, as a user starts it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FRFUPDATE = [sys.executable, "-m", "frfupdate"]
# On Windows, SIGTERM kills a process outright.
ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL] if os.name == "posix" else [signal.SIGTERM]


needs_posix = pytest.mark.skipif(os.name != "posix", reason="it uses sh, signals, links or resource limits")
needs_windows = pytest.mark.skipif(os.name != "nt", reason="it tests Windows; see .ci/windows")


def skip_if_runs_are_few():
    if os.environ.get("FRFUPDATE_TEST_RUNS") == "few":
        pytest.skip("it starts the workflow, which takes a minute under Wine (FRFUPDATE_TEST_RUNS=few)")


def frfupdate(*arguments, status=0, always=False, **options):
    if arguments[0] in ("run", "check", "suggest", "reproduce") and not always:
        skip_if_runs_are_few()
    done = subprocess.run([*FRFUPDATE, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def contents(out):
    """The bytes of every result."""
    files = (path for path in out.rglob("*") if path.is_file())
    return {
        str(p.relative_to(out)): p.read_bytes() for p in files if not {".snakemake", "logs"} & set(p.parts)
    }


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
