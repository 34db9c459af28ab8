"""A job that the server forks cannot be told from a new Python, and ends with its client and its run."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from commands import FRFUPDATE, wait_for
from frames import write_study

from frfupdate.jobs.fork_server import client

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")

RUN = """
import sys
from pathlib import Path
import numpy
from frfupdate.jobs import state
from frfupdate.jobs.fork_server import server
folder = Path(sys.argv[1])
server.start(folder, state.claim(folder))
print("serving", flush=True)
sys.stdin.read()
"""
DESCRIBE = """
import json, os, sys, tempfile
was_imported = "numpy" in sys.modules
import numpy, threadpoolctl
threads = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
print(json.dumps([was_imported, __name__, sys.argv, os.getcwd(), tempfile.gettempdir(), threads, input()]))
print("to the log", file=sys.stderr)
sys.exit(2)
"""
WAIT = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"


@pytest.fixture
def served(tmp_path):
    """A run with its server, in a folder whose path is too long for a socket's address."""
    folder = tmp_path / ("a long name " * 12)
    folder.mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", RUN, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        yield run, folder
        run.kill()


def start(folder, code, server):
    (folder / "script.py").write_text(code)
    environment = {client.SERVER_VARIABLE: str(server), "TMPDIR": str(folder)}
    environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-I", "-S", client.__file__, "script.py", "{ü} $x"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=folder, env=os.environ | environment, text=True, **pipes)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_forked_job_is_like_a_new_python(served, tmp_path):
    _, folder = served
    for server, was_imported in (folder, True), (tmp_path, False):
        job = start(tmp_path, DESCRIBE, server)
        said, log = job.communicate("typed\n")
        here = str(tmp_path)
        assert json.loads(said) == [
            was_imported,
            "__main__",
            ["script.py", "{ü} $x"],
            here,
            here,
            [1],
            "typed",
        ]
        assert log == "to the log\n" and job.returncode == 2
    job = start(tmp_path, "1 / 0", folder)
    assert "ZeroDivisionError" in job.communicate()[1] and job.returncode == 1


def test_job_client_and_run_end_together(served, tmp_path):
    run, folder = served
    for victim in "job", "client", "run":
        with start(tmp_path, WAIT, folder) as waiting:
            job = psutil.Process(int(waiting.stdout.readline()))
            server = job.parent()
            {"job": job, "client": waiting, "run": run}[victim].kill()
            wait_for(lambda job=job: has_ended(job), 5)
            assert (
                waiting.wait(5) == {"job": 128 + signal.SIGKILL, "client": -signal.SIGKILL, "run": 1}[victim]
            )
    wait_for(lambda: has_ended(server), 5)


def test_a_terminal_shows_a_bar_and_then_the_results(tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen(
        [*FRFUPDATE, "run", write_study(tmp_path)], stdout=terminal, stderr=terminal
    ) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how a terminal ends
            while True:
                shown += os.read(screen, 4096)
    os.close(screen)
    bar, _, results = shown.decode().partition("Supported")
    assert run.returncode == 0 and "Report:" in results
    assert "jobs: |" in bar and re.search(r"\d/\d+ \[", bar) and "\n" not in bar
