"""Decks past the limits of size are refused quickly, and in little memory."""

import subprocess
import sys

import pytest
from commands import needs_posix
from deck_formats import folder_with

pytest.importorskip("resource")

READER = """
import resource, sys
from pathlib import Path
from frfupdate.errors import InputError
from frfupdate.formats.deck_files import read_deck

resource.setrlimit(resource.RLIMIT_AS, (1024**3, 1024**3))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in sys.argv[1:]:
    try:
        read_deck(Path(name))
    except InputError as error:
        print(error)
"""
DIALECTS = {
    "*NODE\n": ("*INCLUDE, INPUT={}\n", "1, 0., 0., 0.\n"),
    "BEGIN BULK\n": ("INCLUDE '{}'\n", "GRID,1,,0.,0.,0.\n"),
}


def decks():
    """The files of each, with the main one first, and what its refusal says."""
    for start, (include, line) in DIALECTS.items():
        yield {"main": start + include.format("part") * 2000, "part": line * 50_000}, "limit of 1 GiB"
        yield {"main": start + include.format("huge"), "huge": ""}, "limit of 1 GiB"
        chain = {f"f{depth}": include.format(f"f{depth + 1}") for depth in range(1500)}
        yield {"main": start + include.format("f0"), **chain}, "nested 32 deep"
        doubling = {f"f{depth}": include.format(f"f{depth + 1}") * 2 for depth in range(30)}
        yield {"main": start + include.format("f0"), **doubling, "f30": line}, "limit of 1 GiB"
    nodes = "*NODE\n" + "".join(f"{node}\n" for node in range(1, 20_001))
    yield {"main": nodes + "*NSET, NSET=A, GENERATE\n" + "1, 999999999\n" * 20_000}, "members in all"


@needs_posix
def test_decks_past_a_limit_are_refused_under_a_cap_on_memory_and_time(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    paths, causes = zip(
        *((folder_with(tmp_path, files) / "main", cause) for files, cause in decks()), strict=True
    )
    for huge in tmp_path.glob("*/huge"):
        with huge.open("wb") as stream:
            stream.truncate(1024**3 + 1)
    done = subprocess.run([sys.executable, "-c", READER, *paths], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    for message, cause in zip(done.stdout.splitlines(), causes, strict=True):
        assert cause in message
