"""Each example, as shipped and under default settings."""

import shutil
from pathlib import Path

import pytest

from frfupdate import api
from frfupdate.diagnostics.checks.slips import CODES as SLIPS

EXAMPLES = Path(__file__).parents[1] / "examples"


def with_data(example, originals, folder):
    shutil.copy(EXAMPLES / example / "study.yaml", folder)
    shutil.copytree(originals, folder / "data", copy_function=shutil.copyfile)
    return folder / "study.yaml"


def test_the_three_storey_frame(test_data, tmp_path):
    study = with_data("three_storey_frame", test_data / "measured/three_storey_fixed/original", tmp_path)
    results = api.update(study)
    assert len(results.fit) == 9
    assert results.summary["rms_db_initial"] == pytest.approx(11.7, abs=0.05)
    assert results.summary["rms_db"] <= 2.1
    assert results.fit["frac"].mean() >= 0.96
    assert results.modes["updated_hz"].tolist() == pytest.approx([6.50, 17.47, 26.50], rel=0.01)
    assert not {code.name for code in SLIPS.values()} & set(results.findings["code"])


def test_the_free_free_beam(test_data, tmp_path):
    results = api.update(
        with_data("free_free_beam", test_data / "measured/free_free_beam/original", tmp_path)
    )
    assert len(results.fit) == 3
    # The modes give the values, and fit the antiresonances less well than the magnitudes alone do, at 0.7 dB.
    assert results.summary["rms_db"] <= 1.2
    assert results.fit["frac"].mean() >= 0.96
    assert results.modes["updated_hz"][:6].tolist() == pytest.approx([52, 142, 279, 460, 687, 959], abs=1)
    assert not {code.name for code in SLIPS.values()} & set(results.findings["code"])


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="modes do not hold the antiresonances")
def test_the_free_free_beam_fits_as_well_as_its_magnitudes_allow(test_data, tmp_path):
    study = with_data("free_free_beam", test_data / "measured/free_free_beam/original", tmp_path)
    assert api.update(study).summary["rms_db"] <= 0.8


def test_the_damaged_truss():
    study = api.load(EXAMPLES / "truss_damage/study.yaml")
    results = api.update(study)
    weakened = {"bar_7_9": 0.7, "bar_15_18": 0.8, "bar_19_20": 0.6}
    assert (len(results.values), len(results.fit)) == (49, 24)
    assert results.values == pytest.approx(dict.fromkeys(results.values, 1.0) | weakened, rel=0.01)
    assert set(results.parameters["status"]) == {"identified"}
    assert results.pairs["mode"].notna().all()
    assert "See all 49" in api.report(study, results)


def test_the_footbridge(test_data, tmp_path):
    results = api.update(with_data("footbridge", test_data / "measured/footbridge", tmp_path))
    pairs = results.pairs
    assert pairs["mode_initial"].tolist() == [2, 1, 3, 4, 5]
    assert pairs["mode"].tolist() == [1, 2, 3, 4, 5]
    assert pairs["updated_hz"].tolist() == pytest.approx(pairs["test_hz"].tolist(), rel=0.02)
    assert pairs["mac"].min() >= 0.85
    assert (results.parameters["status"] == "unidentifiable").sum() >= 12  # five modes, and 17 factors
