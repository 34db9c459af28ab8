"""The real DAG, once, on the paper's study with small budgets; then what each kind of edit would rerun."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from commands import skip_if_runs_are_few

from frfupdate import api

ROOT = Path(__file__).parents[2]
SURROGATES = {"rs", "rbf", "elm", "ga_elm", "pso_elm", "woa_elm", "lwoa_elm"}
VARIANT = "audit/damping_0.01_parameters_6"


def small_study():
    study = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))
    study["design"]["held_out"] = 30
    study["surrogates"]["tuning"] = {"population": 4, "iterations": 3}
    study["method"] |= {"population": 30, "iterations": 100}
    study["paper"] |= {"runs": 3, "noise_draws": 4, "gate": 0.02}
    study["audit"] |= {"runs": 2, "damping": [0.01], "samples": [], "weight_range": []}
    return study


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", "study.yaml"]
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    skip_if_runs_are_few()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stderr + done.stdout


def pending(folder, *targets):
    """The jobs that would run, each named by its log."""
    return set(
        re.findall(r"log: results/logs/(?:paper/)?(\S+)\.log", snakemake(folder, *targets, "--dry-run"))
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of the project, so that a test may edit its code, after a run on two cores."""
    folder = tmp_path_factory.mktemp("paper")
    for name in "src", "workflow", "profiles", "envs":
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    (folder / "study.yaml").write_text(yaml.safe_dump(small_study(), sort_keys=False))
    said = snakemake(folder, "all", f"results/{VARIANT}/modal/updates.parquet", "--cores", "2")
    (folder / "terminal.txt").write_text(said)
    return folder


def result(folder, name):
    return pd.read_parquet(folder / "results" / f"{name}.parquet")


def test_every_surrogate_is_scored_on_both_splits(folder):
    scores = result(folder, "paper/scores")
    runs = scores.groupby(["surrogate", "split"]).size().unstack()
    assert (
        runs.train.to_dict() == runs.held_out.to_dict() == dict.fromkeys(SURROGATES, 3) | {"rs": 1, "rbf": 1}
    )
    training = scores[scores.split == "train"].set_index(["surrogate", "run"]).rmse
    fitness = result(folder, "paper/convergence").groupby(["surrogate", "run"]).fitness.last()
    assert fitness.to_numpy() == pytest.approx(training[fitness.index].to_numpy(), rel=0.01)


def test_the_updates_find_the_truth(folder):
    updates = result(folder, "paper/updates")
    assert updates.groupby("case").run.nunique().to_dict() == {"clean": 3, "noisy": 4}
    assert dict(zip(updates.parameter, updates.true, strict=True)) == {"E": 2.1e11, "density": 7850}
    assert updates.updated.to_numpy() == pytest.approx(updates.true.to_numpy(), rel=0.03)
    modes = result(folder, "paper/frequencies").query("case == 'noisy'")
    assert modes.true_hz.tolist() == pytest.approx([20.64039, 59.07137, 106.28323, 116.67255, 175.75697])
    assert (modes.initial_hz / modes.true_hz).to_numpy() == pytest.approx((1.1 / 0.9) ** 0.5)
    # 5 % noise is 0.43 dB, which the check sees only if it meets the same draw as the search did.
    on_model = result(folder, "paper/checks").groupby("case").rms_db.median()
    assert on_model["clean"] < 0.2 < 0.38 < on_model["noisy"] < 0.5


def test_the_report_holds_every_table_figure_and_claim(folder):
    paper = folder / "results" / "paper"
    page = (paper / "report.html").read_text(encoding="utf-8")
    assert sorted(re.findall(r"<b>Figure (\d)", page)) == list("12345678")
    assert sorted(re.findall(r"<b>Table (\d)", page)) == list("123456")
    assert all(claim in page for claim in result(folder, "paper/claims").claim)
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert re.findall('href="#(.*?)"', page) == re.findall('<h2 id="(.*?)"', page) != []
    assert all(f"<dt>{name}</dt>" in page for name in ("RS", "RBF", "ELM", "GA", "PSO", "WOA", "LWOA"))
    # The truss's frequencies go with the root of E over the density, so Table 6 follows from Tables 4 and 5.
    frequencies = pd.read_csv(paper / "tables/table_6.csv")
    for number, case in (4, "No noise"), (5, "Noise"):
        values = pd.read_csv(paper / f"tables/table_{number}.csv")
        modulus, density = (values["Updated"] / values["True"])[:2]
        ratios = frequencies[f"{case} (Hz)"] / frequencies["True (Hz)"]
        assert ratios.to_numpy() == pytest.approx(np.sqrt(modulus / density), rel=1e-7)
    written = [path.suffix for path in paper.glob("[ft][ia][gb]*/*_?.*")]
    assert {kind: written.count(kind) for kind in written} == {".png": 8, ".svg": 8, ".csv": 6, ".md": 6}


def test_the_terminal_ends_with_the_findings_and_the_one_main_report(folder):
    assert (folder / "terminal.txt").read_text().splitlines()[-1] == "Report: results/paper/report.html"
    assert "Of the paper's 14 claims" in (folder / "terminal.txt").read_text()[-800:]
    assert list((folder / "results").rglob("report.html")) == [folder / "results/paper/report.html"]
    page = (folder / "results/paper/report.html").read_text(encoding="utf-8")
    assert "Seed 0." in page and f"numpy {np.__version__}" in page


def test_the_paper_is_quoted_whatever_the_settings(folder):
    assert "RMSE < 1.5e-04" in set(result(folder, "paper/claims").paper)
    readings = result(folder, "paper/readings")
    assert list(readings) == ["claim", "reading", "ours", "verdict"]
    gate = readings[readings.claim.str.contains("gate") & readings.reading.str.endswith("; training samples")]
    assert gate.ours.nunique() == 3  # each reading of LWOA has runs of its own


