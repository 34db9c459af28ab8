"""What is wrong, what changed, and what will it do: a few cases of the benchmark, and the commands."""

import shutil

import numpy as np
import pandas as pd
import pytest
import questions
import yaml
from commands import ROOT, frfupdate
from deck_formats import needs_ccx

from frfupdate import api
from frfupdate.core.results import Results
from frfupdate.errors import InputError
from frfupdate.study.loading import merged

EXAMPLE = ROOT / "examples/three_questions"


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("frame", "stiffness"),
        ("frame", "support"),
        ("frame", "mass"),
        pytest.param("plate", "stiffness", marks=needs_ccx),
    ],
)
def test_a_fault_is_among_the_first_suggestions(tmp_path, name, fault):
    assert questions.what_is_wrong(tmp_path, name, fault, 0)["found"]


def test_a_right_model_gets_no_suggestion(tmp_path):
    assert not questions.what_is_wrong(tmp_path, "frame", "none", 0)["suggested"]


@needs_ccx
def test_a_loss_in_one_zone_of_a_poor_deck_is_found(tmp_path):
    scored = questions.what_changed(tmp_path, "damaged", "S8R", 0)
    assert scored["false_damage_alone"] > 0.09, "the deck is not poor enough for this test"
    assert abs(scored["error"]) < 0.03 and scored["marked"] and not scored["false_alarm"]


def test_a_free_test_narrows_the_modulus_and_the_clamp(tmp_path):
    scored = questions.what_a_second_test_adds(tmp_path, "free", 0)
    assert scored["modulus_narrowing"] < 1 and scored["clamp_narrowing"] < 0.9
    assert scored["modulus_holds"] and scored["clamp_holds"]


def test_a_known_mass_halves_the_interval_of_the_density(tmp_path):
    scored = questions.what_a_second_test_adds(tmp_path, "loaded", 0)
    assert scored["density_narrowing"] < 0.5 and scored["density_holds"]


def test_the_bands_hold_the_true_frfs(tmp_path):
    scored = questions.what_will_it_do(tmp_path, "frame", 0)
    assert scored["inside"] > 0.9 and scored["held_out_inside"] > 0.9 and 0.5 < scored["width_db"] < 3
    assert scored["peak_hz_inside"] > 0.9 and scored["peak_db_inside"] > 0.8  # 0.1 if the window is ignored


def chain(**keys):
    """Three masses on springs, as a study with no measurements yet."""
    springs = [
        {"nodes": nodes, "direction": "X", "stiffness": f"k{nodes[-1]}"} for nodes in ([1], [1, 2], [2, 3])
    ]
    model = {
        "kind": "structure",
        "nodes": {1: [0, 0], 2: [1, 0], 3: [2, 0]},
        "springs": springs,
        "masses": [{"nodes": [1, 2, 3], "mass": 2.0}],
        "damping": {"modal": 0.01},
    }
    parameters = {name: {"initial": 1e4, "bounds": [5e3, 2e4]} for name in ("k1", "k2", "k3")}
    return merged({"model": model, "parameters": parameters}, keys)


def simulated(**truth):
    lines = {"start": 1, "stop": 25, "step": 0.05}
    return [
        {
            "simulated": {
                "truth": truth,
                "channels": ["1X/1X", "2X/1X", "3X/1X"],
                "lines": lines,
                "noise": 0.01,
            }
        }
    ]


def test_a_fixed_parameter_stays_and_a_prediction_matches_a_direct_solve():
    study = chain(
        parameters={"k3": {"fixed": True, "initial": 9e3}}, measurements=simulated(k1=1.2e4), predict="3X/2X"
    )
    results = api.update(study)
    assert results.values == pytest.approx({"k1": 1.2e4, "k2": 1e4, "k3": 9e3}, rel=1e-3)
    assert results.parameters["status"].tolist() == ["identified", "identified", "fixed"]
    line = results.predictions.iloc[20]
    stiffness = np.array([[2.2e4, -1e4, 0], [-1e4, 1.9e4, -9e3], [0, -9e3, 9e3]])
    squared = (2 * np.pi * line["frequency_hz"]) ** 2
    assert line["real"] == pytest.approx(
        -squared * np.linalg.inv(stiffness - 2 * squared * np.eye(3))[2, 1], rel=2e-3
    )
    # At a resonance the accelerance is near φ₃ φ₂ / (2 ζ), with shapes of unit modal mass.
    squares, shapes = np.linalg.eigh(stiffness / 2)
    peaks = results.peaks
    assert peaks["frequency_hz"].to_numpy() == pytest.approx(np.sqrt(squares) / (2 * np.pi), rel=1e-3)
    assert 10 ** (peaks["db"].to_numpy() / 20) == pytest.approx(abs(shapes[2] * shapes[1]) / 0.04, rel=0.01)
    assert ((peaks["db_high"] - peaks["db_low"]).between(1e-6, 0.2)).all()


