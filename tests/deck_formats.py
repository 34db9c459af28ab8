"""Small decks for the tests of the deck formats, and runs of their solvers."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg

from frfupdate.formats.deck_files import read_deck
from frfupdate.solvers.deck.outputs import read_job_modes

NATIVE = "ccx or mystran"

needs_ccx = pytest.mark.skipif(shutil.which("ccx") is None, reason="CalculiX is not installed")
needs_mystran = pytest.mark.skipif(shutil.which("mystran") is None, reason="MYSTRAN is not installed")

# A steel strip along X, in mm, tonnes and seconds.
LENGTH = 200.0
WIDTH = 10.0
THICKNESS = 2.0
MODULUS = 210000.0
DENSITY = 7.8e-9
STRIP_MASS = DENSITY * LENGTH * WIDTH * THICKNESS
CLAMPED_ROOT = 1.875104
FREE_ROOT = 4.730041


def bending_hz(root):
    """Of the strip as an Euler-Bernoulli beam."""
    return root**2 / (2 * np.pi * LENGTH**2) * THICKNESS * np.sqrt(MODULUS / (12 * DENSITY))


_SQUARE = [(0, -1), (2, -1), (2, 1), (0, 1)]
_EDGES = [(1, -1), (2, 0), (1, 1), (0, 0)]
# Each element's nodes, in steps of half its size.
PATTERNS = {
    "line2": [(0, 0, 0), (2, 0, 0)],
    "line3": [(0, 0, 0), (1, 0, 0), (2, 0, 0)],
    "quad4": [(x, y, 0) for x, y in _SQUARE],
    "quad8": [(x, y, 0) for x, y in _SQUARE + _EDGES],
    "hex8": [(x, y, z) for z in (-1, 1) for x, y in _SQUARE],
    "hex20": [(x, y, z) for ring in (_SQUARE, _EDGES) for z in (-1, 1) for x, y in ring]
    + [(x, y, 0) for x, y in _SQUARE],
}


def strip(shape, count):
    """The places by node number, and each element's nodes."""
    numbers = {}
    elements = []
    for index in range(count):
        keys = [(2 * index + x, y, z) for x, y, z in PATTERNS[shape]]
        elements.append([numbers.setdefault(key, len(numbers) + 1) for key in keys])
    steps = np.array([LENGTH / count, WIDTH, THICKNESS]) / 2
    return {number: (steps * key).tolist() for key, number in numbers.items()}, elements


_SHAPES = {
    "B31": "line2", "B32": "line3", "S4": "quad4", "S8": "quad8", "S8R": "quad8", "C3D8I": "hex8",
    "C3D20": "hex20",
}  # fmt: skip
_SECTIONS = {
    "B": f"*BEAM SECTION, ELSET=ALL, MATERIAL=Steel, SECTION=RECT\n{WIDTH}, {THICKNESS}\n0., 1., 0.",
    "S": f"*SHELL SECTION, ELSET=ALL, MATERIAL=Steel\n{THICKNESS}",
    "C": "*SOLID SECTION, ELSET=ALL, MATERIAL=Steel",
}
CLAMP = "*BOUNDARY\nROOT, 1, 6\n"


def keyword_strip(kind, count=10, rest=CLAMP):
    """The strip in CalculiX's keywords, with the node sets ROOT and TIP."""
    places, elements = strip(_SHAPES[kind], count)
    lines = ["*NODE, NSET=NODES", *(f"{node}, {x:g}, {y:g}, {z:g}" for node, (x, y, z) in places.items())]
    lines.append(f"*ELEMENT, TYPE={kind}, ELSET=All")
    for number, nodes in enumerate(elements, 1):
        texts = list(map(str, [number, *nodes]))
        lines.append(",\n".join(", ".join(texts[start : start + 16]) for start in range(0, len(texts), 16)))
    for name, x in ("ROOT", 0), ("TIP", LENGTH):
        lines += [f"*NSET, NSET={name}", ", ".join(str(n) for n in places if np.isclose(places[n][0], x))]
    lines += ["*MATERIAL, NAME=Steel", "*ELASTIC", f"{MODULUS}, 0.0", "*DENSITY", f"{DENSITY}"]
    text = "\n".join([*lines, _SECTIONS[kind[0]], rest])
    return text.replace("ROOT, 1, 6", "ROOT, 1, 3") if kind[0] == "C" else text


