"""`frfupdate run` with 1,000 channels of 4,096 lines and 20 parameters, against the same with 100 channels.

The test is a simulated scan of a solid plate: a force at one place, and a response at many. It is read from
a UFF file, so the modes are identified and the test's errors are estimated.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from large_model import LOSS, SHIFT, factorize, simulate
from plate import Plate
from threadpoolctl import threadpool_limits
from timed_run import timed_run, verdict

from frfupdate.core.results import Results

EQUATIONS = 14_000  # which gives the top face over 1,000 nodes
PATCHES = (5, 4)
TOP_HZ = 1000.0
NOISE = 0.02
TARGET_RATIO = 12  # for ten times the channels
TARGET_GB = 2
TARGET_OVER_RELEASE = 1 / 3  # of release 0.2.0, which is c93869f


def write_study(channels, lines, folder):
    """Returns the study's file, and the true factors."""
    random = np.random.default_rng(0)
    plate = Plate(EQUATIONS, PATCHES)
    truth = random.uniform(0.75, 1.25, len(plate.names))
    plate.scan(channels, random)
    stiffness = plate.stiffness(truth)
    frequency_hz = np.linspace(0, TOP_HZ, lines + 1)[1:]
    exact = simulate(plate, stiffness, factorize(stiffness + SHIFT * plate.mass), frequency_hz)
    measured = exact * (1 + NOISE * (random.standard_normal((*exact.shape, 2)) @ [1, 1j]))
    folder.mkdir(parents=True, exist_ok=True)
    return plate.write(folder, frequency_hz, measured, {"structural": LOSS}), truth


def measure(channels, lines, folder):
    """Run the study with that many channels, and print how well it found the truth."""
    study, truth = write_study(channels, lines, folder)

    usage = timed_run(study, folder / "out")
    table = pd.read_parquet(folder / "out/parameters.parquet")
    inside = ((table["interval_low"] <= truth) & (truth <= table["interval_high"])).sum()
    error = np.abs(table["updated"] / truth - 1).max()
    print(f"{channels:,} channels of {lines:,} lines: {usage}")
    print(*("  " + ": ".join(row) for row in Results.open(folder / "out").summary["method"]), sep="\n")
    print(
        f"  largest parameter error {error:.2%}; {inside} of {len(truth)} intervals hold the truth",
        flush=True,
    )
    return usage


def main(channels, lines, commit, folder):
    few = measure(channels // 10, lines, folder / "few")
    many = measure(channels, lines, folder / "many")
    print(verdict("ratio", many.seconds / few.seconds, TARGET_RATIO))
    print(verdict("ratio in CPU time", many.cpu_seconds / few.cpu_seconds, None))
    print(verdict("memory", many.gigabytes, TARGET_GB, " GB"))
    if commit:
        earlier = timed_run(folder / "many/study.yaml", folder / "many/earlier", commit=commit)
        print(f"{commit}: {earlier}")
        print(verdict(f"over {commit}", many.seconds / earlier.seconds, TARGET_OVER_RELEASE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=1000)
    parser.add_argument("--lines", type=int, default=4096)
    parser.add_argument("--commit", help="also compare with `frfupdate run` at this commit")
    parser.add_argument("--keep", type=Path, help="a folder for the studies and their results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        main(arguments.channels, arguments.lines, arguments.commit, arguments.keep or Path(scratch))
