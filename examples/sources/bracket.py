"""Writes examples/bracket: a shell mesh in mm, and a simulated hammer test of the part that it stands for.

The part itself is a finer mesh of bricks, solved by CalculiX. Nothing of frfupdate is used.
"""

import re
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from meshing import Mesh, boxes, divided
from scipy import linalg
from scipy.interpolate import RBFInterpolator
from universal_file import write_test

FOLDER = Path(__file__).parents[1] / "bracket"
# The drawing, in mm. A strip stands on the plate, and its top is bent over.
LENGTH = 300
WIDTH = 180
WALL_X = 80
STRIP_YS = (30, 130)
HEIGHT = 90
FLANGE = 90
SLOPE = np.radians(30)
ALONG_FLANGE = np.array([np.cos(SLOPE), 0, np.sin(SLOPE)])
FLANGE_NORMAL = np.array([-np.sin(SLOPE), 0, np.cos(SLOPE)])

# The truth, where the deck has 4 mm, 3 mm and 210 GPa.
PLATE = 4.2
STRIP = 2.85
MODULUS = 200_000.0
DENSITY = 7.85e-9
MODES = 90

SENSORS = (1, 26)
SENSOR_MASS = 0.008  # kg
MISPLACEMENT = 2.0  # mm; a standard deviation along the face
CALIBRATION = 0.02
NOISE = 0.02
LINES = np.arange(0, 1001.0)  # Hz
# The test's own axes, as rows, and its origin.
TEST_AXES = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
TEST_ORIGIN = np.array([150, -20, -50])


def shell_mesh():
    mesh = Mesh()
    for corners in boxes(divided([0, WALL_X, LENGTH], 20), divided([0, *STRIP_YS, WIDTH], 20), [0, 1]):
        mesh.add("PLATE", corners[:4])
    profile = [np.array([WALL_X, 0, z]) for z in divided([0, 10, HEIGHT], 20)]
    profile += [profile[-1] + step * ALONG_FLANGE for step in divided([0, FLANGE], 20)[1:]]
    for number, (start, end) in enumerate(pairwise(profile)):
        for near, far in pairwise(np.outer(divided(STRIP_YS, 20), [0, 1, 0])):
            mesh.add("WELD" if number == 0 else "STRIP", [start + near, end + near, end + far, start + far])
    return mesh


def solid_mesh():
    mesh = Mesh()
    half = STRIP / 2
    ys = divided([0, *STRIP_YS, WIDTH], 10)
    xs = divided([0, WALL_X - 4, WALL_X - half, WALL_X, WALL_X + half, WALL_X + 4, LENGTH], 10)
    for corners in boxes(xs, ys, [-PLATE / 2, 0, PLATE / 2]):
        mesh.add("PART", corners)
    # Each station of the strip is its middle, and the step from there to its outer face.
    outward = np.array([-1.0, 0, 0])
    mitre = (outward + FLANGE_NORMAL) / (1 + outward @ FLANGE_NORMAL)
    heights = divided([PLATE / 2, PLATE / 2 + 2, HEIGHT], 8)
    stations = [(np.array([WALL_X, 0, z]), half * (mitre if z == HEIGHT else outward)) for z in heights]
    stations += [
        (stations[-1][0] + step * ALONG_FLANGE, half * FLANGE_NORMAL) for step in divided([0, FLANGE], 8)[1:]
    ]
    for (start, first), (end, second) in pairwise(stations):
        for near, far in pairwise(np.outer(divided(STRIP_YS, 10), [0, 1, 0])):
            for outer, inner in (1, 0), (0, -1):
                corners = [(outer, near), (inner, near), (inner, far), (outer, far)]
                ends = ((start, first), (end, second))
                mesh.add("PART", [middle + side * step + y for middle, step in ends for side, y in corners])
    return mesh


def test_points():
    """Each point's place on an outer face, and that face's normal."""
    on_plate = [(12, 14), (10, 92), (14, 166), (55, 60), (110, 12), (115, 168), (150, 95), (195, 15)]
    on_plate += [(200, 165), (225, 70), (245, 125), (288, 12), (290, 88), (286, 168)]
    points = [((x, y, PLATE / 2), (0, 0, 1)) for x, y in on_plate]
    points += [
        ((WALL_X - STRIP / 2, y, z), (-1, 0, 0))
        for y, z in [(40, 35), (120, 40), (80, 60), (38, 80), (122, 78)]
    ]
    for step, y in (20, 80), (30, 38), (35, 122), (60, 75), (80, 40), (82, 85), (80, 121):
        points.append(((WALL_X, y, HEIGHT) + step * ALONG_FLANGE + STRIP / 2 * FLANGE_NORMAL, FLANGE_NORMAL))
    return [np.array(each, float) for each in zip(*points, strict=True)]


