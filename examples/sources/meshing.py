"""Small quadratic meshes as CalculiX keywords. Elements that meet at a place share its node."""

from itertools import pairwise, product

import numpy as np

# The corners between which each further node lies.
SHELL_EDGES = [(0, 1), (1, 2), (2, 3), (3, 0)]
BRICK_EDGES = [*SHELL_EDGES, (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7)]
MOST_IN_A_LINE = 16


def divided(breaks, longest):
    """Those coordinates, with others between them so that no step is longer."""
    parts = [np.linspace(a, b, int(np.ceil((b - a) / longest - 1e-9)) + 1) for a, b in pairwise(breaks)]
    return np.unique(np.concatenate(parts).round(9))


def boxes(xs, ys, zs):
    """The eight corners of each cell of a grid."""
    for (x0, x1), (y0, y1), (z0, z1) in product(pairwise(xs), pairwise(ys), pairwise(zs)):
        yield np.array([(x, y, z) for z in (z0, z1) for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))])


class Mesh:
    def __init__(self):
        self.nodes = {}  # numbers by place
        self.elements = {}  # lists of nodes, by type and set

    def node(self, place):
        return self.nodes.setdefault(tuple(np.round(place, 6) + 0.0), len(self.nodes) + 1)

    def add(self, name, corners):
        """A shell of four corners, a brick of eight, or a point mass of one."""
        corners = np.array(corners, float)
        kind, edges = {1: ("MASS", []), 4: ("S8R", SHELL_EDGES), 8: ("C3D20R", BRICK_EDGES)}[len(corners)]
        places = [*corners, *((corners[a] + corners[b]) / 2 for a, b in edges)]
        self.elements.setdefault((kind, name), []).append([self.node(place) for place in places])

    def keywords(self):
        lines = ["*NODE, NSET=NALL"]
        lines += [f"{number}, {x:.8g}, {y:.8g}, {z:.8g}" for (x, y, z), number in self.nodes.items()]
        count = 0
        for (kind, name), elements in self.elements.items():
            lines.append(f"*ELEMENT, TYPE={kind}, ELSET={name}")
            for nodes in elements:
                count += 1
                numbers = list(map(str, [count, *nodes]))
                rows = [
                    numbers[start : start + MOST_IN_A_LINE]
                    for start in range(0, len(numbers), MOST_IN_A_LINE)
                ]
                lines.append(",\n".join(", ".join(row) for row in rows))
        return "\n".join(lines) + "\n"
