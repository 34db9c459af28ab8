"""Simulated structures that can be tested several times by the same sensors, and the studies that model them.

Every test has the everyday errors: calibration, places, the sensors' mass, a window and noise.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from . import errors, kinds
from .cases import frame_model
from .dynamics import KEPT_MODES, Response
from .meshes import DENSITY, MODULUS, NODE_DOFS, POISSON, RIGID, PlateMesh
from .structures import Structure, beam, frame

PLATE_SIDES = np.array([0.45, 0.25])
PLATE_THICKNESS = 0.003
PLATE_CELLS = (12, 8)
# Up to so far from a regular grid, so that no point lies on a node.
OFF_THE_GRID = 0.012


@cache
def cantilever_plate():
    """Clamped along X = 0, with two sensors and a hammer that roves over 20 points."""
    truth = PlateMesh(PLATE_SIDES, PLATE_THICKNESS, np.multiply(PLATE_CELLS, 3))
    grid = np.array([(x, y) for x in np.linspace(0.08, 0.43, 5) for y in np.linspace(0.02, 0.23, 4)])
    places = (grid + np.random.default_rng(0).uniform(-OFF_THE_GRID, OFF_THE_GRID, grid.shape)).round(4)
    points = [(tuple(place), "Z") for place in places.tolist()]
    return Structure(None, truth, [], [points[7], points[16]], points, (6, 460), 0.5, 9, (0.005, 0.015), 0.0)


RIGS = {"beam": beam, "frame": frame, "plate": cantilever_plate}


@dataclass(frozen=True)
class State:
    """The structure as it is for one test."""

    factors: np.ndarray  # of each true element's stiffness
    density: float
    clamp: float | None = RIGID  # its rotational stiffness, for a plate at each node; None if free
    masses: tuple = ()  # each a place and its kg


class Rig:
    """One specimen with its sensors, whose errors stay from test to test."""

    def __init__(self, name, rng):
        self.structure = structure = RIGS[name]()
        self.is_plate = name == "plate"
        self.rng = rng
        self.modulus = MODULUS * rng.uniform(0.92, 1.08)
        factors = np.full(len(structure.truth.elements), self.modulus / MODULUS)
        self.sound = State(factors, DENSITY * rng.uniform(0.96, 1.04))
        self.ratios = rng.uniform(*structure.damping) * rng.uniform(0.7, 1.3, KEPT_MODES)
        self.sensors = [(rng.normal(place, kinds.PLACE), axis) for place, axis in structure.sensors]
        self.hits = structure.forces, kinds.PLACE  # where the hammer aims, and its scatter from test to test
        self.sensor_mass = rng.uniform(*kinds.SENSOR_MASS)
        self.gains = rng.normal(1, kinds.CALIBRATION, (len(self.sensors), 1, 1)) * rng.normal(
            1, kinds.CALIBRATION
        )

    def matrices(self, state):
        mesh = self.structure.truth
        stiffness = mesh.stiffness(state.factors)
        if state.clamp is not None and self.is_plate:
            springs = np.zeros((len(mesh.nodes), NODE_DOFS))
            springs[mesh.nodes[:, 0] == 0] = RIGID, RIGID, state.clamp
            stiffness += sparse.diags_array(springs.ravel())
        elif state.clamp is not None:
            stiffness += mesh.clamps(state.clamp)
        mass = mesh.mass(state.density)
        for place, kg in state.masses:
            mass += kg * errors.at_places(mesh, [place])
        return stiffness, mass

    def true_frfs(self, state, responses, references, lines=None):
        """Of the bare structure, by response, reference and line."""
        return Response(*self.matrices(state), self.ratios, self._rows(responses), self._rows(references))(
            self.structure.lines if lines is None else lines
        )

    def write_test(self, path, state):
        """As an FRF table. Returns the key of a study that names it."""
        structure = self.structure
        stiffness, mass = self.matrices(state)
        mass += self.sensor_mass * errors.at_places(structure.truth, [place for place, _ in self.sensors])
        aims, scatter = self.hits
        blows = [(self.rng.normal(place, scatter), axis) for place, axis in aims]
        response = Response(stiffness, mass, self.ratios, self._rows(self.sensors), self._rows(blows))
        decay = -np.log(self.rng.uniform(*kinds.WINDOW_END)) * structure.step
        frfs = errors.noisy(self.gains * response(structure.lines, decay), self.rng)
        levels = (
            list(map(self.label, structure.sensors)),
            list(map(self.label, structure.forces)),
            structure.lines,
        )
        table = pd.MultiIndex.from_product(levels, names=["response", "reference", "frequency_hz"]).to_frame()
        table.assign(quantity="accelerance", real=frfs.real.ravel(), imag=frfs.imag.ravel()).to_parquet(
            path, index=False
        )
        return {"measurements": [{"file": path.name}]}

    def label(self, point):
        place, axis = point
        number = (
            self.structure.forces.index(point) + 1 if self.is_plate else self.structure.model.node_at(place)
        )
        return f"{number}{axis}+"

    def study(self, folder, zones=(1, 1), element="S8R"):
        """With the modulus and the density as its parameters, and without measurements."""
        parameters = {
            "modulus": {"initial": MODULUS, "bounds": [0.6 * MODULUS, 1.4 * MODULUS]},
            "density": {"initial": DENSITY, "bounds": [6000.0, 10000.0]},
        }
        if not self.is_plate:
            model = frame_model(self.structure.model, [1.0] * 4) | {"damping": "measured"}
            model["materials"]["steel"]["E"] = "modulus"
            return {"model": model, "parameters": parameters}
        (folder / "plate.inp").write_text(plate_deck(zones, element))
        rows = [
            (number, *place, PLATE_THICKNESS / 2)
            for number, (place, _) in enumerate(self.structure.forces, 1)
        ]
        pd.DataFrame(rows, columns=["point", "x", "y", "z"]).to_csv(folder / "points.csv", index=False)
        properties = [{"material": "STEEL", "E": "modulus", "density": "density"}]
        model = {"kind": "deck", "file": "plate.inp", "properties": properties, "damping": "measured"}
        return {"model": model, "parameters": parameters, "test": {"geometry": "points.csv"}}

    def weakened(self, inside, factor):
        """The sound state with that factor on the true elements that are `inside`."""
        return replace(self.sound, factors=self.sound.factors * np.where(inside, factor, 1.0))

    def _rows(self, points):
        mesh = self.structure.truth
        return sparse.vstack(
            [errors.pointing(mesh, np.array(place), axis, 0, self.rng) for place, axis in points],
            format="csr",
        )


def zone_of(places, zones):
    """The number, from 0, of the plate's zone in which each lies."""
    column, row = (np.atleast_2d(places)[:, :2] / PLATE_SIDES * zones).astype(int).T
    return column * zones[1] + row