def solve(mesh):
    """The eigenvalues, and the (node, axis, mode) shapes at unit modal mass in kg."""
    material = f"*MATERIAL, NAME=STEEL\n*ELASTIC\n{MODULUS}, 0.3\n*DENSITY\n{DENSITY}\n"
    step = f"*STEP\n*FREQUENCY\n{MODES}\n*NODE PRINT, NSET=NALL\nU\n*END STEP\n"
    with tempfile.TemporaryDirectory() as folder:
        deck = mesh.keywords() + material + "*SOLID SECTION, ELSET=PART, MATERIAL=STEEL\n" + step
        Path(folder, "part.inp").write_text(deck)
        subprocess.run(["ccx", "-i", "part"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        table, *shapes = Path(folder, "part.dat").read_text().split("displacements (vx,vy,vz)")

    def rows(text):
        return re.findall(r"^ +\d+ +(\S+E\S+) +(\S+) +(\S+)", text, re.MULTILINE)

    eigenvalues = np.array(rows(table)[:MODES], float)[:, 0]
    eigenvalues[:6] = 0
    return eigenvalues, np.stack([np.array(rows(each), float) for each in shapes], axis=2) / np.sqrt(1000)


def motion_at(place, normal, nodes, shapes):
    """(axis, mode), interpolated between the nearest nodes of the face."""
    along = linalg.null_space(normal[None])
    on_face = np.flatnonzero(np.abs((nodes - place) @ normal) < 1e-3)
    near = on_face[np.argsort(np.linalg.norm(nodes[on_face] - place, axis=1), kind="stable")[:25]]
    return RBFInterpolator((nodes[near] - place) @ along, shapes[near], kernel="quintic")(np.zeros((1, 2)))[0]


def main():
    (FOLDER / "mesh.inp").write_text(shell_mesh().keywords())
    random = np.random.default_rng(0)
    solid = solid_mesh()
    eigenvalues, shapes = solve(solid)
    places, normals = test_points()
    nodes = np.array(list(solid.nodes))
    motions = []
    for place, normal in zip(places, normals, strict=True):
        slip = linalg.null_space(normal[None]) @ random.normal(0, MISPLACEMENT, 2)
        motions.append(motion_at(place + slip, normal, nodes, shapes))
    sensors = np.array(SENSORS) - 1
    loaded = np.vstack([motions[sensor] for sensor in sensors])
    eigenvalues, mixing = linalg.eigh(np.diag(eigenvalues), np.eye(MODES) + SENSOR_MASS * loaded.T @ loaded)
    readings = np.einsum("pa,pam->pm", normals, motions) @ mixing

    natural = np.sqrt(np.abs(eigenvalues))[:, None]
    ratios = random.uniform(0.003, 0.008, (MODES, 1))
    omega = 2 * np.pi * np.maximum(LINES, 1e-3)
    resonances = -(omega**2) / (natural**2 - omega**2 + 2j * ratios * natural * omega)
    frfs = np.einsum("sm,pm,ml->spl", readings[sensors], readings, resonances)
    frfs *= random.normal(1, CALIBRATION, (len(sensors), 1, 1)) * random.normal(1, CALIBRATION)
    frfs *= 1 + NOISE * (random.standard_normal((*frfs.shape, 2)) @ [1, 1j]) / np.sqrt(2)

    slanted = np.array([ALONG_FLANGE, (0, 1, 0), FLANGE_NORMAL]) @ TEST_AXES.T
    chains = [[1, 2, 3, 6, 9, 14, 13, 12, 8, 5, 1], [15, 18, 21, 24, 25, 26, 22, 19, 16, 15]]
    in_test_axes = (places - TEST_ORIGIN) @ TEST_AXES.T / 1000
    write_test(
        FOLDER / "test.uff", in_test_axes, normals @ TEST_AXES.T, slanted, chains, SENSORS, LINES, frfs
    )
    volume = LENGTH * WIDTH * PLATE + (HEIGHT - PLATE / 2 + FLANGE) * np.ptp(STRIP_YS) * STRIP
    print(
        f"It weighs {1000 * DENSITY * volume:.4f} kg. Its modes, in Hz:",
        (natural[6:22, 0] / (2 * np.pi)).round(1),
    )


if __name__ == "__main__":
    main()
