"""`frfupdate modes` on a simulated ambient record of 64 channels at 256 Hz: its memory and its time.

    python benchmarks/ambient_length.py [--hours 1 10] [--formats npy wav parquet csv mat] [--band LOW HIGH]

Ten hours take 2.4 GB of disk. The structure has 20 modes from 1 to 80 Hz.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy import io, signal
from scipy.io import wavfile

RATE, CHANNELS = 256, 64
HZ = np.geomspace(1, 80, 20)
COLUMNS = [f"{node}Z" for node in range(1, CHANNELS + 1)]
BLOCK = 600 * RATE


def simulate(path, hours):
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(len(HZ), CHANNELS)).astype(np.float32)
    poles = np.exp(2 * np.pi * HZ * (-0.01 + 1j) / RATE)
    states = np.zeros((len(HZ), 2))
    count = round(hours * 3600 * RATE)
    record = np.lib.format.open_memmap(path, "w+", np.float32, (count, CHANNELS))
    for start in range(0, count, BLOCK):
        modal = rng.standard_normal((len(HZ), min(BLOCK, count - start)), np.float32)
        for mode, pole in enumerate(poles):
            denominator = np.poly([pole, pole.conj()]).real
            modal[mode], states[mode] = signal.lfilter([1, -2, 1], denominator, modal[mode], zi=states[mode])
        record[start : start + BLOCK] = modal.T @ shapes + rng.standard_normal(
            (modal.shape[1], CHANNELS), np.float32
        )
    record.flush()


def convert(source, path):
    record = np.load(source, mmap_mode="r")
    if path.suffix == ".wav":
        wavfile.write(path, RATE, record)
    elif path.suffix == ".mat":
        io.savemat(path, {"record": record})
    else:
        write = pyarrow.csv.write_csv if path.suffix == ".csv" else pyarrow.parquet.write_table
        write(pa.table(dict(zip(COLUMNS, record.T, strict=True))), path)


def identify(path, band):
    """The CPU time, the peak memory in GB, and the modes."""
    study = path.with_name("study.yaml")
    study.write_text(
        f"measurements: [{{ambient: {path.name}, rate: {RATE}, columns: {COLUMNS}}}]\nband: {band}\n"
    )
    command = [sys.executable, "-m", "frfupdate", "modes", study, path.with_name("modes.csv"), "--force"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"})
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    found = pd.read_csv(path.with_name("modes.csv"))["frequency_hz"].unique()
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, found


def apart(function, *arguments):
    """A child's peak memory starts at its parent's, so the parent must never hold a record."""
    process = multiprocessing.Process(target=function, args=arguments)
    process.start()
    process.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10])
    parser.add_argument(
        "--formats", nargs="+", default=["npy"], choices=["npy", "wav", "parquet", "csv", "mat"]
    )
    parser.add_argument("--band", type=float, nargs=2, default=[])
    options = parser.parse_args()
    first = None
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "record.npy")
            apart(simulate, source, hours)
            for suffix in options.formats:
                path = source.with_suffix(f".{suffix}")
                if path != source:
                    apart(convert, source, path)
                seconds, gigabytes, found = identify(path, options.band)
                first = first or seconds
                true = np.count_nonzero(np.abs(found[:, None] / HZ - 1).min(axis=0) < 0.005)
                print(
                    f"{hours:g} h as {suffix}: {seconds:.1f} s, {seconds / first:.2f} times the first; "
                    f"{gigabytes:.2f} GB; {true} true modes and {len(found) - true} others",
                    flush=True,
                )


if __name__ == "__main__":
    main()
