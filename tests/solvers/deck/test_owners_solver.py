"""Updates through the deck's own solver, with MYSTRAN and CalculiX in the places of Nastran and Abaqus."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from commands import ROOT, frfupdate
from deck_formats import MAT1, bulk_strip, keyword_strip, needs_ccx, needs_mystran, run

from frfupdate import api
from frfupdate.cli.init_study.study import init_study
from frfupdate.core.results import Results
from frfupdate.errors import InputError, WaitingForSolver

# Each takes the arguments of the commercial program, and leaves only the file that it is meant to test.
PROGRAMS = {
    "nastran": '[ "$2" = batch=no ] || exit 1\nmystran "$1"\nrm -f job.F06\n',
    "nastran_listing": 'mystran "$1"\nrm -f job.OP2\n',
    "abaqus": '[ "$2" = interactive ] || exit 1\nccx -i "${1#job=}"\n',
}
BULK = bulk_strip("quad4", 30, rest="PLOTEL,900,1,2")
KEYWORDS = keyword_strip("S8", 20)
# Of the clamped strip as an Euler-Bernoulli beam, with 0.81 of its modulus.
TEST_HZ = (
    0.9
    * np.array([1.875104, 4.694091, 7.854757]) ** 2
    / (2 * np.pi * 200**2)
    * 2
    * (21e4 / 12 / 7.8e-9) ** 0.5
)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name, text in PROGRAMS.items():
        program = tmp_path / "bin" / (name if os.name == "posix" else f"{name}.bat")  # there it is only found
        program.write_text(f"#!/bin/sh\n{text}")
        program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


def study_of(folder, deck, **keys):
    name, material = ("strip.bdf", 7) if "GRID" in deck else ("strip.inp", "steel")
    (folder / name).write_text(deck)
    pd.DataFrame({"mode": [1, 2], "frequency_hz": TEST_HZ[:2]}).to_csv(folder / "test.csv", index=False)
    model = {
        "kind": "deck",
        "file": name,
        "units": "mm-tonne-s",
        "properties": [{"material": material, "E": "E"}],
    }
    study = {
        "model": model | keys,
        "parameters": {"E": {"initial": 210e9, "bounds": [100e9, 300e9]}},
        "measurements": [{"modes": "test.csv"}],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def method_of(results):
    return dict(map(tuple, results.summary["method"]))


@pytest.mark.parametrize(
    ("deck", "program", "computed_by"),
    [
        pytest.param(BULK, "nastran", "Nastran", marks=needs_mystran, id="op2"),
        pytest.param(BULK, "nastran_listing", "MYSTRAN", marks=needs_mystran, id="f06"),
        pytest.param(KEYWORDS, "abaqus", "CalculiX", marks=needs_ccx, id="dat"),
    ],
)
def test_an_update_through_the_owners_program(tmp_path, programs, deck, program, computed_by):
    results = api.update(study_of(tmp_path, deck, solver=[program]))
    assert results.values["E"] == pytest.approx(0.81 * 210e9, rel=0.006)
    assert method_of(results)["Model computed by"].startswith(computed_by)
    left = {path.name for path in (tmp_path / "results/runs").rglob("*") if path.is_file()}
    assert left == {"modes.npz", "finished.json", "solver.log", "lock", "reading"}


@needs_mystran
def test_an_error_in_the_listing_stops_a_run_that_ends_well(tmp_path, programs):
    study = study_of(tmp_path, BULK.replace("CQUAD4,3,1,", "CQUAD4,3,55,"), solver=["nastran_listing"])
    with pytest.raises(InputError, match=r"cannot solve it: \*ERROR"):
        api.check(study)


def solve(folder, program):
    subprocess.run(["sh", folder / "results/to_solve/solve.sh", program], check=True, capture_output=True)


@needs_mystran
def test_by_hand_wrong_results_are_named_and_the_right_ones_give_the_update(tmp_path):
    study = study_of(tmp_path, BULK, solver="manual")
    assert "waiting for your solver" in frfupdate("run", study, status=3).stderr
    solve(tmp_path, "mystran")
    for listing in tmp_path.glob("results/to_solve/*.F06"):
        listing.unlink()
    files = {path: path.read_bytes() for path in tmp_path.glob("results/to_solve/*.OP2")}
    first, second = files
    for spoilt, cause in (
        (files[second], "result of another deck"),
        (files[first][:-99], "cut short"),
        (None, "missing"),
    ):
        first.write_bytes(spoilt) if spoilt else first.unlink()
        with pytest.raises(WaitingForSolver, match=rf"{first.stem}\.op2.*{cause}"):
            api.update(study)
    first.write_bytes(files[first])
    batches = 1
    while True:
        try:
            results = api.update(study)
            break
        except WaitingForSolver:
            batches += 1
            assert batches <= 3
            solve(tmp_path, "mystran")
    assert results.values["E"] == pytest.approx(0.81 * 210e9, rel=0.006)
    assert not first.exists() and (first.parent / "done" / first.name).exists()


@needs_ccx
@pytest.mark.long
def test_the_bracket_by_hand_in_three_batches(tmp_path):
    folder = shutil.copytree(
        ROOT / "examples/bracket", tmp_path / "bracket", ignore=shutil.ignore_patterns("results")
    )
    direct = api.update(folder / "study.yaml", out=tmp_path / "direct")
    (folder / "study.yaml").write_text(
        (folder / "study.yaml").read_text().replace("  units:", "  solver: manual\n  units:")
    )
    for _ in range(3):
        frfupdate("run", folder / "study.yaml", status=3)
        solve(folder, "ccx")
    frfupdate("run", folder / "study.yaml")
    assert Results.open(folder / "results").values == pytest.approx(direct.values, rel=0.01)


@needs_mystran
@pytest.mark.parametrize(
    ("owners_deck", "cause"),
    [
        (BULK, None),
        (BULK.replace(MAT1, MAT1.replace("210000.0", "220000.0")), r"comes out at .* -2\.3 %"),
        (
            BULK.replace("SPC1,1,123456,1\n", "SPC1,1,123456,61,62\n").replace("SPC1,1,123456,4\n", ""),
            "another shape",
        ),
    ],
    ids=["the same deck", "stiffer", "clamped at the other end"],
)
def test_a_stand_in_must_find_the_modes_of_the_results(tmp_path, owners_deck, cause):
    (tmp_path / "own.bdf").write_text(owners_deck)
    run(tmp_path, "mystran", "own.bdf")
    study = study_of(tmp_path, BULK, results="own.F06")
    if cause:
        with pytest.raises(InputError, match=rf"(?s){cause}.*solver: \[nastran\]"):
            api.check(study)
    else:
        method = method_of(api.check(study))
        assert method["Model computed by"].endswith("in place of Nastran")
        assert "MAC of at least 1.000" in method["The deck's own results"]


@pytest.mark.parametrize(
    ("deck", "has_owner", "solver", "why"),
    [
        (BULK, True, ["nastran"], "since it is on the PATH"),
        (BULK, False, None, "every card allows it"),
        (BULK.replace("PLOTEL", "CBEAM"), False, ["manual"], "cannot stand in for CBEAM"),
    ],
    ids=["owner", "stand-in", "manual"],
)
def test_init_chooses_the_solver_and_says_why(tmp_path, request, deck, has_owner, solver, why):
    if has_owner:
        request.getfixturevalue("programs")
    study_of(tmp_path, deck)
    assert why in init_study(
        tmp_path / "new", tmp_path / "strip.bdf", tmp_path / "test.csv", None, None, None
    )
    assert api.load(tmp_path / "new/study.yaml").model.solver == solver


@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("pyNastran/beam_modes.dat", "in-lbf-s"),
        ("pyNastran/mode_solid_shell_bar.bdf", "in-lbf-s"),
        ("pyNastran/pn_mwe_s-solution_1.dat", "mm-kg-s"),
        ("abaqustools-gpl/frame_structure.inp", "SI"),
        ("EXUDYN/blockC3D20R.inp", "SI"),
    ],
)
def test_init_takes_real_decks(tmp_path, test_data, name, units):
    study_of(tmp_path, BULK)
    init_study(tmp_path / "new", test_data / "solvers" / name, tmp_path / "test.csv", None, None, None)
    study = api.load(tmp_path / "new/study.yaml")
    assert study.model.units == units and len(study.parameters) == 1
