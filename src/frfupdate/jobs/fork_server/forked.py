"""Makes a copy of the run's process behave as `python SCRIPT ARGUMENTS...` would in its client's place."""

import json
import os
import runpy
import socket
import sys
import tempfile
import traceback
from typing import NamedTuple

from frfupdate.jobs.fork_server.client import STREAMS


class Request(NamedTuple):
    """What a client hands over."""

    streams: list[int]  # the file descriptors of its input, output and errors
    arguments: list[str]
    folder: str
    environment: dict[str, str]


def read_request(client: socket.socket) -> Request | None:
    """None if the client was ended before it had said everything."""
    _, streams, _, _ = socket.recv_fds(client, 1, len(STREAMS))
    with client.makefile("rb") as stream:
        line = stream.readline()
    if line.endswith(b"\n"):
        return Request(streams, **json.loads(line))
    for descriptor in streams:
        os.close(descriptor)
    return None


def run_script(request: Request) -> int:
    """Run the script in this process, and return its exit status."""
    _take_place_of_client(request)
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def _take_place_of_client(request: Request) -> None:
    for received, standard in zip(request.streams, STREAMS, strict=True):
        os.dup2(received, standard)
        os.close(received)
    # The run's own streams may hold text that it has yet to write.
    sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(request.folder)
    os.environ.clear()
    os.environ.update(request.environment)
    tempfile.tempdir = None  # to look at TMPDIR again
    sys.argv = request.arguments
