"""A long time record takes memory in proportion to its file, and one past the limit is refused quickly."""

import io
import os
import struct
import subprocess
import sys
import tracemalloc
import zlib

import h5py
import numpy as np
import pytest
from commands import needs_posix
from formats.formats_support import dataset_58, put
from scipy.io import savemat, wavfile

from frfupdate.experiment.measurements.record_frfs import estimate_records
from frfupdate.experiment.measurements.record_section import TimeRecords

CAPPED = """
import resource, sys
from pathlib import Path
from frfupdate.experiment.measurements.record_frfs import TimeRecords, estimate_records
from frfupdate.errors import InputError

cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
for name in sys.argv[1:]:
    try:
        estimate_records(TimeRecords(records=[name], columns=["force", "response"]), Path())
    except InputError as error:
        print(error)
"""


def universal(samples):
    time = np.arange(len(samples)) / 4096
    keys = {"kind": 1, "order": "<", "axis": (17, "s")}
    return b"".join(dataset_58(time, samples[:, at], ends=(at + 1, 3, 0, 0), **keys) for at in (0, 1))


@pytest.mark.parametrize("name", ["int16.wav", "float32.wav", "float32.mat", "float32.uff"])
@needs_posix
def test_a_long_shaker_run_takes_under_ten_times_its_file(tmp_path, name):
    force = np.random.default_rng(0).integers(-4000, 4000, 1_000_000)
    samples = np.c_[force, -3 * force].astype(name.partition(".")[0])
    path = tmp_path / name
    if name.endswith("wav"):
        wavfile.write(path, 4096, samples)
    elif name.endswith("mat"):
        savemat(path, {"samples": samples, "fs": 4096})
    else:
        path.write_bytes(universal(samples))
    entry = TimeRecords(records=[name], columns=["force", "response"], segment=4096)
    tracemalloc.start()
    try:
        (frf,) = estimate_records(entry, tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(frf.values, -3, rtol=1e-9)
    assert peak < 10 * path.stat().st_size


def matlab_bytes(variables):
    stream = io.BytesIO()
    savemat(stream, variables)
    return stream.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
@needs_posix
def test_records_past_the_limit_are_refused_under_a_cap(tmp_path):
    """Each file states its full size, but takes next to no room on the disk."""
    wavfile.write(tmp_path / "a.wav", 4096, np.zeros((1, 2), np.int16))
    header = (tmp_path / "a.wav").read_bytes()[:40]
    for name, size in ("a.wav", 400_000_004), ("streamed.wav", 0):
        os.truncate(put(tmp_path, name, header + struct.pack("<I", size)), 44 + 400_000_004)
    os.truncate(put(tmp_path, "a.uff", universal(np.ones((16, 2)))), 2**31 + 1)

    two = matlab_bytes({"force": np.ones((77, 1)), "response": np.ones((77, 1))})
    put(tmp_path, "two.mat", two.replace(struct.pack("<ii", 77, 1), struct.pack("<ii", 110_000_000, 1)))
    nested = matlab_bytes({"test": {"force": np.ones((77, 1))}})
    packed = zlib.compress(nested[128:132] + struct.pack("<I", 4_000_000_000) + nested[136:])
    put(tmp_path, "packed.mat", nested[:128] + struct.pack("<II", 15, len(packed)) + packed)
    with h5py.File(tmp_path / "v73.mat", "w", userblock_size=512) as file:
        for name in "force", "response":
            file.create_dataset(f"test/{name}", (1, 110_000_000), float)
    with (tmp_path / "v73.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")

    names = ["a.wav", "streamed.wav", "a.uff", "two.mat", "packed.mat", "v73.mat"]
    command = [sys.executable, "-c", CAPPED, *names]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    for name, message in zip(names, done.stdout.splitlines(), strict=True):
        assert message.startswith(name) and "the limit of" in message
