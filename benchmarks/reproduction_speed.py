"""The whole default run on two cores, against the paper's tuning evaluations alone through pinv on two cores.

Target: a ratio under 0.5. Both are timed in full, one after the other.
Give a new folder's name to keep the results.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from frfupdate import api
from frfupdate.paper.names import TUNED
from frfupdate.stages.design import read_samples
from frfupdate.surrogates.elm import Elm
from frfupdate.surrogates.metrics import rmse

ROOT, CORES = Path(__file__).resolve().parents[1], 2


def through_pinv(points, levels, nodes, count):
    rng = np.random.default_rng(0)
    with threadpool_limits(1):
        for _ in range(count):
            hidden = Elm.features(points, rng.uniform(-1, 1, (points.shape[1] + 1, nodes)))
            rmse(levels, hidden @ (np.linalg.pinv(hidden) @ levels))


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), children.ru_utime + children.ru_stime])


def main():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    study = api.load(ROOT / "config.yaml")
    tuning = study.surrogates.tuning
    evaluations = len(TUNED) * study.paper.runs * tuning.population * (tuning.iterations + 1)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", str(CORES)]
        start = clocks()
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        ours = clocks() - start
        if len(sys.argv) > 1:
            shutil.copytree(Path(scratch, "results"), sys.argv[1])
        paper = Path(scratch, "results", "paper")
        samples = read_samples(paper / "design_train.parquet", paper / "simulations_train.parquet").of_run(0)
    start = clocks()
    with ProcessPoolExecutor(CORES) as pool:
        share = samples.points, samples.levels, study.surrogates.elm.nodes, evaluations // CORES
        for half in [pool.submit(through_pinv, *share) for _ in range(CORES)]:
            half.result()
    baseline = clocks() - start
    for label, (wall, cpu) in {"whole run": ours, f"{evaluations:,} pinv evaluations": baseline}.items():
        print(f"{label:>26}: {wall:6.1f} s, {cpu:6.1f} s of CPU")
    print("{:>26}: {:6.2f},   {:6.2f}".format("ratio", *(ours / baseline)))


if __name__ == "__main__":
    main()
