"""`kind: modes`: simulated tests of real solvers' results, in axes and units of their own."""

import importlib.util

import numpy as np
import pandas as pd
import pytest
from commands import frfupdate
from scipy.spatial.transform import Rotation

from frfupdate import api
from frfupdate.cli.init_study.study import init_study
from frfupdate.core.results import Results
from frfupdate.errors import InputError
from frfupdate.formats.result_files import read_results

TURN = Rotation.from_euler("ZYX", [35, -70, 110], degrees=True).as_matrix()
SLINCH = 175.1268  # kg


def simulate(folder, results, nodes, metres, kilograms, top_hz):
    """Triaxial accelerances at those nodes for two forces, with 1 % of damping and 2 % of noise."""
    generator = np.random.default_rng(0)
    places = metres * results.mesh.places[results.mesh.rows(nodes)] @ TURN.T + [3.0, -1.0, 0.5]
    points = pd.DataFrame(1000 * places, columns=["x [mm]", "y [mm]", "z [mm]"])
    points.insert(0, "point", 101 + np.arange(len(nodes)))
    points.to_csv(folder / "points.csv", index=False)
    shapes = results.shapes[:, np.searchsorted(results.nodes, nodes), :3] @ TURN.T / kilograms**0.5
    shapes = shapes.reshape(len(shapes), -1)
    labels = [f"{point}{axis}+" for point in points["point"] for axis in "XYZ"]
    hz = np.linspace(top_hz / 10, top_hz, 300)
    natural_hz = 0.97 * results.natural_hz[:, None]
    poles = -(hz**2) / (natural_hz**2 - hz**2 + 0.02j * natural_hz * hz)
    tables = []
    for reference in 0, 4:
        for row, label in enumerate(labels):
            values = (shapes[:, row] * shapes[:, reference]) @ poles
            values *= 1 + 0.02 * (generator.normal(size=len(hz)) + 1j * generator.normal(size=len(hz)))
            columns = {"response": label, "reference": labels[reference], "quantity": "accelerance"}
            tables.append(
                pd.DataFrame({"frequency_hz": hz, **columns, "real": values.real, "imag": values.imag})
            )
    pd.concat(tables).to_csv(folder / "test.csv", index=False)


def assert_paired(results, count):
    assert len(results.pairs) == count and results.pairs["mac_initial"].min() > 0.98
    assert results.pairs["initial_hz"].to_numpy() == pytest.approx(results.pairs["test_hz"] / 0.97, rel=2e-3)
    assert len(results.faces) and len(results.shapes)


def test_from_an_op2_and_a_test_to_a_check(tmp_path, test_data):
    path = test_data / "solvers/pyNastran/mode_solid_shell_bar.op2"
    simulate(
        tmp_path,
        read_results(path, with_mesh=True),
        np.array([13, 9, 12, 5, 8, 1, 3, 15, 17, 20]),
        0.0254,
        SLINCH,
        150,
    )
    frfupdate("init", ".", "--model", path, "--test", "test.csv", "--geometry", "points.csv", cwd=tmp_path)
    frfupdate("check", tmp_path / "study.yaml")
    assert_paired(Results.open(tmp_path / "results/check"), 3)
    assert "MSC Nastran" in (tmp_path / "results/check/report.html").read_text()
    with pytest.raises(InputError, match="cannot be updated"):
        api.update(tmp_path / "study.yaml")


@pytest.mark.skipif(not importlib.util.find_spec("ansys"), reason="the extra is not installed")
def test_from_an_rst_and_a_test_to_a_check_and_a_study_for_ansys(tmp_path, test_data):
    path = test_data / "solvers/pymapdl-reader/beam_modal_cantilever.rst"
    results = read_results(path, with_mesh=True)
    x, y, z = results.mesh.places.T
    on_edges = results.mesh.nodes[(x % 1 == 0) & (y % 1 == 0) & (z % 1 == 0) & (z > 0)]
    simulate(tmp_path, results, on_edges[np.argsort(-z[results.mesh.rows(on_edges)])], 1.0, 1.0, 200)
    init_study(tmp_path, path, tmp_path / "test.csv", tmp_path / "points.csv", None, None)
    assert_paired(api.check(tmp_path / "study.yaml"), 5)
    assert "MP,EX,1,${material_1_E}/1\n" in (tmp_path / "modal.apdl").read_text()
    assert "{initial: 200000000000" in (tmp_path / "update.yaml").read_text().replace(
        "2.0e+11", "200000000000"
    )