def plate_deck(zones, element):
    """Shells of four or eight nodes, with a set for each zone."""
    steps = [(0, 0), (2, 0), (2, 2), (0, 2), (1, 0), (2, 1), (1, 2), (0, 1)][: int(element[1])]
    half_cell = PLATE_SIDES / PLATE_CELLS / 2
    nodes = {}
    sets = {}
    for number, cell in enumerate(np.ndindex(PLATE_CELLS), 1):
        corners = [nodes.setdefault(tuple(np.multiply(cell, 2) + step), len(nodes) + 1) for step in steps]
        (zone,) = zone_of((np.multiply(cell, 2) + 1) * half_cell, zones)
        sets.setdefault(zone, []).append(", ".join(map(str, [number, *corners])))
    lines = [
        "*NODE",
        *(f"{number}, {i * half_cell[0]:.8g}, {j * half_cell[1]:.8g}, 0" for (i, j), number in nodes.items()),
    ]
    for zone, elements in sets.items():
        lines += [f"*ELEMENT, TYPE={element}, ELSET=ZONE{zone}", *elements]
    lines += ["*ELSET, ELSET=PLATE", *(f"ZONE{zone}" for zone in sets)]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", f"{MODULUS}, {POISSON}", "*DENSITY", f"{DENSITY}"]
    lines += ["*SHELL SECTION, ELSET=PLATE, MATERIAL=STEEL", f"{PLATE_THICKNESS}", "*BOUNDARY"]
    return "\n".join([*lines, *(f"{number}, 1, 6" for (i, _), number in nodes.items() if i == 0), ""])
