"""`frfupdate run` on a solid plate, from Matrix Market files to the report, against one modal solve.

The measurement is simulated with SciPy alone. The plate has a loss factor of 0.02 (1 % damping), so that a
direct complex solve can check the updated FRFs. The baseline is one factorization and 12 modes. It is timed
twice: on the matrix as it is, which is the plain baseline, and with the zeros that frfupdate stores to help
the ordering. Both sides use SciPy's SuperLU, which factorizes on one core, or with --pardiso both use that
extra, which factorizes on all.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from plate import Plate
from scipy.sparse.linalg import LinearOperator, eigsh, splu
from threadpoolctl import threadpool_limits
from timed_run import timed_run, verdict

from frfupdate.core.results import Results
from frfupdate.models.reduction.factor import pardiso, whole_blocks

LOSS = 0.02
SHIFT = (2 * np.pi * 50) ** 2
# By equations, parameters and whether the plate is free: the most plain modal solves, and the most GB.
TARGETS = {
    (100_000, 8, False): (1.8, 2.5),
    (100_000, 8, True): (2.2, 2.5),
    (100_000, 50, False): (3.5, 4),
    (1_000_000, 8, False): (2, 20),
}


def factorize(matrix):
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options=options)


def lowest_modes(stiffness, mass, factor, count):
    inverse = LinearOperator(mass.shape, factor.solve, dtype=float)
    start = np.random.default_rng(0).standard_normal(mass.shape[0])
    return eigsh(stiffness, count, mass, sigma=-SHIFT, OPinv=inverse, v0=start)


def simulate(plate, stiffness, factor, lines):
    """Forty modes, and three terms of the others' series in frequency."""
    eigenvalues, shapes = lowest_modes(stiffness, plate.mass, factor, 40)
    squared, at_sensors = (2 * np.pi * lines) ** 2 / (1 + 1j * LOSS), shapes[plate.rows]
    receptance = (at_sensors * at_sensors[0]) @ (1 / (eigenvalues[:, None] - squared))
    load = np.zeros(plate.size)
    load[plate.rows[0]] = 1.0
    for power in range(3):
        term = factor.solve(load - plate.mass @ (shapes @ (shapes.T @ load)))
        receptance += np.outer(term[plate.rows], (squared + SHIFT) ** power)
        load = plate.mass @ term
    return -squared * receptance


def direct_error(plate, out, updated):
    """At the highest resonance in the band, where a reduction errs most."""
    curves, modes = (
        pd.read_parquet(out / "curves.parquet"),
        pd.read_parquet(out / "modes.parquet")["updated_hz"],
    )
    peak = modes[modes < curves["frequency_hz"].max()].max()
    line = curves["frequency_hz"][(curves["frequency_hz"] - peak).abs().idxmin()]
    ours = curves[curves["frequency_hz"] == line]
    squared, load = (2 * np.pi * line) ** 2, np.zeros(plate.size, complex)
    load[plate.rows[0]] = 1.0
    dynamic = (1 + 1j * LOSS) * plate.stiffness(updated) - squared * plate.mass
    direct = -squared * factorize(dynamic).solve(load)[plate.rows]
    return np.abs((ours["updated_real"] + 1j * ours["updated_imag"]).to_numpy() / direct - 1).max()


def prepare(plate, truth, random, arguments, folder):
    """Write the study. Returns its file, and the wall and CPU seconds of each modal solve."""
    stiffness = plate.stiffness(truth)
    shifted = stiffness + SHIFT * plate.mass
    baselines = {}
    for name, matrix in ("plain", shifted), ("with whole blocks", whole_blocks(shifted, plate.nodes)):
        factor = None  # or two would be in memory at once
        began = time.perf_counter()
        cpu_before = time.process_time()
        factor = SimpleNamespace(solve=pardiso(matrix)) if arguments.pardiso else factorize(matrix)
        lowest_modes(stiffness, plate.mass, factor, 12)
        baselines[name] = (time.perf_counter() - began, time.process_time() - cpu_before)
    lines = np.linspace(0, arguments.top, 401)[1:]
    exact = simulate(plate, stiffness, factor, lines)
    measured = exact * (1 + 0.02 * random.standard_normal(exact.shape))
    return plate.write(folder, lines, measured, {"structural": LOSS}), baselines


def plate_of(arguments):
    return Plate(arguments.equations, tuple(arguments.patches), arguments.free)


def prepare_plate(truth, random, arguments, folder):
    with threadpool_limits(1):
        return prepare(plate_of(arguments), truth, random, arguments, folder)


def main(arguments, folder):
    random = np.random.default_rng(0)
    truth = random.uniform(0.75, 1.25, np.prod(arguments.patches))
    # In a process of its own, so that all its memory is free again for the run.
    with ProcessPoolExecutor(1) as worker:
        study, baselines = worker.submit(prepare_plate, truth, random, arguments, folder).result()
    for name, (seconds, cpu_seconds) in baselines.items():
        print(f"modal solve, {name}: {seconds:.1f} s, CPU {cpu_seconds:.1f} s", flush=True)

    usage = timed_run(study, folder / "out", arguments.pardiso)
    table = pd.read_parquet(folder / "out/parameters.parquet")
    print(f"run with {len(truth)} parameters: {usage}")
    print(*(": ".join(row) for row in Results.open(folder / "out").summary["method"]), sep="\n")
    print(table["status"].value_counts().to_dict())
    inside = ((table["interval_low"] <= truth) & (truth <= table["interval_high"])).sum()
    error = np.abs(table["updated"] / truth - 1).max()
    print(f"largest parameter error {error:.2%}; {inside} intervals hold the truth")
    if arguments.direct:
        error = direct_error(plate_of(arguments), folder / "out", table["updated"])
        print(f"against a direct complex solve: {error:.1e}")
    most_solves, most_gigabytes = TARGETS.get((arguments.equations, len(truth), arguments.free), (None, None))
    for name, (seconds, cpu_seconds) in baselines.items():
        label = f"over the modal solve, {name} (CPU {usage.cpu_seconds / cpu_seconds:.2f})"
        print(verdict(label, usage.seconds / seconds, most_solves if name == "plain" else None))
    print(verdict("memory", usage.gigabytes, most_gigabytes, " GB"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equations", type=int)
    parser.add_argument("--patches", type=int, nargs=2, default=[4, 2], help="along and across the plate")
    parser.add_argument("--top", type=float, default=1000.0, help="the highest line, in Hz")
    parser.add_argument("--free", action="store_true", help="free-free, not clamped")
    parser.add_argument("--pardiso", action="store_true", help="use that extra on both sides")
    parser.add_argument("--direct", action="store_true", help="check the answer by a direct complex solve")
    parser.add_argument("--keep", type=Path, help="a folder for the study and its results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        main(arguments, folder)
