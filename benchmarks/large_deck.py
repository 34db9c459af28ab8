"""`frfupdate run` on a CalculiX deck of a solid plate, from files to report, in CalculiX's own modal runs.

The plate is clamped along one edge, and each of its eight patches has a stiffness factor. The baseline is the
deck as it stands: 20 modes, written at the sensors. The same deck with the true factors simulates the test.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timed_run import timed_run, verdict

from frfupdate.core.results import Results

SIZE = np.array([0.8, 0.4, 0.02])
LAYERS = 4
PATCHES = (4, 2)
SENSORS = [
    (1.0, 0.0),
    (1.0, 1.0),
    (0.72, 0.37),
    (0.55, 1.0),
    (0.33, 0.0),
    (0.2, 0.7),
]  # the force is at the first
CORNERS = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
DAMPING = 0.01
LINES = np.linspace(2.5, 1000, 400)
MOST_MODAL_RUNS = 2.2


def deck_of(equations, factors, modes):
    """The deck's text, and its sensors' nodes."""
    across = round(np.sqrt(equations / (3 * (LAYERS + 1)) / 2))
    cells = np.array([2 * across, across - 1, LAYERS])
    numbers = 1 + np.arange(np.prod(cells + 1)).reshape(cells + 1)
    places = np.indices(cells + 1).reshape(3, -1).T * SIZE / cells
    lines = ["*NODE", *(f"{number}, {x:.9g}, {y:.9g}, {z:.9g}" for number, (x, y, z) in enumerate(places, 1))]
    origins = np.indices(cells).reshape(3, -1).T
    nodes = numbers[tuple((origins[:, None] + CORNERS).transpose(2, 0, 1))]
    patch_of = np.ravel_multi_index((origins[:, :2] * PATCHES // cells[:2]).T, PATCHES)
    for patch, factor in enumerate(factors):
        lines.append(f"*ELEMENT, TYPE=C3D8, ELSET=PATCH{patch}")
        lines += [", ".join(map(str, [row + 1, *nodes[row]])) for row in np.flatnonzero(patch_of == patch)]
        lines += [
            f"*MATERIAL, NAME=STEEL{patch}",
            "*ELASTIC",
            f"{210e9 * factor:.9e}, 0.3",
            "*DENSITY",
            "7850.",
        ]
        lines.append(f"*SOLID SECTION, ELSET=PATCH{patch}, MATERIAL=STEEL{patch}")
    sensors = [numbers[round(x * cells[0]), round(y * cells[1]), -1] for x, y in SENSORS]
    lines += [
        "*NSET, NSET=SENSORS",
        *map(str, sensors),
        "*BOUNDARY",
        *(f"{node}, 1, 3" for node in numbers[0].ravel()),
    ]
    lines += ["*STEP", "*FREQUENCY", str(modes), "*NODE PRINT, NSET=SENSORS", "U", "*END STEP", ""]
    return "\n".join(lines), sensors


def solved(path, text):
    """The listing, and the seconds that it took."""
    path.write_text(text)
    began = time.perf_counter()
    subprocess.run(["ccx", "-i", path.stem], cwd=path.parent, check=True, capture_output=True)
    return path.with_suffix(".dat").read_text(), time.perf_counter() - began


def simulated(listing, sensors, random):
    """The FRF table, with 2 % of noise."""
    natural = []
    shapes = []
    table, *modes = listing.split("displacements (vx,vy,vz)")
    for eigenvalue, mode in zip(re.findall(r"^ +\d+ +(\S+E\S+)", table, re.MULTILINE), modes, strict=False):
        motion = dict(re.findall(r"^ +(\d+) +\S+ +\S+ +(\S+)", mode, re.MULTILINE))
        natural.append([float(eigenvalue) ** 0.5])
        shapes.append([float(motion[str(node)]) for node in sensors])
    natural = np.array(natural)
    shapes = np.array(shapes)
    omega = 2 * np.pi * LINES
    frfs = (shapes * shapes[:, :1]).T @ (
        -(omega**2) / (natural**2 - omega**2 + 2j * DAMPING * natural * omega)
    )
    frfs = (frfs * random.normal(1, 0.02, frfs.shape)).ravel()
    columns = {
        "frequency_hz": np.tile(LINES, len(sensors)),
        "response": np.repeat([f"{node}Z" for node in sensors], len(LINES)),
    }
    return pd.DataFrame(columns).assign(
        reference=f"{sensors[0]}Z", quantity="accelerance", real=frfs.real, imag=frfs.imag
    )


def write_study(equations, folder):
    """Returns the true factors, and the seconds of the modal run."""
    random = np.random.default_rng(0)
    truth = random.uniform(0.75, 1.25, np.prod(PATCHES))
    text, sensors = deck_of(equations, truth, 60)
    simulated(solved(folder / "truth.inp", text)[0], sensors, random).to_csv(folder / "test.csv", index=False)
    _, baseline = solved(folder / "plate.inp", deck_of(equations, np.ones(len(truth)), 20)[0])
    print(f"CalculiX's modal run: {baseline:.1f} s", flush=True)
    names = [f"patch_{patch}" for patch in range(len(truth))]
    properties = [{"elements": f"PATCH{patch}", "stiffness_factor": name} for patch, name in enumerate(names)]
    study = {
        "model": {
            "kind": "deck",
            "file": "plate.inp",
            "properties": properties,
            "damping": {"modal": DAMPING},
        },
        "parameters": {name: {"initial": 1.0, "bounds": [0.6, 1.4]} for name in names},
        "measurements": [{"file": "test.csv"}],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return truth, baseline


def main(equations, folder):
    truth, baseline = write_study(equations, folder)
    usage = timed_run(folder / "study.yaml", folder / "out")
    results = Results.open(folder / "out")
    table = results.parameters
    inside = ((table["interval_low"] <= truth) & (truth <= table["interval_high"])).sum()
    print(f"run: {usage}", *(": ".join(row) for row in results.summary["method"]), sep="\n")
    error = np.abs(table["updated"] / truth - 1).max()
    print(f"largest parameter error {error:.2%}; {inside} intervals hold the truth")
    label = f"over the modal run (CPU {usage.cpu_seconds / baseline:.2f})"
    print(verdict(label, usage.seconds / baseline, MOST_MODAL_RUNS if equations == 100_000 else None))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equations", type=int, nargs="?", default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="an empty folder to work in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.equations, arguments.keep or Path(scratch))
