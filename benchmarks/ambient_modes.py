"""Modes from simulated ambient tests: how many are found or false, and whether the deviations hold.

    python benchmarks/ambient_modes.py [--tests 100] [--first-seed 0] [--peer [SETTINGS]] [--half-spectra]

Times are CPU times on one thread. Ours includes reading the files, and the peer's does not.
"""

import argparse
import json
import os
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import numpy as np
from ambient_tests import matches, simulate
from peers.environment import run_peer
from scipy import fft

from frfupdate.core.frf import Dof, Frf
from frfupdate.experiment.ambient.modes import identify_test
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.modal.identification import identify

# The best of 11 clusterings, 15 to 90 block rows, orders 50 to 100, and pooled or separate setups, on other
# seeds.
PEER = [{"br": 60, "ordmax": 60, "step": 2, "pooled": False, "clusterings": ["Dederichs"]}]
LAGS, WINDOW_END = 512, 0.01  # the best of four settings for half spectra, on other seeds


def ours(test, setups, folder):
    """The modes of those setups, with their shapes at all the test's sensors."""
    entries = []
    for number in setups:
        np.save(folder / f"{number}.npy", test.records[number])
        columns = [f"{sensor}X" for sensor in test.sensors[number]]
        entries.append(AmbientRecord(ambient=f"{number}.npy", rate=test.rate, columns=columns))
    start = time.process_time()
    modes = identify_test(entries, FitSection(band=[test.band]), folder, False).found.modes
    seconds = time.process_time() - start
    shapes = np.full((len(test.shapes), len(modes.natural_hz)), np.nan)
    shapes[[dof.node for dof in modes.dofs]] = modes.shapes
    return modes, shapes, seconds


def by_half_spectra(test):
    """The fitter of FRFs on the first setup's windowed correlations with the references."""
    start = time.process_time()
    record = test.records[0] - test.records[0].mean(axis=0)
    lines = fft.rfft(record, 2 * len(record), axis=0)
    hz = fft.rfftfreq(LAGS, 1 / test.rate)
    used = (hz > test.band[0]) & (hz < test.band[1])
    frfs = []
    for reference in range(test.references):
        correlations = fft.irfft(lines * lines[:, [reference]].conj(), axis=0)[:LAGS]
        correlations[0] /= 2
        spectra = fft.rfft(correlations * WINDOW_END ** (np.arange(LAGS) / LAGS)[:, None], axis=0)[used]
        frfs += [
            Frf(Dof(at, "X"), Dof(reference, "Y"), "mobility", hz[used], row)
            for at, row in enumerate(spectra.T)
        ]
    found = identify(frfs)
    shapes = np.full((len(test.shapes), len(found.modes.natural_hz)), np.nan)
    for mode, constants in enumerate(np.nan_to_num(found.constants).T):
        shapes[test.sensors[0], mode] = np.linalg.svd(constants.reshape(test.references, -1))[2][0]
    return found.modes.natural_hz, shapes, time.process_time() - start


def score(test, hz, shapes, seconds):
    reported, true = matches(test, hz, shapes)
    return Counter(
        clear=test.clear.sum(),
        found=test.clear[true].sum(),
        reported=len(hz),
        false=len(hz) - len(reported),
        seconds=seconds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--peer", nargs="?", const=json.dumps(PEER), help="see peers/run_pyoma2.py")
    parser.add_argument("--half-spectra", action="store_true", help="compare the two methods on first setups")
    options = parser.parse_args()
    scores = defaultdict(Counter)
    tests = {}
    within = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for seed in range(options.first_seed, options.first_seed + options.tests):
            test = simulate(seed)
            tests[seed] = test._replace(records=[])
            modes, shapes, seconds = ours(test, range(len(test.records)), folder)
            scores["frfupdate"].update(score(test, modes.natural_hz, shapes, seconds))
            reported, true = matches(test, modes.natural_hz, shapes)
            holds = np.abs(modes.natural_hz[reported] - test.hz[true]) <= 2 * modes.natural_hz_std[reported]
            within["frequency"] += list(holds)
            within["frequency, tests of one setup"] += list(holds) * (len(test.records) == 1)
            errors = np.abs(modes.damping[reported] - test.damping[true])
            within["damping"] += list(errors <= 2 * modes.deviations.damping[reported])
            if options.half_spectra:
                modes, shapes, seconds = ours(test, [0], folder)
                scores["first setup: frfupdate"].update(score(test, modes.natural_hz, shapes, seconds))
                scores["first setup: half spectra"].update(score(test, *by_half_spectra(test)))
            if options.peer:
                records = {f"record_{number}": record for number, record in enumerate(test.records)}
                about = {key: getattr(test, key) for key in ("rate", "band", "references", "sensors")}
                np.savez(folder / f"{seed}.npz", **records, **about)
        output = run_peer(["pyoma-2==1.4.3"], "run_pyoma2.py", folder, options.peer) if options.peer else ""
    for line in map(json.loads, output.splitlines()):
        test = tests[line["seed"]]
        shapes = (np.array(line["real"]) + 1j * np.array(line["imag"])).reshape(-1, len(test.shapes)).T
        scores[f"pyOMA2: {line['settings']}"].update(
            score(test, np.array(line["hz"]), shapes, line["seconds"])
        )

    for name, each in scores.items():
        print(
            f"{name}: {each['found'] / each['clear']:.1%} of {each['clear']} clear modes found, "
            f"{each['false'] / max(each['reported'], 1):.1%} of {each['reported']} false, in "
            f"{each['seconds'] / scores['frfupdate']['seconds']:.2f} times frfupdate's time"
        )
    for name, holds in within.items():
        print(f"Within two standard deviations, {name}: {np.mean(holds):.1%} of {len(holds)}")


if __name__ == "__main__":
    main()
