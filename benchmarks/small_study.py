"""`frfupdate run` on the study of `frfupdate init`, against the same work in one Python.

Both sides include their imports and the report. They take turns, and the medians are compared. Python keeps
its compiled modules, as it does in an installed package.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timed_run import ROOT, checked_out

TARGET = 1.4
IN_ONE_PYTHON = """
from pathlib import Path
from frfupdate import api
study = api.load("study.yaml")
results = api.update(study)
results.save("results", api.report(study, results))
"""
RUN = ["-m", "frfupdate", "run", "study.yaml"]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(arguments, checkout, folder):
    """Wall and CPU seconds of a Python that imports that checkout, in a folder without results."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    folder.mkdir(exist_ok=True)
    environment = dict(os.environ, PYTHONPATH=str(checkout / "src"))
    environment["PYTHONPYCACHEPREFIX"] = str(folder.parent / "compiled")
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    cpu_before = cpu_seconds()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began, cpu_seconds() - cpu_before


def main(repeats, commit, scratch):
    sides = {
        "frfupdate run": (RUN, ROOT, scratch / "run"),
        "one Python": (["-c", IN_ONE_PYTHON], ROOT, scratch / "python"),
    }
    targets = {"one Python": TARGET}
    if commit:
        sides[commit] = (RUN, checked_out(commit, scratch / "checkout"), scratch / "earlier")
        targets[commit] = 1.0
    for arguments, checkout, folder in sides.values():
        timed(["-m", "frfupdate", "init", "."], checkout, folder)
        timed(arguments, checkout, folder)  # compiles the modules
    times = {name: [] for name in sides}
    for _ in range(repeats):
        for name, side in sides.items():
            times[name].append(timed(*side))
    wall = {name: statistics.median(each[0] for each in times[name]) for name in sides}
    cpu = {name: statistics.median(each[1] for each in times[name]) for name in sides}
    for name in sides:
        print(f"{name}: {wall[name]:.2f} s, CPU {cpu[name]:.2f} s")
    print(f"largest process: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")
    for name, target in targets.items():
        ratio = wall["frfupdate run"] / wall[name]
        verdict = "pass" if ratio <= target else "MISS"
        cpu_ratio = cpu["frfupdate run"] / cpu[name]
        print(f"over {name}: {ratio:.2f} (CPU {cpu_ratio:.2f}), target {target:g}: {verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--commit", help="also compare with `frfupdate run` at this commit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(options.repeats, options.commit, Path(temporary))
