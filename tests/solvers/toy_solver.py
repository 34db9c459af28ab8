"""A solver of its own, which shares no code with the package. It reads values.json.

`structure` and `output` choose what it does; `fault` is how it goes wrong, where `when` holds.
"""

import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np


def truss(values):
    """The paper's, with six groups of bars whose moduli are E times g0 to g5."""
    chords = [list(pairwise(range(first, first + 13, 2))) for first in (1, 13, 2, 14)]
    verticals = [(node, node + 1) for node in range(1, 26, 2)]
    diagonals = [(n, n + 1) for n in range(2, 13, 2)] + [(n, n + 3) for n in range(13, 24, 2)]
    stiffness, mass = np.zeros((2, 52, 52))
    for group, bars in enumerate([*chords, verticals, diagonals]):
        for bar in bars:
            span = np.subtract(*(divmod(node - 1, 2) for node in bar))
            length = np.hypot(*span)
            rows = [2 * node - 2 + way for node in bar for way in (0, 1)]
            axial, modulus = (
                np.append(span, -span) / length,
                values.get("E", 210e9) * values.get(f"g{group}", 1),
            )
            stiffness[np.ix_(rows, rows)] += modulus * 1e-3 / length * np.outer(axial, axial)
            consistent = np.kron([[2, 1], [1, 2]], np.eye(2)) / 6
            mass[np.ix_(rows, rows)] += values.get("density", 7850) * 1e-3 * length * consistent
    free = [row for row in range(52) if row // 2 + 1 not in (1, 25)]
    dofs = [f"{row // 2 + 1}{'XY'[row % 2]}" for row in free]
    return stiffness[np.ix_(free, free)], mass[np.ix_(free, free)], dofs


def rotor(values):
    """A mass on springs a and b, whose axes are turned from X and Y, and another on top of it.

    Its modes along the two axes cross where a equals b; a `coupling` makes them veer instead.
    """
    a = (values.get("a", 1) + values.get("twin", 0)) ** values.get("power", 1)
    axes = np.array([[0.8, 0.6], [-0.6, 0.8]])
    coupling = values.get("coupling", 0)
    mount = axes.T @ [[a, coupling], [coupling, values.get("b", 1)]] @ axes
    stiffness = np.kron([[1, 0], [0, 0]], mount) + np.kron([[1, -1], [-1, 1]], values.get("c", 1) * np.eye(2))
    return 4e4 * stiffness, np.diag([2.0, 2.0, 1.0, 1.0]), ["1X", "1Y", "2X", "2Y"]


def modes(values):
    stiffness, mass, dofs = {"truss": truss, "rotor": rotor}[values["structure"]](values)
    root = np.linalg.inv(np.linalg.cholesky(mass))
    eigenvalues, shapes = np.linalg.eigh(root @ stiffness @ root.T)
    return np.sqrt(eigenvalues) / (2 * np.pi), root.T @ shapes, dofs


def accelerances(values, channels, lines):
    natural_hz, shapes, dofs = modes(values)
    ratio = np.asarray(lines)[:, None] / natural_hz
    poles = -(ratio**2) / (1 - ratio**2 + 2j * values.get("zeta", 0.01) * ratio)
    ends = [[shapes[dofs.index(dof)] for dof in channel.split("/")] for channel in channels]
    return [poles @ (response * reference) for response, reference in ends]


def frf_table(channels, lines, curves):
    rows = ["frequency_hz,response,reference,quantity,real,imag"]
    for channel, curve in zip(channels, curves, strict=True):
        ends = channel.replace("/", ",")
        rows += [
            f"{f},{ends},accelerance,{h.real:.9e},{h.imag:.9e}" for f, h in zip(lines, curve, strict=True)
        ]
    return "\n".join(rows) + "\n"


def write(values):
    if values["output"] == "frf":
        lines = np.arange(*values["lines"])
        curves = accelerances(values, values["channels"], lines)
        Path("frf.csv").write_text(frf_table(values["channels"], lines, curves))
    elif values["output"] == "matrices":
        stiffness, mass, dofs = {"truss": truss, "rotor": rotor}[values["structure"]](values)
        for name, matrix in ("k", stiffness), ("m", mass):
            entries = [f"{i + 1} {j + 1} {matrix[i, j]:.14e}\n" for i, j in np.argwhere(np.tril(matrix))]
            head = (
                f"%%MatrixMarket matrix coordinate real symmetric\n{len(dofs)} {len(dofs)} {len(entries)}\n"
            )
            Path(f"{name}.mtx").write_text(head + "".join(entries))
        Path("dofs.csv").write_text("node,direction\n" + "".join(f"{d[:-1]},{d[-1]}\n" for d in dofs))
    else:
        natural_hz, shapes, dofs = modes(values)
        random = np.random.default_rng(natural_hz.view(np.uint64))
        shapes *= random.choice([-1, 1], len(dofs))
        digits = values.get("digits", 9) - 1
        rows = [
            f"{mode + 1},{natural_hz[mode]:.{digits}e},{dof}+,{shapes[row, mode]:.{digits}e}\n"
            for mode in range(values.get("modes", len(dofs)))
            for row, dof in enumerate(dofs)
            if dof in values.get("dofs", dofs)
        ]
        Path("modes.csv").write_text("mode,frequency_hz,dof,value\n" + "".join(rows))


def main():
    values = json.loads(Path("values.json").read_text())
    with Path(os.environ.get("TOY_JOURNAL", os.devnull)).open("a", buffering=1) as journal:
        print("start", Path.cwd().parent.name, os.getpid(), file=journal)
        name, low, high = values.get("when", ["power", -np.inf, np.inf])
        fault = os.environ.get("TOY_FAULT", values.get("fault")) if low < values.get(name, 0) < high else None
        print(f"toy solver: {fault or 'all is well'}", flush=True)
        if fault == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            print("child", Path.cwd().parent.name, child.pid, file=journal)
            time.sleep(600)
        if fault in ("crash", "silent"):
            sys.exit(3 if fault == "crash" else 0)
        write(values)
        if fault == "nan":
            Path("modes.csv").write_text(Path("modes.csv").read_text() + "1,nan,1X+,nan\n")
        print("end", Path.cwd().parent.name, os.getpid(), file=journal)


if __name__ == "__main__":
    main()
