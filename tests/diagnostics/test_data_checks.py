"""What is said of the measurements before any fit."""

import numpy as np
import pytest
from frames import LINES, TRUTH, found, measured, scaled, write_study

from frfupdate import api
from frfupdate.errors import InputError
from frfupdate.report.summary import summarize

OMEGA = np.tile(2 * np.pi * LINES, 3)


@pytest.mark.parametrize(
    ("factor", "code", "words"),
    [
        (1 / 9.807, "wrong_units", "g for m/s²"),
        (1000, "wrong_units", "mm or kN"),
        (1 / (1j * OMEGA), "wrong_quantity", "mobility"),
        (-1 / OMEGA**2, "wrong_quantity", "receptance"),
    ],
)
def test_a_wrong_level_is_explained(tmp_path, factor, code, words):
    findings = api.check(write_study(tmp_path, scaled(measured(), factor, reference="1X+"))).findings
    assert findings[["code", "subject"]].values.tolist() == [[code, "all channels"]]
    assert findings["message"].str.contains(words).all()


@pytest.mark.parametrize("factor", [1.5, -1])
def test_broken_reciprocity_is_found(tmp_path, factor):
    table = scaled(measured(forces=(1, 2)), factor, response="1X+", reference="2X+")
    assert found(api.check(write_study(tmp_path, table)), "reciprocity") == ["1X+/2X+"]


@pytest.mark.parametrize("kind", ["zero", "noise"])
def test_a_dead_channel_is_named_and_left_out(tmp_path, kind):
    table = measured()
    dead = table["response"] == "2X+"
    table.loc[dead, ["real", "imag"]] = (kind == "noise") * np.random.default_rng(0).normal(
        0, 1e-3, (len(LINES), 2)
    )
    results = api.update(write_study(tmp_path, table))
    assert results.findings[["code", "subject"]].values.tolist() == [["dead_channel", "2X+/1X+"]]
    assert results.values == pytest.approx(TRUTH, rel=2e-3)
    assert np.isfinite(results.fit[["rms_db", "frac"]]).all(axis=None)


def test_a_model_without_damping_is_named(tmp_path):
    study = write_study(tmp_path, edit=lambda study: study["model"].pop("damping"))
    assert found(api.check(study), "no_damping") == ["initial model"]


def test_lines_in_the_wrong_unit_are_noticed(tmp_path):
    table = measured(np.arange(2, 100, 0.1))
    assert not found(api.check(write_study(tmp_path, table)), "distant_model")
    table["frequency_hz"] /= 2 * np.pi
    assert found(api.check(write_study(tmp_path, table)), "distant_model")


def test_coarse_lines_are_found(tmp_path):
    table = measured(np.arange(1, 36, 0.3), zeta=0.002)
    assert found(api.check(write_study(tmp_path, table)), "coarse_resolution")


def test_a_band_beyond_the_data(tmp_path):
    assert found(api.check(write_study(tmp_path, band=[4, 200])), "band_outside_data") == ["4 to 200 Hz"]
    with pytest.raises(InputError, match=r"holds no measured line; the data runs from 2 to 35\.95 Hz"):
        api.check(write_study(tmp_path, band=[100, 200]))


def test_the_cantilever_of_low_coherence(test_data):
    study = {
        "model": {
            "kind": "structure",
            "materials": {"aluminium": {"E": "E", "density": 2700}},
            "sections": {"strip": {"shape": "rectangle", "width": 0.0254, "height": 0.0127}},
            "nodes": {1: [0, 0], 2: [0.55245, 0]},
            "groups": {"beam": {"element": "euler_bernoulli", "members": [1, 2], "divisions": 10}},
            "supports": [{"nodes": 1, "hold": "all"}],
            "damping": {"modal": 0.01},
        },
        "parameters": {"E": {"initial": 73.1e9, "bounds": [50e9, 90e9]}},
        "measurements": [
            {
                "file": str(test_data / "measured/cantilever_low_coherence/frf.csv"),
                "quantity": "accelerance",
                "channels": [{"response": "2Y", "reference": "2Y"}],
            }
        ],
        "band": [20, 350],
    }
    results = api.check(study)
    assert found(results, "poor_coherence") == found(results, "impossible_coherence") == ["2Y+/2Y+"]
    lines, *_, coherence = np.loadtxt(study["measurements"][0]["file"], delimiter=",", skiprows=1).T
    assert results.curves["coherence"].to_numpy() == pytest.approx(coherence[(lines >= 20) & (lines <= 350)])
    assert "1.000" not in summarize(results), "one sensor's MAC says nothing"
