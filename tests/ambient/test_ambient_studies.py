"""Ambient records in `frfupdate modes`, in an update, and in changes between states."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ambient.ambient_support import FLOORS, HZ, MASS, STIFFNESS, entry, responses, write_study
from commands import frfupdate

from frfupdate import api
from frfupdate.cli.modes import modes
from frfupdate.core.results import Results
from frfupdate.errors import InputError

EXAMPLE = Path(__file__).parents[2] / "examples/ambient_footbridge"
NAMES = ["k1", "k2", "k3", "k4"]
BUILDING = {
    "model": {
        "kind": "structure",
        "nodes": {node: [0, 3 * node] for node in range(5)},
        "springs": [
            {"nodes": [at, at + 1], "direction": "X", "stiffness": name} for at, name in enumerate(NAMES)
        ],
        "masses": [{"nodes": [1, 2, 3, 4], "mass": MASS}],
        "supports": [{"nodes": 0, "hold": "all"}],
        "damping": "measured",
    },
    "parameters": {name: {"initial": 1.1e6, "bounds": [5e5, 2e6]} for name in NAMES},
    "test": {"sensor_mass": 0},
    "search": {"starts": 2},
}


def test_the_modes_command(tmp_path):
    study = write_study(tmp_path, entry(tmp_path, responses()), relabel={"4X": "9Y"})
    listing = modes(study, tmp_path / "modes.csv", band=(3, 15))
    table = pd.read_csv(tmp_path / "modes.csv")
    assert "3 modes at 4 DOFs" in listing
    assert table["frequency_hz"].unique() == pytest.approx(HZ[1:], rel=0.005)
    assert table["dof"][:4].tolist() == ["1X+", "2X+", "3X+", "9Y+"]
    with pytest.raises(InputError, match="holds no clear mode"):
        modes(study, tmp_path / "none.csv", band=(12, 17))
    assert (tmp_path / "modes.html").read_text().count("identification: {drop") == 3
    assert "No resonance stands clear" in (tmp_path / "none.html").read_text()


def test_an_update_from_two_setups(tmp_path):
    first = entry(tmp_path, responses(1)[:, [0, 1, 3]], ["1X", "2X", "4X"])
    second = entry(
        tmp_path, responses(2, strengths=np.array([1, 1, 0, 1]))[:, [0, 2, 3]], ["1X", "3X", "4X"], "b.npy"
    )
    study = write_study(tmp_path, first, second, **BUILDING, pairs={9.46: "none"})
    results = api.update(study)
    assert results.parameters["updated"].tolist() == pytest.approx([STIFFNESS] * 4, rel=0.03)
    assert (results.parameters["interval_low"] < STIFFNESS).all()
    assert (results.parameters["interval_high"] > STIFFNESS).all()
    assert results.pairs["mode"].fillna(0).tolist() == [1, 2, 3, 0]
    assert (results.pairs["test_hz_std"] / results.pairs["test_hz"]).between(2e-4, 4e-3).all()
    assert "not separable" in results.findings.set_index("code")["message"]["unscaled_modes"]
    peak = results.spectra.loc[results.spectra["singular_1"].idxmax(), "frequency_hz"]
    assert np.abs(peak / HZ - 1).min() < 0.02

    assert '<h2 id="spectra">' in api.report(study, results)

    results.save(tmp_path / "out")
    (tmp_path / "out/spectra.parquet").unlink()  # as an earlier release left it
    assert Results.open(tmp_path / "out").spectra.empty


def test_a_laser_along_a_slanted_beam(tmp_path):
    """It sees 0.6 of the roof's motion, so a shape that took it for horizontal would not pair as well."""
    (tmp_path / "points.csv").write_text(
        "point,x,y,z,nx,ny,nz\n1,0,3,0,,,\n2,0,6,0,,,\n3,0,9,0,,,\n4,0,12,0,0.6,0.8,0\n"
    )
    record = entry(tmp_path, responses() * [1, 1, 1, 0.6], [*FLOORS[:3], "4Z"])
    keys = BUILDING | {"test": {"geometry": "points.csv"}}
    assert api.check(write_study(tmp_path, record, **keys)).pairs["mac_initial"].min() > 0.999


@pytest.mark.parametrize(
    ("factors", "changed", "uniform"),
    [
        ([1.04, 1.04, 0.9, 1.04], [False, False, True, False], 1.04),
        ([1, 0.94, 0.94, 0.94], [False, True, True, True], np.nan),
        ([0.8, 0.8, 0.8, 0.8], [True] * 4, np.nan),
    ],
)
def test_a_uniform_change_is_told_from_a_loss(tmp_path, factors, changed, uniform):
    configurations = {}
    for seed, (name, own) in enumerate({"before": np.ones(4), "after": np.array(factors)}.items()):
        drifts = np.eye(4) - np.eye(4, k=-1)
        squares, shapes = np.linalg.eigh(drifts.T * own @ drifts * STIFFNESS / MASS)
        values = responses(seed, 1200, np.sqrt(squares) / (2 * np.pi), shapes=shapes)
        configurations[name] = {"measurements": [entry(tmp_path, values, name=f"{name}.npy")]}
    configurations["after"] |= {"own": NAMES, "remounted": False}
    results = api.update(write_study(tmp_path, **BUILDING, configurations=configurations))
    assert results.changes["ratio"].tolist() == pytest.approx(factors, abs=0.015)
    assert results.changes["changed"].tolist() == changed
    assert results.changes["uniform"].tolist() == pytest.approx([uniform] * 4, abs=0.005, nan_ok=True)
    assert ("uniform_change" in set(results.findings["code"])) == np.isfinite(uniform)


@pytest.mark.long
def test_the_footbridge_example(tmp_path):
    runpy.run_path(str(EXAMPLE / "simulate.py"))["write_records"](tmp_path / "data")
    shutil.copy(EXAMPLE / "study.yaml", tmp_path)
    frfupdate("run", tmp_path / "study.yaml", "--out", tmp_path / "out", "--cores", 1)
    results = Results.open(tmp_path / "out")
    assert dict(results.summary["method"])["Not taken for modes"] == "12.3 Hz (harmonic)"
    changes = results.changes.set_index(["configuration", "parameter"])
    assert changes.index[changes["changed"]].tolist() == [("damaged", "k5")]
    assert changes["ratio"]["damaged", "k5"] == pytest.approx(0.9, abs=0.015)
    assert changes["uniform"]["cold"].tolist() == pytest.approx([1.02] * 7, abs=0.004)
    assert results.findings.query("code == 'uniform_change'")["subject"].tolist() == ["cold"]
