"""The cache of solver runs sees a change outside the run's folder, and loses no run over it."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from commands import frfupdate, needs_posix
from solvers.studies import codes, runs, write_study

from frfupdate import api
from frfupdate.errors import StudyError
from frfupdate.solvers.command.command import Command
from frfupdate.solvers.planning import outcome
from frfupdate.solvers.runner import run_batch
from frfupdate.solvers.workspace import Workspace

EXAMPLE = Path(__file__).parents[2] / "examples/calculix_plate"


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def result(command, cache):
    request = command.request({}, command.dependencies(cache))
    where = Workspace(cache.parent, cache)
    return next(run_batch([request], lambda folder: (folder.work / "out").read_text().strip(), where))


def command_of(arguments, **files):
    return Command({}, files, tuple(arguments), (), ("out",), 10.0)


@pytest.mark.skipif(not shutil.which("ccx"), reason="CalculiX (ccx) is not installed")
def test_a_plate_made_thicker_in_an_unlisted_include_gets_new_frequencies(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("results"))
    study, deck, mesh = (tmp_path / name for name in ("study.yaml", "plate.inp", "mesh.inp"))
    study.write_text(study.read_text().replace("mesh.inp, ", "").replace(", mesh.inp", ""))
    deck.write_text(deck.read_text().replace("INPUT=mesh.inp", "INPUT=../../../../mesh.inp"))
    assert "mesh.inp" not in study.read_text()
    thin = api.check(study).modes["initial_hz"][0]
    mesh.write_text(mesh.read_text().replace(", 0.005\n", ", 0.006\n").replace(", 0.01\n", ", 0.012\n"))
    assert api.check(study).modes["initial_hz"][0] == pytest.approx(1.2 * thin, rel=0.01)


@pytest.mark.parametrize(
    "line",
    [
        "*include, input={}",
        '*NODE, NSET=N, INPUT="{}"',
        "INCLUDE '{}'",
        "INCLUDE '../../\n   ../outer.txt'",
        "source {}",
    ],
)
@needs_posix
def test_a_file_that_an_input_names_is_followed(tmp_path, line):
    outer, inner, deck = (tmp_path / name for name in ("outer.txt", "inner part.txt", "deck"))
    deck.write_text(line.format(outer) + "\n")
    outer.write_text(f'*INCLUDE, INPUT="{inner}"\n')
    inner.write_text("1")
    watched = outer if line.startswith("source") else inner
    command = command_of(["sh", "-c", "echo $$ > out"], deck=deck)
    first = result(command, tmp_path / "runs")
    assert result(command, tmp_path / "runs") == first
    original = watched.read_text()
    watched.write_text(original + "\n")
    os.utime(watched, (0, 0))
    assert result(command, tmp_path / "runs") != first
    watched.write_text(original)
    assert result(command, tmp_path / "runs") == first


@pytest.mark.parametrize(
    "arguments",
    [["fesolver"], ["sh", "-c", "true && fesolver"], ["./start.sh"], [sys.executable, "start.py"]],
)
@needs_posix
def test_another_solver_on_the_path_is_run(tmp_path, monkeypatch, arguments):
    script(tmp_path / "start.sh", "exec fesolver")
    (tmp_path / "start.py").write_text("import subprocess\nsubprocess.run(['fesolver'])\n")
    command = command_of(arguments, **{name: tmp_path / name for name in ("start.sh", "start.py")})
    path = os.environ["PATH"]
    for version in "old", "new":
        script(tmp_path / version / "fesolver", f"echo {version} > out")
    for version in "old", "new", "old":
        monkeypatch.setenv("PATH", f"{tmp_path / version}:{path}")
        assert result(command, tmp_path / "runs") == version
    monkeypatch.setenv("PATH", path)
    assert result(command, tmp_path / "runs") == "new"  # without any solver, the latest run serves
    assert len(list(tmp_path.glob("runs/*/finished.json"))) == 2


@needs_posix
def test_the_includes_of_a_deck_that_an_argument_names_are_followed(tmp_path):
    deck = tmp_path / "model.inp"
    mesh = tmp_path / "mesh.inp"
    deck.write_text(f"*INCLUDE, INPUT={mesh}\n")
    command = command_of(["sh", "-c", f"cat $(cut -d= -f2 {deck}) > out"])
    for content in "thin", "thick":
        mesh.write_text(content)
        assert result(command, tmp_path / "runs") == content


@needs_posix
def test_a_path_that_goes_up_from_a_linked_folder_is_followed(tmp_path):
    (tmp_path / "archive/v2").mkdir(parents=True)
    (tmp_path / "current").symlink_to(tmp_path / "archive/v2")
    command = command_of(["cp", f"{tmp_path}/current/../mesh", "out"])
    for content in "thin", "thick":
        (tmp_path / "archive/mesh").write_text(content)
        assert result(command, tmp_path / "runs") == content


@needs_posix
def test_deleting_an_outdated_run_loses_no_later_one(tmp_path):
    mesh = tmp_path / "mesh"
    command = command_of(["sh", "-c", f"cat {mesh} && echo $$ > out"])
    for content in "thin", "thick":
        mesh.write_text(content)
        latest = result(command, tmp_path / "runs")
    shutil.rmtree(tmp_path / "runs" / command.request({}).key)
    assert result(command, tmp_path / "runs") == latest


@needs_posix
def test_a_log_that_the_solver_writes_outside_repeats_no_run(tmp_path):
    log = tmp_path / "log.txt"
    log.touch()
    commands = [command_of(["sh", "-c", f"echo {name} | tee out >> {log}"]) for name in "ab"]
    assert [result(command, tmp_path / "runs") for command in commands * 2] == list("abab")
    assert log.read_text().split() == ["a", "b"]


@needs_posix
def test_an_include_that_changes_during_a_study_stops_it(tmp_path):
    (tmp_path / "part").write_text("1")
    (tmp_path / "deck").write_text(f"*INCLUDE, INPUT={tmp_path / 'part'}\n")
    command = command_of(["touch", "out"], deck=tmp_path / "deck")
    began = {each.name: digest for each, digest in command.surroundings(tmp_path / "runs").items()}
    (tmp_path / "part").write_text("2")
    with pytest.raises(StudyError, match="part: changed while the study was running"):
        result(replace(command, includes=began), tmp_path / "runs")


@needs_posix
def test_the_workflow_sees_a_change_outside_too(tmp_path):
    zeta = {"zeta": {"initial": 0.01, "bounds": [0.001, 0.1]}}
    outside = tmp_path / "outside.json"
    model = {"run": ["sh", "-c", f"cp {outside} values.json && {sys.executable} solver.py"], "templates": []}
    study = write_study(tmp_path, "rotor", "modes", {"zeta": 0.02}, model=model, parameters=zeta)
    lowest = []
    for stiffness in 1, 4:
        springs = f', "a": {stiffness}, "b": {stiffness}, "c": {stiffness}}}'
        outside.write_text((tmp_path / "values.json").read_text()[:-1] + springs)
        frfupdate("run", study)
        lowest.append(pd.read_parquet(tmp_path / "results/modes.parquet")["initial_hz"][0])
    assert lowest[1] == pytest.approx(2 * lowest[0])
    assert runs(study) == 2


def test_an_interval_that_the_solver_leaves_wide_decides_the_status(tmp_path, in_process, monkeypatch):
    def stalled(method, planner, state):
        return outcome.outcome(method, planner, replace(state, stalled=[[state.point[0] - 0.4]]))

    monkeypatch.setattr("frfupdate.stages.update_by_runs.outcome", stalled)
    results = api.update(write_study(tmp_path, "rotor", "modes", {"a": 1.1}, fixed={"b": 0.8}))
    (row,) = results.parameters.itertuples()
    assert row.interval_high - row.interval_low > 0.7
    assert row.status == "unidentifiable" and "unidentifiable" in codes(results)
    assert results.summary["verdict"] == "unsupported"
