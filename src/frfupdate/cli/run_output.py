"""Where a run's output goes: Snakemake's to a log, and the jobs' to the terminal or its progress bar."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from frfupdate.cli.progress import Bar, progress_bar
from frfupdate.jobs.state import BAR_VARIABLE, PASSING

# The file descriptors that the jobs inherit.
_STDOUT = 1
_STDERR = 2
_END = "\0"  # the last line in the pipe, which a job that is left over may keep open


@contextmanager
def run_output(log: Path) -> Iterator[None]:
    """Send Snakemake's messages to the log. On a terminal, show a bar of the jobs that are done."""
    with log.open("w") as stream, _redirected(_STDERR, stream.fileno()):
        if not sys.stdout.isatty():
            yield
            return
        with (
            os.fdopen(os.dup(_STDOUT), "w", errors="backslashreplace") as terminal,
            progress_bar("jobs", terminal) as bar,
            _counting_jobs(bar),
            _showing_messages(bar),
        ):
            yield


@contextmanager
def _redirected(descriptor: int, target: int) -> Iterator[None]:
    sys.stdout.flush()
    original = os.dup(descriptor)
    os.dup2(target, descriptor)
    # A new stream, since one that was opened on a Windows console can write to nothing else.
    stream = os.fdopen(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
    try:
        with redirect_stdout(stream) if descriptor == _STDOUT else redirect_stderr(stream):
            yield
    finally:
        stream.flush()
        sys.stdout.flush()
        os.dup2(original, descriptor)
        os.close(original)


@contextmanager
def _counting_jobs(bar: Bar) -> Iterator[None]:
    from snakemake.logging import logger
    from snakemake_interface_logger_plugins.common import LogEvent

    def count(record: logging.LogRecord) -> bool:
        fields = vars(record)
        if fields.get("event") == LogEvent.PROGRESS:
            bar.count(fields["done"], fields["total"])
        elif fields.get("event") == LogEvent.JOB_INFO:
            bar.describe(fields["rule_name"])
        return True

    # A filter sees every record, and unlike a handler it outlasts Snakemake's setting up of its logs.
    logger.addFilter(count)
    try:
        yield
    finally:
        logger.removeFilter(count)


@contextmanager
def _showing_messages(bar: Bar) -> Iterator[None]:
    reading, writing = os.pipe()

    def show() -> None:
        with os.fdopen(reading, encoding="utf-8", errors="backslashreplace") as pipe:
            for line in pipe:
                message = line.removesuffix("\n")
                if message.endswith(_END):
                    return
                if message.startswith(PASSING):
                    bar.describe(message.removeprefix(PASSING))
                else:
                    bar.write(message)

    reader = threading.Thread(target=show, daemon=True)
    reader.start()
    os.environ[BAR_VARIABLE] = "true"
    try:
        with _redirected(_STDOUT, writing):
            yield
    finally:
        del os.environ[BAR_VARIABLE]
        os.write(writing, f"{_END}\n".encode())
        os.close(writing)
        reader.join()
