"""A damaged file is read or refused with our own error. FRFUPDATE_FUZZ multiplies the number of trials."""

import os
import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from formats import formats_support as write
from formats.formats_support import needs_ansys, needs_nastran, put
from formats.small_files import SAMPLES, K, Sample

from frfupdate.errors import InputError
from frfupdate.formats.matrix_files import read_matrix

resource = pytest.importorskip("resource", reason="it bounds the readers by resource limits")

PIECES = [b"9" * 10, b"\n", b"-", b",", b";", b" ", b'"', b"\0", b"\xff\xfe", b"e999", b"nan", "٣²".encode()]
NUMBERS = [
    b"0",
    b"-1",
    b"1.5",
    b"nan",
    b"-inf",
    b"1e308",
    b"1e-320",
    b"1e999",
    b"9" * 9,
    b"9" * 20,
    b"9" * 5000,
]
BINARY_NUMBERS = [b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0\0\x80\x7f"]
MOST_SECONDS = 10
MOST_BYTES = 2**29


def pick(items, rng):
    return items[rng.integers(len(items))]


def with_other_bytes(data, rng):
    at, length = int(rng.integers(len(data) + 1)), int(rng.integers(1, 60))
    piece = pick(PIECES, rng)
    changes = [
        (1, rng.bytes(1)),
        (0, piece),
        (len(piece), piece),
        (4, pick(BINARY_NUMBERS, rng)),
        (length, b""),
        (0, data[at : at + length]),
        (len(data), b""),
    ]
    removed, added = pick(changes, rng)
    return data[:at] + added + data[at + removed :]


def with_another(pattern, replacements):
    """Replaces one match of the pattern."""

    def mutate(data, rng):
        found = list(re.finditer(pattern, data))
        if not found:
            return data
        match = pick(found, rng)
        new = pick(replacements(match[0], pick(found, rng)[0]), rng)
        return data[: match.start()] + new + data[match.end() :]

    return mutate


def in_its_columns(old):
    return [new[: len(old)].rjust(len(old)) for new in NUMBERS]


with_another_number = with_another(
    rb" *[-+]?\d+\.?\d*(?:[EeDd][-+]?\d+)?", lambda old, other: [*NUMBERS, *in_its_columns(old), other]
)
MUTATIONS = [
    with_other_bytes,
    with_another(rb".*\n", lambda old, other: [b"", 2 * old, other, other + old]),
    with_another(rb"[^\s,;=]+", lambda old, other: [b"", b" " * len(old), other, old + b"," + old]),
    with_another_number,
    with_another_number,
]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 3])):
        data = pick(MUTATIONS, rng)(data, rng)
    return data


@contextmanager
def bounded():
    """Turns a hang into a failure and, on Linux, a huge allocation into a MemoryError."""
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("the reader hangs"))
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux":
        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + MOST_BYTES, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, limits)
        signal.signal(signal.SIGPROF, handler)


def is_refused(sample, path, data):
    path.write_bytes(data)
    try:
        with bounded():
            sample.read(path)
    except InputError as error:
        assert str(path.parent) in str(error) and max(map(len, str(error).splitlines())) < 2000
        return True
    return False


def check(folder, name, sample):
    """The damaged file that fails a test stays in its folder."""
    path = sample.put(folder, name)
    sample.read(path)
    rng = np.random.default_rng(0)
    trials = sample.trials * int(os.environ.get("FRFUPDATE_FUZZ", 1))
    refused = sum(is_refused(sample, path, damaged(sample.data, rng)) for _ in range(trials))
    assert refused or trials < 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_our_readers(tmp_path, name):
    check(tmp_path, name, SAMPLES[name])


@needs_nastran
@pytest.mark.parametrize("binary", [False, True])
def test_op4(tmp_path, binary):
    write.op4(str(tmp_path / "k.op4"), {"k": K}, binary=binary, sparse="bigmat")
    check(tmp_path, "a.op4", Sample((tmp_path / "k.op4").read_bytes(), read_matrix, 100))


@needs_ansys
def test_a_full_file_that_crashes_its_library(test_data, tmp_path):
    data = (test_data / "formats/ansys/sparse.full").read_bytes()
    with pytest.raises(InputError, match=r"a\.full"):
        read_matrix(put(tmp_path, "a.full", data[:4000] + b"\x7f" * (len(data) - 4000)), "K")
