"""A deck's files behind links or among the results, and solver runs that were cut short."""

import shutil

import numpy as np
import pytest
from commands import ROOT, frfupdate
from deck_formats import needs_ccx

from frfupdate import api
from frfupdate.errors import InputError, StudyError
from frfupdate.models.rigid_modes import count_rigid

pytestmark = needs_ccx


@pytest.fixture
def strip(tmp_path):
    return shutil.copytree(ROOT / "tests/solvers/deck/strip", tmp_path / "strip")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_include_among_the_results_survives(strip):
    mine = strip / "results/updated_model/solver/mesh.inp"
    mine.parent.mkdir(parents=True)
    shutil.copy(strip / "thick.inp", mine)
    edit(strip / "strip.inp", "=mesh", "=results/updated_model/solver/mesh")
    edit(strip / "job.inp", "MESH", str(mine))
    for study in "study.yaml", "command.yaml":
        assert "writes over updated_model/" in frfupdate("run", strip / study, status=2).stderr
    assert mine.read_bytes() == (strip / "thick.inp").read_bytes()


def test_init_names_a_link_and_not_its_target(strip):
    (strip / "current.inp").symlink_to("strip.inp")
    (strip / "frf.csv").write_text(
        "frequency_hz,response,reference,real,imag\n10,49Y,49Y,1,0\n20,49Y,49Y,2,0\n"
    )
    frfupdate("init", "mine", "--model", "current.inp", "--test", "frf.csv", cwd=strip)
    assert "../current.inp" in (strip / "mine/study.yaml").read_text()


def test_an_include_is_watched_where_a_linked_folder_leads(strip):
    (strip / "store/v1").mkdir(parents=True)
    (strip / "deck").symlink_to("store/v1")
    (strip / "deck/strip.inp").write_text((strip / "strip.inp").read_text().replace("=mesh", "=../mesh"))
    edit(strip / "study.yaml", "strip.inp", "deck/strip.inp")
    moduli = []
    for mesh in "mesh.inp", "thick.inp":
        shutil.copy(strip / mesh, strip / "store/mesh.inp")
        frfupdate("run", strip / "study.yaml")
        moduli.append(api.Results.open(strip / "results").values["E"])
    assert moduli[1] / moduli[0] == pytest.approx((6 / 8) ** 2, rel=0.01)
    copy = api.check(strip / "results/updated_model/study.yaml", out=strip / "copy")
    assert copy.modes["initial_hz"][0] == pytest.approx(13.925, rel=0.01)


def test_half_an_output_is_not_cached(strip, monkeypatch):
    edit(strip / "study.yaml", "kind: deck", "kind: deck\n  solver: [./cut_short.sh]")
    monkeypatch.setenv("CUT_SHORT", "1")
    with pytest.raises(InputError):
        api.check(strip / "study.yaml")
    monkeypatch.delenv("CUT_SHORT")
    first_hz = api.check(strip / "study.yaml").modes["initial_hz"][0]
    assert first_hz == pytest.approx(13.925, rel=0.02)

    kept = list(strip.glob("results/runs/*/*.npz"))
    assert kept
    for path in kept:
        path.write_bytes(path.read_bytes()[:3000])
    assert api.check(strip / "study.yaml").modes["initial_hz"][0] == first_hz


def test_a_run_whose_include_is_gone_is_not_current(strip):
    edit(strip / "job.inp", "MESH", str(strip / "mesh.inp"))
    api.check(strip / "command.yaml")
    (strip / "mesh.inp").unlink()
    with pytest.raises(StudyError, match=r"mesh\.inp"):
        api.check(strip / "command.yaml")


@pytest.mark.parametrize("lowest_line_hz", [0.05, 100.0])
def test_a_block_on_soft_cords_keeps_its_six_lowest_modes(tmp_path, lowest_line_hz):
    lines = "".join(f"{lowest_line_hz * n},54Z,54Z,{n},0.1\n" for n in range(1, 11))
    (tmp_path / "frfs.csv").write_text(f"frequency_hz,response,reference,real,imag\n{lines}")
    results = api.check(
        {
            "model": {"kind": "deck", "file": str(ROOT / "tests/solvers/deck/block_on_cords.inp")},
            "measurements": [{"file": str(tmp_path / "frfs.csv"), "quantity": "accelerance"}],
        },
        out=tmp_path,
    )
    assert results.modes["initial_hz"][0] == pytest.approx(0.2008, rel=0.01)  # the root of k / m


@pytest.mark.parametrize(
    ("natural_hz", "rigid"),
    [
        ([1e-3, 2e-3, 3e-3, 0.2, 0.3, 0.7, 1300], 3),
        ([0.03, -0.04, 0.05, 0.05, 0.06, 0.2, 1300], 6),
        ([0.2, 0.2, 0.3, 0.4, 0.5, 0.7, 1300], 0),
        ([-5.0, 30, 80], 0),
    ],
    ids=["hung by vertical cords", "round-off of both signs", "on soft springs", "buckled"],
)
def test_only_round_off_counts_as_rigid(natural_hz, rigid):
    assert count_rigid(np.array(natural_hz), most_hz=0.01) == rigid
