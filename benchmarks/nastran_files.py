"""Reading 50 modes of 1,000,000 DOFs from an OP2 file, and rewriting a deck of that size, beside pyNastran.

    python benchmarks/nastran_files.py

Each task runs in a process of its own. The times are CPU seconds without the imports.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from op2_files import Op2Writer
from peers.environment import run_peer

from frfupdate.formats.common.deck import Change
from frfupdate.formats.deck_files import read_deck
from frfupdate.formats.result_files import read_results

SIDE = 409  # grids along each edge of a plate, each with six DOFs
MODES = 50
REPEATS = 3  # taking turns; the least time counts


def plate():
    """The grids with their places, no two of which share a coordinate, and the elements with their grids."""
    grids = np.arange(1, SIDE**2 + 1)
    places = np.column_stack([*np.divmod(grids - 1, SIDE), 0 * grids]) * 2.0
    places += np.random.default_rng(0).uniform(0, 0.3, places.shape)
    first = grids.reshape(SIDE, SIDE)[:-1, :-1].ravel()
    corners = np.column_stack([first, first + SIDE, first + SIDE + 1, first + 1])
    return grids, places, np.column_stack([np.arange(1, len(first) + 1), np.ones_like(first), corners])


def write_files(folder):
    grids, places, elements = plate()
    lines = ["SOL 103", "CEND", "METHOD = 1", "BEGIN BULK", "EIGRL,1,,,50"]
    lines += [
        f"GRID    {n:8d}        {x:8.4f}{y:8.4f}{z:8.5f}" for n, (x, y, z) in zip(grids, places, strict=True)
    ]
    lines += ["CQUAD4  " + "".join(f"{each:8d}" for each in row) for row in elements.tolist()]
    lines += ["PSHELL,1,1,2.,1,,1", "MAT1,1,210000.,,.3,7.8-9", "ENDDATA\n"]
    (folder / "plate.bdf").write_text("\n".join(lines))
    generator = np.random.default_rng(1)
    eigenvalues = np.arange(1.0, MODES + 1) * 1e4
    with (folder / "modes.op2").open("wb") as stream:
        file = Op2Writer(stream)
        file.header()
        zeros = np.zeros((len(grids), 3))
        file.block(
            "GEOM1",
            [file.cards([4501, 45, 1], np.column_stack([grids, 0 * grids, places, zeros]), range(2, 5))],
        )
        file.block("GEOM2", [file.cards([2958, 51, 177], np.pad(elements, [(0, 0), (0, 8)]), ())])
        file.eigenvalues(eigenvalues, np.ones(MODES))
        file.eigenvectors(grids, eigenvalues, (generator.normal(size=(len(grids), 6)) for _ in range(MODES)))
        file.markers(0)


def ours(task, path):
    began = time.process_time()
    if task == "modes":
        check = float(read_results(path).shapes[-1, -1, 2])
    else:
        deck = read_deck(path, "nastran")
        (content,) = deck.updated([Change("E", deck.elements, 231000.0)]).values()
        path.with_suffix(".ours").write_bytes(content)
        check = len(deck.elements)
    seconds = time.process_time() - began
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, check]))


def both(task, path):
    own = subprocess.check_output([sys.executable, __file__, task, path])
    peer = run_peer(["pyNastran==1.4.1"], "run_pynastran.py", task, path).splitlines()[-1]
    return json.loads(own), json.loads(peer)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_files(folder)
        for task, path in ("modes", folder / "modes.op2"), ("deck", folder / "plate.bdf"):
            (seconds, gigabytes, check), peer = np.min([both(task, path) for _ in range(REPEATS)], axis=0)
            assert check == peer[2], "the two read different values"
            print(
                f"{task}: {seconds:.2f} s and {gigabytes:.2f} GB; pyNastran {peer[0]:.2f} s and "
                f"{peer[1]:.2f} GB; "
                f"ratio {seconds / peer[0]:.2f} (target: at most 0.5)"
            )


if __name__ == "__main__":
    ours(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
