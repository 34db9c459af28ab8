"""Decks updated from simulated tests whose truth comes from other code, or from a finer mesh."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from commands import ROOT, frfupdate
from deck_formats import needs_ccx, needs_mystran
from numpy.polynomial import legendre
from scipy import linalg, sparse
from simulated_tests.dynamics import KEPT_MODES, Response
from simulated_tests.elements import PlateElement, assemble
from simulated_tests.meshes import DENSITY, MODULUS, POISSON, PlateMesh

from frfupdate import api
from frfupdate.core.results import Results
from frfupdate.formats.calculix.dat import read_frequencies
from frfupdate.report.numbers import figure

SIDES = np.array([0.3, 0.18])


def assert_recovered(results, truth, tolerance):
    table = results.parameters.set_index("parameter").loc[list(truth)]
    assert table["updated"].tolist() == pytest.approx(list(truth.values()), rel=tolerance)
    assert (table["interval_low"] < list(truth.values())).all()
    assert (table["interval_high"] > list(truth.values())).all()
    assert results.pairs["mode"].notna().all()


def saved(folder, study):
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


@needs_ccx
@pytest.mark.long
def test_the_bracket_from_its_files_to_a_deck_that_runs(tmp_path):
    folder = shutil.copytree(
        ROOT / "examples/bracket", tmp_path / "a bracket", ignore=shutil.ignore_patterns("results")
    )
    assert len((folder / "study.yaml").read_text().splitlines()) <= 25
    frfupdate("run", folder / "study.yaml", "--cores", "1")
    results = Results.open(folder / "results")
    assert_recovered(results, {"modulus": 200e9, "plate": 0.0042, "strip": 0.00285}, 0.03)
    assert len(results.pairs) == 10 and results.pairs["mac"].min() > 0.98
    assert len(list((folder / "results/runs").iterdir())) <= 20
    assert set(results.shapes["test_mode"]) == set(results.pairs["test_mode"])
    first = results.points.set_index("point").loc[1]
    assert first[["x", "y", "z"]].tolist() == pytest.approx([0.012, 0.014, 0.002], abs=0.004)

    solver = folder / "results/updated_model/solver"
    assert (solver / "mesh.inp").read_bytes() == (folder / "mesh.inp").read_bytes()
    subprocess.run(["ccx", "-i", "bracket"], cwd=solver, check=True, capture_output=True)
    elastic_hz = list(read_frequencies(solver / "bracket.dat").values())[6:16]
    assert elastic_hz == pytest.approx(results.modes["updated_hz"][:10].tolist(), rel=1e-5)


@needs_ccx
@pytest.mark.long
def test_the_aircraft_as_tested_and_as_exported(test_data, tmp_path):
    folder = shutil.copytree(
        ROOT / "examples/garteur", tmp_path / "garteur", ignore=shutil.ignore_patterns("data", "results")
    )
    shutil.copytree(test_data / "measured/garteur", folder / "data", copy_function=shutil.copyfile)
    said = frfupdate("run", folder / "study.yaml").stdout
    results = Results.open(folder / "results")
    pairs = results.pairs
    assert pairs["mode"].notna().sum() == 9
    assert pairs["mac"].mean() >= 0.9
    assert (pairs["updated_hz"] / pairs["test_hz"] - 1).abs().mean() <= 0.015

    exported = folder / "results/updated_model/solver"
    subprocess.run(["ccx", "-i", "garteur"], cwd=exported, check=True, capture_output=True)
    elastic_hz = np.array(list(read_frequencies(exported / "garteur.dat").values()))[6:]
    assert elastic_hz[pairs["mode_exported"].to_numpy(int) - 1] == pytest.approx(
        pairs["exported_hz"].tolist(), rel=1e-4
    )

    # The difference between the two is the sensors' mass, which is listed wherever the pairs are.
    assert (pairs["exported_hz"] / pairs["updated_hz"]).max() > 1.01
    (mass,) = results.test_errors.query("error == 'sensor_mass' and applied")["value"]
    page = (folder / "results/report.html").read_text(encoding="utf-8")
    for text in " ".join(said.split()), page:
        assert "as exported" in text and f"{1000 * mass:.1f} g" in text
    assert all(f">{figure(hz, 5)}</td>" in page for hz in pairs["exported_hz"][:3])

    frfupdate("modes", folder / "study.yaml", folder / "modes.csv")
    study = yaml.safe_load((folder / "study.yaml").read_text())
    del study["weights"]
    pairs = api.update(
        saved(folder, study | {"measurements": [{"modes": "modes.csv", "exclude": ["1302Y"]}]})
    ).pairs
    assert pairs["mode"].notna().sum() == 9
    assert pairs["mac"].mean() >= 0.9
    assert (pairs["updated_hz"] / pairs["test_hz"] - 1).abs().mean() <= 0.015


def stepped_plate(thicknesses):
    """A free plate of Kirchhoff elements, whose halves have those thicknesses."""
    counts = np.array([30, 18])
    mesh = PlateMesh(SIDES, 1.0, counts)
    thickness = np.where(mesh.centres[:, 0] < SIDES[0] / 2, *thicknesses)
    masses = thickness[:, None, None] * PlateElement(SIDES / counts).mass(DENSITY)
    return mesh, mesh.stiffness(thickness**3), assemble(masses, mesh.equations, mesh.size)


def bulk_plate(across=24, up=14):
    lines = ["SOL 103", "CEND", "METHOD = 1", "BEGIN BULK", "EIGRL,1,,,12"]
    for i, j in np.ndindex(across + 1, up + 1):
        lines.append(f"GRID,{1 + i * (up + 1) + j},,{300 * i / across:.4f},{180 * j / up:.4f},0.")
    for number, (i, j) in enumerate(np.ndindex(across, up), 1):
        grid = 1 + i * (up + 1) + j
        lines.append(
            f"CQUAD4,{number},{1 + 2 * i // across},{grid},{grid + up + 1},{grid + up + 2},{grid + 1}"
        )
    lines += [
        "PSHELL,1,1,2.,1,,1",
        "PSHELL,2,1,3.,1,,1",
        f"MAT1,1,{MODULUS / 1e6},,{POISSON},7.85-9",
        "ENDDATA",
        "",
    ]
    return "\n".join(lines)


@needs_mystran
def test_a_nastran_plate_of_two_thicknesses_tested_off_its_nodes(tmp_path):
    truth = {"thin": 0.00188, "thick": 0.0032}
    random = np.random.default_rng(0)
    mesh, stiffness, mass = stepped_plate(truth.values())
    places = SIDES * [(x, y) for x in (0.03, 0.31, 0.66, 0.97) for y in (0.06, 0.57, 0.93)]
    rows = sparse.vstack([mesh.motion(random.normal(place, 0.001)) for place in places], format="csr")
    lines = np.arange(50.0, 720)
    frfs = Response(stiffness, mass, np.full(KEPT_MODES, 0.005), rows[[0]], rows)(lines)[0]
    frfs *= random.normal(1, 0.02, frfs.shape)
    forces = np.repeat([f"{point}Z" for point in range(101, 113)], len(lines))
    table = {"frequency_hz": np.tile(lines, len(places)), "response": "101Z", "reference": forces}
    pd.DataFrame(table | {"real": frfs.real.ravel(), "imag": frfs.imag.ravel()}).to_csv(
        tmp_path / "frfs.csv", index=False
    )
    points = {"point": range(101, 113), "x": places[:, 0], "y": places[:, 1], "z": 0.0}
    pd.DataFrame(points).to_csv(tmp_path / "points.csv", index=False)
    (tmp_path / "plate.bdf").write_text(bulk_plate())
    properties = [{"elements": 1, "thickness": "thin"}, {"elements": 2, "thickness": "thick"}]
    study = {
        "model": {
            "kind": "deck",
            "file": "plate.bdf",
            "units": "mm-tonne-s",
            "properties": properties,
            "damping": "measured",
        },
        "parameters": {
            "thin": {"initial": 0.002, "bounds": [0.0015, 0.0025]},
            "thick": {"initial": 0.003, "bounds": [0.0024, 0.0036]},
        },
        "measurements": [{"file": "frfs.csv", "quantity": "accelerance"}],
        "test": {"geometry": "points.csv"},
    }
    assert_recovered(api.update(saved(tmp_path, study)), truth, 0.02)


LAMINATE_THICKNESS = 0.002
LAMINATE_DENSITY = 1900.0
LAMINATE_POISSON = 0.25


def orthotropic_modes(moduli, places, terms=12):
    """A free Kirchhoff plate's eigenvalues and (place, mode) shapes, by Rayleigh and Ritz."""
    e1, e2, g12 = moduli
    nodes, weights = legendre.leggauss(terms + 1)

    def polynomials(at, order, side):
        return legendre.legval(at, legendre.legder(np.eye(terms), order)).T * (2 / side) ** order

    def derivative(by_x, by_y):
        return np.kron(polynomials(nodes, by_x, SIDES[0]), polynomials(nodes, by_y, SIDES[1]))

    def integral(first, second):
        return (derivative(*first).T * np.kron(weights, weights) * SIDES.prod() / 4) @ derivative(*second)

    coupling = LAMINATE_POISSON * e2 * integral((2, 0), (0, 2))
    bending = e1 * integral((2, 0), (2, 0)) + e2 * integral((0, 2), (0, 2)) + coupling + coupling.T
    stiffness = bending / (1 - LAMINATE_POISSON**2 * e2 / e1) + 4 * g12 * integral((1, 1), (1, 1))
    mass = LAMINATE_DENSITY * LAMINATE_THICKNESS * integral((0, 0), (0, 0))
    eigenvalues, shapes = linalg.eigh(stiffness * LAMINATE_THICKNESS**3 / 12, mass)
    at = 2 * np.array(places) / SIDES - 1
    return np.abs(eigenvalues), np.array(
        [np.kron(polynomials(x, 0, 1), polynomials(y, 0, 1)) for x, y in at]
    ) @ shapes