def folder_with(parent, files):
    """A new folder that holds those files."""
    folder = Path(tempfile.mkdtemp(dir=parent))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def deck_of(parent, files, is_native=False):
    """The deck of one text, or of files of which the first is the main one."""
    files = {"model.inp": files} if isinstance(files, str | bytes) else files
    return read_deck(folder_with(parent, files) / next(iter(files)), NATIVE if is_native else None)


def run(folder, *arguments):
    """What the program printed."""
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, timeout=120)
    return done.stdout.decode(errors="replace")


def finished(deck, job):
    """The folder of a job that has run without complaint."""
    folder = folder_with(deck.files[0].parent, job.files)
    log = run(folder, deck.program, *job.arguments)
    assert deck.complaint(folder, log) is None, deck.complaint(folder, log)
    return folder


def read_modes(deck, folder, nodes):
    """Those of a modal job in that folder."""
    return read_job_modes(deck, folder, nodes)[1]


def modes_of(deck, count=4, changes=(), nodes=None):
    """Through the modal job."""
    nodes = deck.mesh.nodes if nodes is None else np.array(nodes)
    return read_modes(deck, finished(deck, deck.modal_job(changes, count, nodes)), nodes)


def assert_matrices_give(deck, modes, tolerance=1e-5):
    """The matrix job has the same frequencies, and the same shapes where frequencies do not repeat."""
    export = deck.read_matrices(finished(deck, deck.matrix_job([], modes.dofs)), modes.dofs)
    count = len(modes.natural_hz)
    shift = (2 * np.pi * modes.natural_hz[-1]) ** 2
    mass = export.mass.toarray()
    inverses, vectors = linalg.eigh(mass, export.stiffness.toarray() + shift * mass)
    inverses = inverses[::-1][:count]
    natural_hz = np.sqrt(np.abs(1 / inverses - shift)) / (2 * np.pi)
    shapes = export.observation @ vectors[:, ::-1][:, :count] / np.sqrt(inverses)
    elastic = modes.natural_hz > 1e-3 * modes.natural_hz[-1]
    assert natural_hz[elastic] == pytest.approx(modes.natural_hz[elastic], rel=tolerance)
    for ours, theirs in itertools.compress(zip(shapes.T, modes.shapes.T, strict=True), elastic):
        assert np.sign(ours @ theirs) * ours == pytest.approx(theirs, abs=tolerance * np.abs(theirs).max())


_CARDS = {"line2": "CBAR", "quad4": "CQUAD4", "hex8": "CHEXA", "hex20": "CHEXA"}
_PROPERTIES = {
    "CBAR": f"PBARL,1,7,,BAR\n,{THICKNESS},{WIDTH}",
    "CQUAD4": f"PSHELL,1,7,{THICKNESS},7,,7",
    "CHEXA": "PSOLID,1,7",
}
CONTROL = "SOL 103\nCEND\nMETHOD = 1\nSPC = 1\nDISP = ALL\nBEGIN BULK\nEIGRL,1,,,4\n"
MAT1 = f"MAT1,7,{MODULUS},,0.,7.8-9"


def bulk_strip(shape="quad4", count=20, rest="", control=CONTROL):
    """The strip as Nastran bulk data, with property 1, material 7, and its root in SPC set 1."""
    places, elements = strip(shape, count)
    name = _CARDS[shape]
    lines = [f"GRID,{node},,{x:.2f},{y:.2f},{z:.2f}" for node, (x, y, z) in places.items()]
    for number, nodes in enumerate(elements, 1):
        direction = ["0.", "1.", "0."] if name == "CBAR" else []
        texts = list(map(str, [number, 1, *nodes[:12], *nodes[16:], *nodes[12:16], *direction]))
        lines.append(f"{name}," + "\n,".join(",".join(texts[at : at + 8]) for at in range(0, len(texts), 8)))
    lines += [f"SPC1,1,123456,{node}" for node in places if places[node][0] == 0]
    return control + "\n".join([*lines, _PROPERTIES[name], MAT1, rest, "ENDDATA\n"])
