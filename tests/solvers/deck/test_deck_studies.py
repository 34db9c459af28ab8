"""`kind: deck` as users meet it: its routes, `init`, and its refusals."""

import re

import numpy as np
import pytest
import yaml
from commands import frfupdate
from deck_formats import (
    CLAMPED_ROOT,
    DENSITY,
    MAT1,
    MODULUS,
    STRIP_MASS,
    bending_hz,
    bulk_strip,
    keyword_strip,
    needs_ccx,
)

from frfupdate import api
from frfupdate.errors import InputError
from frfupdate.formats.deck_files import read_deck
from frfupdate.models.logarithmic import model_of
from frfupdate.solvers.deck.by_modes import linearized
from frfupdate.solvers.deck.checks import deck_findings
from frfupdate.solvers.deck.properties import parametrize
from frfupdate.solvers.deck.routes import build_system, many_modes
from frfupdate.solvers.deck.section import DeckModel
from frfupdate.solvers.deck.shares import shares_of
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.in_process import InProcess

FACTOR = {"initial": 1.0, "bounds": [0.5, 1.5]}
PARAMETERS = {
    "modulus": {"initial": MODULUS * 1e6, "bounds": [1e11, 3e11]},
    "density": {"initial": DENSITY * 1e12, "bounds": [5000, 10000]},
    "root": FACTOR,
    "thickness": {"initial": 0.002, "bounds": [0.001, 0.003]},
}
MATERIAL = {"material": "steel", "E": "modulus", "density": "density"}
ROOT = {"box": [[0, -1, -1], [0.04, 1, 1]], "stiffness_factor": "root"}
THICKNESS = {"elements": "all", "thickness": "thickness"}


