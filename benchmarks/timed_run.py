"""The time and the memory of `frfupdate run`, with all its processes."""

import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
_POLL_SECONDS = 0.1
_LEAST_FREE_BYTES = 1e9  # below this the run is ended, to spare the machine


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # at the peak; memory that the processes share counts once

    def __str__(self):
        return f"{self.seconds:.1f} s, CPU {self.cpu_seconds:.1f} s, peak {self.gigabytes:.2f} GB"


def timed_run(study, out, pardiso=False, commit=None):
    """Of this checkout, or of that commit. Without `pardiso`, the extra is hidden even if it is installed."""
    with tempfile.TemporaryDirectory() as folder:
        checkout = checked_out(commit, Path(folder, "checkout")) if commit else ROOT
        if not pardiso:
            Path(folder, "sitecustomize.py").write_text("import sys\nsys.modules['pypardiso'] = None\n")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(checkout / "src")])}
        began = time.perf_counter()
        cpu_before = _cpu_seconds()
        command = [sys.executable, "-m", "frfupdate", "run", study, "--out", out]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=environment)
        peak = _peak_bytes(process)
    if process.returncode:
        sys.exit(f"the run ended with status {process.returncode}, at {peak / 1e9:.1f} GB")
    return Usage(time.perf_counter() - began, _cpu_seconds() - cpu_before, peak / 1e9)


def checked_out(commit, folder):
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


def verdict(name, value, target, unit=""):
    """A line that holds a figure against its target, if it has one."""
    line = f"{name}: {value:.2f}{unit}"
    if target is None:
        return line
    return f"{line}, target {target:.3g}{unit}: {'pass' if value <= target else 'MISS'}"


def _peak_bytes(process):
    peak = 0
    while process.poll() is None:
        began = time.perf_counter()
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            # The exact figure is slow to get, and is never above this quick one.
            if sum(each.memory_info().rss for each in family) > peak:
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
        if psutil.virtual_memory().available < _LEAST_FREE_BYTES:
            process.kill()
        time.sleep(_POLL_SECONDS + 5 * (time.perf_counter() - began))
    return peak


def _cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
