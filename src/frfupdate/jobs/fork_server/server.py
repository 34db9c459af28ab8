"""Starts a run's jobs as copies of the run's own process, which has imported what they need.

A new Python would spend a second or two on imports for each job. Each job is still a process of its own,
and the server ends it when its client or the run ends, however they end.
"""

import atexit
import os
import selectors
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

from frfupdate.core.shell import command_line
from frfupdate.core.threads import use_cores
from frfupdate.jobs.fork_server import client as client_script
from frfupdate.jobs.fork_server.client import SERVER_VARIABLE, socket_address
from frfupdate.jobs.fork_server.forked import Request, read_request, run_script

SWITCH_VARIABLE = "FRFUPDATE_FORK_SERVER"
_READ_BYTES = 4096


def python_command() -> str:
    """What a shell command starts a script with. Where no server answers, it is plain Python."""
    if sys.platform != "linux":
        return command_line(sys.executable)
    return command_line(sys.executable, "-I", "-S", client_script.__file__)


def withdraw() -> None:
    """Make the jobs that this process starts run in a new Python."""
    os.environ.pop(SERVER_VARIABLE, None)


def start(scratch: Path, lock: IO[bytes]) -> None:
    """Serve jobs until this process ends, where the system allows. `lock` stays with this process alone."""
    # The system libraries of macOS do not survive a fork.
    if sys.platform != "linux" or os.environ.get(SWITCH_VARIABLE) == "off":
        return
    with socket.socket(socket.AF_UNIX) as listener:
        lifeline, held = socket.socketpair()
        try:
            with socket_address(str(scratch)) as address:
                listener.bind(address)
            listener.listen(socket.SOMAXCONN)
            pid = os.fork()
        except OSError:  # as on a file system that has no sockets
            return
        if pid == 0:
            try:
                held.close()
                lock.close()
                _Server(listener, lifeline).serve()
            finally:
                os._exit(0)  # never back into Snakemake
    lifeline.close()
    os.environ[SERVER_VARIABLE] = str(scratch)
    atexit.register(_stop, pid, held)


def _stop(pid: int, held: socket.socket) -> None:
    held.close()
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)


class _Server:
    """Forks a job for each client. The lifeline closes when the run ends."""

    def __init__(self, listener: socket.socket, lifeline: socket.socket) -> None:
        self._listener = listener
        self._lifeline = lifeline
        self._clients: dict[int, socket.socket] = {}  # by their jobs' process ids
        self._job_ended, self._wakeup = socket.socketpair()
        self._wakeup.setblocking(False)
        self._selector = selectors.PollSelector()
        for each in listener, lifeline, self._job_ended:
            self._selector.register(each, selectors.EVENT_READ)

    def serve(self) -> None:
        """Return when the run has ended, and its jobs with it."""
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, lambda number, frame: None)
        signal.set_wakeup_fd(self._wakeup.fileno())
        use_cores(1)
        try:
            while self._handle_event():
                pass
        finally:
            for pid in self._clients:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)

    def _handle_event(self) -> bool:
        event, _ = self._selector.select()[0]
        if event.fileobj is self._lifeline:
            return False
        if event.fileobj is self._listener:
            self._start_job()
        elif event.fileobj is self._job_ended:
            self._job_ended.recv(_READ_BYTES)
            self._report_ended_jobs()
        else:  # a client has gone
            self._selector.unregister(event.fileobj)
            os.kill(event.data, signal.SIGKILL)
        return True

    def _start_job(self) -> None:
        client, _ = self._listener.accept()
        request = read_request(client)
        if request is None:
            client.close()
            return
        pid = os.fork()
        if pid == 0:
            self._become_job(client, request)
        for descriptor in request.streams:
            os.close(descriptor)
        self._clients[pid] = client
        self._selector.register(client, selectors.EVENT_READ, pid)

    def _become_job(self, client: socket.socket, request: Request) -> NoReturn:
        status = 1
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            for number in signal.SIGTERM, signal.SIGCHLD:
                signal.signal(number, signal.SIG_DFL)
            for each in self._listener, client, *self._clients.values():
                each.close()
            status = run_script(request)
        finally:
            os._exit(status)

    def _report_ended_jobs(self) -> None:
        for pid in list(self._clients):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if not ended:
                continue
            with self._clients.pop(pid) as client:
                with suppress(KeyError):
                    self._selector.unregister(client)
                with suppress(ConnectionError):
                    client.sendall(f"{os.waitstatus_to_exitcode(status)}\n".encode())
