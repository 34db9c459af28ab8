"""CalculiX's own example decks with a frequency step, through `frfupdate check` at unchanged values.

Each must give the frequencies that CalculiX gives for the deck as it stands, or be refused. Debian has the
decks in calculix-ccx-test. With --matrices, a parameter on the stiffness sends each through that route.
"""

import argparse
import gzip
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import yaml

from frfupdate import api
from frfupdate.errors import StudyError
from frfupdate.formats.deck_files import read_deck

EXAMPLES = Path("/usr/share/doc/calculix-ccx-test/examples/test")
TOLERANCE = 1e-4
RIGID = 1e-3  # of the highest frequency
ANYWHERE = [[-1e30] * 3, [1e30] * 3]


def own_frequencies(deck):
    """The elastic ones of its first frequency step, by a run in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(deck.parent, folder, dirs_exist_ok=True)
        subprocess.run(["ccx", "-i", deck.stem], cwd=folder, capture_output=True, check=False)
        listing = Path(folder, deck.stem + ".dat").read_text()
    after_heading = listing.partition("E I G E N V A L U E   O U T P U T")[2]
    table = after_heading.partition("P A R T I C I P A T I O N")[0]
    natural_hz = np.array(re.findall(r"^ +\d+ +\S+E\S+ +\S+ +(\S+) +\S+$", table, re.MULTILINE), float)
    return natural_hz[natural_hz > RIGID * natural_hz.max(initial=0.0)]


def checked(deck, natural_hz, by_matrices):
    """The frequencies of a check against a simulated measurement, at some nodes of three elements."""
    mesh = read_deck(deck, "ccx").mesh
    largest = max(mesh.blocks, key=lambda block: len(block.numbers))
    # Both ends of a deck may be held, so the middle is measured too.
    nodes = np.unique(mesh.nodes[largest.nodes[[0, len(largest.nodes) // 2, -1], :3]])
    top_hz = float(0.85 * natural_hz[-1])
    lines = {"start": top_hz / 200, "stop": top_hz, "step": top_hz / 200}
    channels = [f"{node}{way}/{node}{way}" for node in nodes for way in "XYZ"]
    study = {
        "model": {"kind": "deck", "file": deck.name, "solver": ["ccx"], "damping": {"modal": 0.01}},
        "measurements": [{"simulated": {"truth": {}, "channels": channels, "lines": lines}}],
    }
    if by_matrices:
        study["model"]["properties"] = [{"box": ANYWHERE, "stiffness_factor": "factor"}]
        study["parameters"] = {"factor": {"initial": 1.0, "bounds": [0.9, 1.1]}}
    path = deck.with_name("study.yaml")
    path.write_text(yaml.safe_dump(study))
    return api.check(path).modes["initial_hz"].to_numpy()


def outcome(deck, by_matrices):
    try:
        read_deck(deck, "ccx")
        theirs = own_frequencies(deck)
        ours = checked(deck, theirs if len(theirs) else np.ones(1), by_matrices)
    except StudyError as error:
        return "refused", str(error).replace(f"{deck.parent}/", "")
    # The deck's own step may ask for a range of frequencies, and so skip the lowest.
    errors = np.abs(ours / theirs[theirs <= 1.01 * ours.max(), None] - 1).min(axis=1)
    is_same = len(errors) and errors.max() < TOLERANCE
    return "same" if is_same else "DIFFERENT", f"{len(errors)} modes within {errors.max(initial=0.0):.1e}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default all")
    parser.add_argument("--examples", type=Path, default=EXAMPLES)
    parser.add_argument("--matrices", action="store_true")
    arguments = parser.parse_args()
    counts = Counter()
    for source in sorted(arguments.examples.glob("*.inp*")):
        name = source.name.partition(".inp")[0]
        text = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
        if not re.search(rb"^\*FREQUENCY", text, re.MULTILINE | re.IGNORECASE) or name not in (
            arguments.names or [name]
        ):
            continue
        with tempfile.TemporaryDirectory() as folder:
            deck = Path(folder, f"{name}.inp")
            deck.write_bytes(text)
            kind, detail = outcome(deck, arguments.matrices)
        counts[kind] += 1
        print(f"{name:22}{kind:10}{detail}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