def study_of(folder, properties, deck=None, truth=None, **keys):
    """Of the clamped strip, with a simulated test at its tip."""
    (folder / "strip.inp").write_text(deck or keyword_strip("S8"))
    mesh = read_deck(folder / "strip.inp").mesh
    tip = mesh.nodes[np.argmax(mesh.places @ [1, 1e-3, 0])]
    named = {value for entry in properties for value in entry.values() if isinstance(value, str)}
    simulated = {
        "truth": truth or {},
        "channels": [f"{tip}Z/{tip}Z"],
        "lines": {"start": 5, "stop": 400, "step": 1},
    }
    model = {
        "kind": "deck",
        "file": "strip.inp",
        "units": "mm-tonne-s",
        "properties": properties,
        "damping": {"modal": 0.01},
    }
    study = {
        "model": model | keys,
        "parameters": {name: each for name, each in PARAMETERS.items() if name in named},
        "measurements": [{"simulated": simulated}],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder / "study.yaml"


def solver_of(path):
    study = api.load(path)
    where = Workspace(path.parent, path.parent / "runs")
    return study.space, InProcess(study, where).decks[0].solver(where)


@needs_ccx
def test_the_matrices_follow_overlapping_parameters_exactly(tmp_path):
    space, solver = solver_of(study_of(tmp_path, [MATERIAL, ROOT]))
    system = build_system(solver, space)
    assert not system.logarithmic and system.solver_runs == 3
    values = {"modulus": 1.5e11, "density": 9000.0, "root": 0.6}
    stiffness, mass = (
        system.combine(kind, system.factors(space.names)(space.values_of(values)))
        for kind in ("stiffness", "mass")
    )
    (export,) = solver.exports(solver.model.changes(values), [])
    assert abs(stiffness - export.stiffness).max() < 1e-9 * abs(stiffness).max()
    assert abs(mass - export.mass).max() < 1e-9 * abs(mass).max()


@needs_ccx
@pytest.mark.parametrize("properties", [[MATERIAL], [MATERIAL, THICKNESS]], ids=["matrices", "modes"])
def test_a_free_deck_knows_its_mass(tmp_path, properties):
    space, solver = solver_of(study_of(tmp_path, properties, keyword_strip("S4", 4, rest="")))
    response = model_of(build_system(solver, space), space.names).solve(space.values_of({"density": 9000.0}))
    assert response.total_mass().kg == pytest.approx(1000 * STRIP_MASS * 9000 / 7800, rel=1e-3)


@needs_ccx
def test_the_modes_follow_a_thickness_and_a_modulus_far_from_their_runs(tmp_path):
    space, solver = solver_of(study_of(tmp_path, [MATERIAL, THICKNESS]))
    initial = space.named(space.initial)
    model = model_of(linearized(solver, space, initial, *many_modes(solver, space, initial)), space.names)
    values = space.values_of({"modulus": 0.6 * MODULUS * 1e6, "thickness": 0.0014})
    response = model.solve(values)
    assert response.natural_hz[0] == pytest.approx(0.7 * 0.6**0.5 * bending_hz(CLAMPED_ROOT), rel=0.01)

    dof = next(dof for dof in solver.dofs if dof.direction == "Z")
    derivatives = response.mode_derivatives([dof], np.eye(len(response.natural_hz))[:, :1])
    for column, step in enumerate(np.diag(1e-5 * values)):
        above, below = (model.solve(values + sign * step).natural_hz[0] for sign in (1, -1))
        assert derivatives.log_hz[0, column] == pytest.approx(
            np.log(above / below) / (2 * step[column]), rel=1e-4
        )


@needs_ccx
def test_shares_stay_apart_where_an_equation_joins_distant_elements(tmp_path):
    tied = "*BOUNDARY\nROOT, 1, 6\n*EQUATION\n2\n10, 3, 1., 26, 3, -1.\n"
    _, solver = solver_of(study_of(tmp_path, [MATERIAL], keyword_strip("C3D8I", rest=tied)))
    regions = [np.array([element]) for element in range(1, 11)]
    whole, shares = shares_of(solver, [], {"stiffness": regions})
    assert len(solver.used) > 3  # which two colours alone would take
    for region in 1, 2, 4, 5:
        _, alone = shares_of(solver, [], {"stiffness": [regions[region]]})
        assert abs(shares["stiffness", region] - alone["stiffness", 0]).max() < 1e-9 * whole.stiffness.max()


@needs_ccx
def test_a_second_run_starts_no_solver(tmp_path):
    (tmp_path / "counting.sh").write_text(f'echo run >> "{tmp_path}/count"\nexec ccx "$@"\n')
    path = study_of(tmp_path, [ROOT], truth={"root": 0.8}, solver=["sh", "counting.sh"])
    assert api.update(path).values["root"] == pytest.approx(0.8, rel=0.01)
    count = (tmp_path / "count").read_text()
    api.update(path)
    assert count and (tmp_path / "count").read_text() == count


@needs_ccx
def test_init_writes_a_study_that_check_runs_and_whose_comments_work(tmp_path):
    own = api.check(study_of(tmp_path, []))
    table = own.curves.rename(columns={"initial_real": "real", "initial_imag": "imag"})[
        ["frequency_hz", "real", "imag"]
    ]
    table.merge(own.fit[["response", "reference", "quantity"]], how="cross").to_csv(
        tmp_path / "test #1.csv", index=False
    )
    frfupdate("init", tmp_path / "new", "--model", tmp_path / "strip.inp", "--test", tmp_path / "test #1.csv")
    path = tmp_path / "new/study.yaml"
    assert api.load(path).model.units == "mm-tonne-s"
    assert api.check(path).summary["rms_db_initial"] < 0.1
    path.write_text(re.sub(r"# (- \{|\w+: \{initial)", r"\1", path.read_text()))
    results = api.check(path)
    assert results.values == pytest.approx(
        {"steel_e": 210e9, "steel_density": 7800, "all_thickness": 0.002, "all_factor": 1}
    )
    assert not results.parameters.set_index("parameter")["determinable"]["all_factor"]


@pytest.mark.parametrize(
    ("properties", "keys", "message"),
    [
        ([MATERIAL | {"material": "stel"}], {}, "no material stel; did you mean 'steel'"),
        ([MATERIAL], {"units": "SI"}, "state the deck's units in model.units"),
        ([THICKNESS | {"thickness": 2.0}], {}, "write it in SI units"),
        ([{"material": "steel", "E1": "modulus"}], {}, "element 1 has no `E1`"),
        ([MATERIAL, {"elements": "ALL", "E": 2e11}], {}, "an earlier entry sets the `E`"),
        ([ROOT | {"box": [[5, 5, 5], [40, 40, 40]]}], {}, "a `box` is in m"),
        ([{"E": "modulus"}], {}, "say what it applies to"),
        ([MATERIAL], {"solver": ["no-such-solver"]}, "there is no program no-such-solver"),
    ],
)
def test_a_mistake_is_named(tmp_path, properties, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        api.check(study_of(tmp_path, properties, **keys))


def test_without_the_solver_the_study_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs ccx, which is not on the PATH; install CalculiX"):
        api.check(study_of(tmp_path, [MATERIAL]))


def test_a_spring_on_a_rotation_has_its_own_unit(tmp_path):
    springs = "CELAS2,901,5.,1,3,2,3\nCELAS2,902,5.,1,4,2,4\nPELAS,8,5.\nCELAS1,903,8,1,5,2,5\n"
    (tmp_path / "strip.bdf").write_text(bulk_strip().replace("ENDDATA", springs + "ENDDATA"))

    def changes(elements):
        model = DeckModel(
            kind="deck",
            file="strip.bdf",
            units="mm-tonne-s",
            properties=[{"elements": elements, "stiffness": 2.0}],
        )
        return parametrize(model, tmp_path, {}).changes({})

    assert changes(8)[0].value == pytest.approx(2000)  # N mm/rad
    with pytest.raises(InputError, match="only some of these springs"):
        changes("CELAS2")


@needs_ccx
def test_a_known_mass_loads_a_reduced_deck_in_all_directions(tmp_path):
    path = study_of(tmp_path, [ROOT], keyword_strip("C3D20"), truth={"root": 0.8})
    study = yaml.safe_load(path.read_text())
    test = {"measurements": study.pop("measurements")}
    tip = int(test["measurements"][0]["simulated"]["channels"][0].partition("Z")[0])
    study["configurations"] = {"bare": test, "loaded": test | {"masses": [{"point": tip, "mass": 0.01}]}}
    path.write_text(yaml.safe_dump(study))
    results = api.update(path)
    assert results.summary["verdict"] == "supported"
    assert results.values["root"] == pytest.approx(0.8, rel=1e-3)
    # Rayleigh's estimate for a cantilever with a mass at its tip.
    first_hz = results.pairs.groupby("configuration")["updated_hz"].min()
    assert first_hz["loaded"] / first_hz["bare"] == pytest.approx(
        (1 + 0.01 / (236 * STRIP_MASS)) ** -0.5, rel=0.02
    )


def test_unlikely_densities_are_named(tmp_path):
    (tmp_path / "strip.bdf").write_text(bulk_strip())
    model = DeckModel(kind="deck", file="strip.bdf")
    (finding,) = deck_findings(read_deck(tmp_path / "strip.bdf"), model)
    assert finding.subject == "model.units" and "mm-tonne-s" in finding.message
    (tmp_path / "strip.bdf").write_text(bulk_strip().replace(MAT1, "MAT1,7,2.1+5,,.3"))
    (finding,) = deck_findings(read_deck(tmp_path / "strip.bdf"), model)
    assert finding.code.name == "massless_elements"


@needs_ccx
def test_a_doubtful_element_is_a_warning_of_the_solver(tmp_path):
    def codes(element):
        folder = tmp_path / element
        folder.mkdir()
        return set(api.check(study_of(folder, [MATERIAL], keyword_strip(element))).findings["code"])

    assert "solver_warning" in codes("B32") - codes("S8")


@needs_ccx
def test_one_run_confirms_and_draws_and_asks_for_no_more_modes_than_the_band_needs(tmp_path):
    results = api.update(study_of(tmp_path, [ROOT], truth={"root": 0.8}))
    (run,) = tmp_path.glob("results/runs/*/modes.npz")
    with np.load(run) as stored:
        assert len(stored["natural_hz"]) == 10
        assert stored["natural_hz"][0] == pytest.approx(results.modes["updated_hz"][0], rel=1e-4)
    assert len(results.shapes)