def test_suggest_needs_no_free_parameter():
    fixed = {name: {"fixed": True} for name in ("k1", "k2", "k3")}
    study = chain(parameters=fixed, measurements=simulated(k2=0.9e4), test={})
    first = api.suggest(study).suggestions.iloc[0]
    assert first["subject"] == "spring 1-2 X"
    assert first["change"] == pytest.approx(-0.1, abs=0.02)


def test_a_check_says_what_the_test_can_determine():
    study = chain(measurements=simulated(), test={})
    study["model"]["springs"].append({"nodes": [2, 3], "direction": "X", "stiffness": "twin"})
    study["parameters"]["twin"] = study["parameters"]["k3"]
    results = api.check(study)
    assert results.parameters["determinable"].tolist() == [True, True, False, False]
    assert set(results.sensitivities["parameter"]) == {"k1", "k2", "k3", "twin"}


def test_configurations_give_the_same_tables_through_the_workflow(tmp_path):
    configurations = {
        "before": {"measurements": simulated(k1=1.1e4)},
        "loaded": {
            "measurements": simulated(k1=1.1e4),
            "masses": [{"point": 3, "mass": 0.5}],
            "band": [2, 20],
        },
        "after 2": {"measurements": simulated(k1=1.1e4, k2=8e3), "own": ["k1", "k2"]},
    }
    path = tmp_path / "study.yaml"
    path.write_text(yaml.safe_dump(chain(configurations=configurations, predict=["3X/3X"]), sort_keys=False))
    frfupdate("run", path)
    results = Results.open(tmp_path / "results")
    assert results.changes["ratio"].tolist() == pytest.approx([1, 0.8], abs=0.002)
    assert results.changes[["configuration", "parameter", "changed"]].to_numpy().tolist() == [
        ["after 2", "k1", False],
        ["after 2", "k2", True],
    ]
    assert results.fit["rms_db"].max() < 0.15
    direct = api.update(path)
    for name in "parameters", "changes", "fit", "pairs", "predictions":
        pd.testing.assert_frame_equal(getattr(results, name), getattr(direct, name), check_dtype=False)
    assert (tmp_path / "results/updated_model/configurations/after 2/stiffness.mtx").is_file()
    assert (
        api.load(tmp_path / "results/updated_model/study.yaml").parameters["k1"].initial
        == results.values["k1"]
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"configurations": {"a": {"measurements": simulated(), "own": ["k1"]}}},
            "the first is what the others",
        ),
        ({"configurations": {"a": {"measurements": simulated(), "own": ["k9"]}}}, "'k9' is not a parameter"),
        ({"configurations": {"../a": {"measurements": simulated()}}}, "also names a folder"),
        (
            {"configurations": {"a": {"measurements": simulated()}}, "measurements": simulated()},
            "each has its own",
        ),
        ({"measurements": simulated(), "predict": ["9X/1X"]}, "predict: the model has no DOF 9X"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        api.check(chain(**keys))


def test_the_lines_that_suggest_prints_mend_the_example(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("results"))
    printed = frfupdate("suggest", folder / "first.yaml").stdout
    first = pd.read_parquet(folder / "results/suggestions.parquet").iloc[0]
    assert first["kind"] == "mass" and first["lines"].splitlines()[-1].strip() in printed
    (folder / "mended.yaml").write_text((folder / "first.yaml").read_text() + first["lines"])
    results = api.update(folder / "mended.yaml")
    assert first["x"] == pytest.approx(0.2, abs=0.06) and first["y"] == 0.55
    assert results.summary["rms_db"] < Results.open(folder / "results/suggest").summary["rms_db"]