def solid_plate(across=9, up=6):
    """One layer of quadratic bricks, of a material that is not yet known well."""
    ring = [(0, 0), (2, 0), (2, 2), (0, 2)]
    edges = [(1, 0), (2, 1), (1, 2), (0, 1)]
    steps = [(x, y, z) for level in (ring, edges) for z in (0, 2) for x, y in level] + [
        (x, y, 1) for x, y in ring
    ]
    nodes = {}
    elements = []
    for number, (i, j) in enumerate(np.ndindex(across, up), 1):
        own = [number, *(nodes.setdefault((2 * i + x, 2 * j + y, z), len(nodes) + 1) for x, y, z in steps)]
        elements += [", ".join(map(str, own[:16])) + ",", ", ".join(map(str, own[16:]))]
    step = np.array([*SIDES / (across, up), LAMINATE_THICKNESS]) / 2
    lines = [
        "*NODE",
        *(f"{node}, " + ", ".join(f"{each:.8g}" for each in step * key) for key, node in nodes.items()),
    ]
    lines += [
        "*ELEMENT, TYPE=C3D20R, ELSET=PLATE",
        *elements,
        "*MATERIAL, NAME=LAMINATE",
        "*ELASTIC, TYPE=ENGINEERING CONSTANTS",
    ]
    lines += [
        f"36.e9, 11.e9, 11.e9, {LAMINATE_POISSON}, 0.25, 0.35, 4.e9, 4.e9",
        "4.e9",
        "*DENSITY",
        str(LAMINATE_DENSITY),
    ]
    return "\n".join([*lines, "*SOLID SECTION, ELSET=PLATE, MATERIAL=LAMINATE", ""])