def test_the_saved_draws_are_those_that_the_updates_met(folder):
    draw = result(folder, "paper/noisy_draws").assign(level=lambda t: np.log10(np.hypot(t.real, t.imag)))
    shown = result(folder, "paper/curves").query("curve == 'experiment'").level.to_numpy()
    assert sum(np.allclose(rows.level, shown) for _, rows in draw.groupby("run")) == 1


def test_every_column_of_every_file_has_a_unit_and_a_description(folder):
    for path in (folder / "results").rglob("*.parquet"):
        for field in pq.read_schema(path):
            assert field.metadata[b"unit"] and field.metadata[b"description"], (path, field.name)


def test_snakemakes_own_report_holds_the_captions(folder):
    snakemake(folder, "--report", "snakemake.html")
    page = (folder / "snakemake.html").read_text(encoding="utf-8")
    assert all(f"Figure {n}. " in page for n in range(1, 9)) and all(
        f"Table {n}. " in page for n in range(1, 7)
    )


def test_the_ordinary_results_are_refined_and_match_the_python_interface(folder):
    assert "dB rms off on 30 held-out samples" in (folder / "results/refined_update.html").read_text(
        encoding="utf-8"
    )
    in_python = api.update(folder / "study.yaml")
    assert result(folder, "parameters").updated.tolist() == in_python.parameters.updated.tolist()


AFTER_THE_SEARCH = {"update", "estimate_errors", "verify", "assess", "draw", "export", "report"}
READINGS = ["readings/scalar_r_step_1", "readings/vector_r_step_0.01"]
PRINTING = {"judge_claims", "render_tables", "render_figures", "render_paper_report"}
EDITS = {
    "the noise level": (
        "study.yaml",
        ("noise: 0.05", "noise: 0.02"),
        {"measure", "identify", "global_search", "draw_noise", "update_with_noise", "check_updates"}
        | {f"{place}/{job}" for place in READINGS for job in ("update", "check_updates")}
        | AFTER_THE_SEARCH
        | PRINTING,
    ),
    "one optimizer's setting": (
        "study.yaml",
        ("inertia: 0.5", "inertia: 0.6"),
        # The exported model holds a copy of the whole study.
        {"train_pso_elm", "score_pso_elm", "compare_optimizers", "export"} | PRINTING,
    ),
    "a library module": (
        "src/frfupdate/paper/figures.py",
        ("0.15", "0.2"),
        {"render_figures", "render_paper_report"},
    ),
    "a docstring": ("src/frfupdate/optimizers/genetic.py", ('"""A real', '"""The real'), set()),
    "one optimizer's code": (
        "src/frfupdate/optimizers/genetic.py",
        ("values.argmax()", "values.argmin()"),
        {"train_ga_elm", "score_ga_elm", "compare_optimizers"} | PRINTING,
    ),
    "the held-out samples": (
        "study.yaml",
        ("held_out: 30", "held_out: 31"),
        {"lhs_design_held_out", "fe_frfs_held_out", "join_samples", "compare_optimizers", "global_search"}
        | {f"score_{name}" for name in SURROGATES}
        | {f"{place}/score_lwoa_elm" for place in READINGS}
        | {f"{READINGS[0]}/score_woa_elm"}
        | AFTER_THE_SEARCH
        | PRINTING,
    ),
    "a comment": (
        "src/frfupdate/optimizers/whale.py",
        ("\nimport math", "\n# A remark.\nimport math"),
        set(),
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reruns_only_what_depends_on_it(folder, edit):
    name, (old, new), expected = EDITS[edit]
    original = (folder / name).read_text(encoding="utf-8")
    assert old in original
    (folder / name).write_text(original.replace(old, new), encoding="utf-8")
    try:
        assert pending(folder) == expected
    finally:
        (folder / name).write_text(original, encoding="utf-8")


def test_the_audit_runs_the_same_stages_and_is_no_default_target(folder):
    updates = result(folder, f"{VARIANT}/modal/updates").query("case == 'pso'")
    assert len(updates) == 2 * 6
    assert updates.updated.to_numpy() == pytest.approx(updates.true.to_numpy(), rel=0.1)
    jobs = pending(folder, "audit")
    assert {f"{VARIANT}/train_ridge_elm", f"{VARIANT}/update_by_default", "audit_figures"} <= jobs


def test_one_file_or_rule_can_be_asked_for_in_a_new_folder(folder, tmp_path):
    for number, target in enumerate(["results/paper/ga_elm/scores.parquet", "judge_claims"]):
        said = snakemake(folder, target, "--dry-run", "--directory", str(tmp_path / str(number)))
        assert "train_ga_elm.log" in said


def test_one_core_gives_the_same_bytes(folder):
    names = ["ga_elm/trained.parquet", "figures/figure_3.png", "figures/figure_3.svg"]
    paths = [folder / "results/paper" / name for name in names]
    before = [path.read_bytes() for path in paths]
    for path in paths:
        path.unlink()
    snakemake(folder, *(str(path.relative_to(folder)) for path in paths), "--cores", "1")
    assert [path.read_bytes() for path in paths] == before


def test_a_deleted_figure_or_table_is_made_again(folder):
    paths = [folder / "results/paper" / name for name in ("figures/figure_5.png", "tables/table_2.md")]
    before = [path.read_bytes() for path in paths]
    for path in paths:
        path.unlink()
    snakemake(folder, "--cores", "2")
    assert [path.read_bytes() for path in paths] == before
