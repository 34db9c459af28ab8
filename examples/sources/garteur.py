"""Writes examples/garteur/mesh.inp: the aircraft as quadratic bricks, in metres."""

from pathlib import Path

import numpy as np
from meshing import Mesh, boxes, divided

# Each part's extent along X, along Y on either side of the fuselage, and along Z. Later ones take precedence.
PARTS = [
    ("FUSELAGE", (0, 1.5), (0, 0.025), (0, 0.15)),
    ("WING_JOINT", (0.53, 0.67), (0, 0.035), (0.15, 0.166)),
    ("WING", (0.55, 0.65), (0, 1.0), (0.166, 0.176)),
    ("WING_ROOT", (0.55, 0.65), (0, 0.035), (0.166, 0.176)),
    ("LAYER", (0.574, 0.65), (0, 0.85), (0.176, 0.177)),
    ("TIPS", (0.4, 0.8), (0.9, 1.0), (0.176, 0.186)),
    ("FIN", (1.4, 1.5), (0, 0.005), (0.15, 0.45)),
    ("FIN_ROOT", (1.4, 1.5), (0, 0.005), (0.15, 0.186)),
    ("TAILPLANE", (1.4, 1.5), (0, 0.2), (0.45, 0.46)),
]
MASSES = {
    "LEFT_MASS": [(0.42, 0.93, 0.186)],
    "RIGHT_MASS": [(0.42, -0.93, 0.186)],
    "TAIL_MASS": [(1.4, 0, 0.45), (1.5, 0, 0.45)],
}
XS = np.union1d(divided([0, 0.4, 0.42, 0.53, 0.55, 0.65, 0.67, 0.8, 1.4, 1.5], 0.15), [0.574, 0.612, 1.45])
HALF_YS = np.append(divided([0.005, 0.025, 0.035, 0.2, 0.85], 0.085), [0.9, 0.93, 1.0])
YS = np.append(-HALF_YS[::-1], HALF_YS)
ZS = divided([0, 0.15, 0.166, 0.176, 0.177, 0.186, 0.45, 0.46], 0.08)


def main():
    mesh = Mesh()
    for corners in boxes(XS, YS, ZS):
        centre = np.abs(corners.mean(axis=0))
        inside = [
            name
            for name, *extents in PARTS
            if all(a <= c <= b for c, (a, b) in zip(centre, extents, strict=True))
        ]
        if inside:
            mesh.add(inside[-1], corners)
    for name, places in MASSES.items():
        for place in places:
            assert place in mesh.nodes, place
            mesh.add(name, [place])
    (Path(__file__).parents[1] / "garteur" / "mesh.inp").write_text(mesh.keywords())


if __name__ == "__main__":
    main()