@needs_ccx
def test_an_orthotropic_solid_from_the_records_of_one_hammer_point_and_one_sensor(tmp_path):
    truth = {"E1": 39e9, "E2": 9.8e9, "G12": 4.5e9}
    random = np.random.default_rng(0)
    places = [(0.006, 0.005), (0.292, 0.008)]
    eigenvalues, (at_hammer, at_sensor) = orthotropic_modes(truth.values(), places)
    rate = 4096
    time = np.arange(4 * rate) / rate
    omega = 2 * np.pi * np.fft.rfftfreq(len(time), 1 / rate)[:, None] + 1e-3
    accelerance = (
        -(omega**2)
        / (eigenvalues - omega**2 + 0.02j * np.sqrt(eigenvalues) * omega)
        @ (at_hammer * at_sensor)
    )
    for hit in range(3):
        force = random.uniform(40, 60) * np.exp(-(((time - 0.02) / 0.0004) ** 2))
        response = np.fft.irfft(np.fft.rfft(force) * accelerance)
        record = np.column_stack(
            [force + random.normal(0, 0.002, len(time)), response + random.normal(0, 0.02, len(time))]
        )
        np.savetxt(tmp_path / f"hit{hit}.csv", record, "%.6g", ",")
    (tmp_path / "plate.inp").write_text(solid_plate())
    rows = [f"{point},{x},{y},{LAMINATE_THICKNESS}" for point, (x, y) in enumerate(places, 1)]
    (tmp_path / "points.csv").write_text("\n".join(["point,x,y,z", *rows]))
    initial = {"E1": 36e9, "E2": 11e9, "G12": 4e9}
    records = {
        "records": [f"hit{hit}.csv" for hit in range(3)],
        "rate": rate,
        "columns": ["force", "response"],
    }
    study = {
        "model": {
            "kind": "deck",
            "file": "plate.inp",
            "properties": [{"material": "laminate"} | {name: name for name in truth}],
            "damping": "measured",
        },
        "parameters": {
            name: {"initial": value, "bounds": [0.7 * value, 1.3 * value]} for name, value in initial.items()
        },
        "measurements": [records | {"unit": "m/s^2/N", "response": "2Z", "reference": "1Z"}],
        "test": {"geometry": "points.csv"},
        "band": [30, 400],
    }
    assert_recovered(api.update(saved(tmp_path, study)), truth, 0.02)
