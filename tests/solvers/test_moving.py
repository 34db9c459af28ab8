"""A study and its solver's runs, brought from the other system."""

import json
import os
import shutil
from pathlib import Path

import pytest
from commands import ROOT, needs_posix
from deck_formats import needs_ccx
from solvers.studies import write_study
from solvers.test_cache import command_of, result, script

from frfupdate import api
from frfupdate.errors import InputError, StudyError
from frfupdate.jobs.path_limits import require_room_for_names
from frfupdate.solvers.runner import run_batch
from frfupdate.solvers.workspace import Workspace


def as_if_from_windows(cache):
    for marker in cache.glob("*/finished.json"):
        marker.write_text(json.dumps(json.loads(marker.read_text()) | {"system": "nt"}))


@needs_posix
@pytest.mark.parametrize("by_path", [False, True])
def test_a_run_serves_until_its_data_or_this_systems_program_changes(tmp_path, monkeypatch, by_path):
    cache, mesh = tmp_path / "runs", tmp_path / "mesh"

    def solved_by(version):
        script(tmp_path / version / "fesolver", f"echo {version} > out")
        monkeypatch.setenv("PATH", f"{tmp_path / version}:{os.environ['PATH']}")
        program = str(tmp_path / version / "fesolver") if by_path else "fesolver"
        return result(command_of([program, "../../../mesh"]), cache)

    mesh.write_text("thin")
    solved_by("windows")
    as_if_from_windows(cache)
    mesh.write_text("thick")
    assert solved_by("linux") == "linux"
    mesh.write_text("thin")
    assert solved_by("linux") == solved_by("linux") == "windows"
    assert solved_by("upgraded") == "upgraded"


@needs_posix
@pytest.mark.parametrize(
    ("made", "wanted", "serves"),
    [([1, 2], 1 + 1e-8, True), ([1, 2], 1 + 1e-5, False), ([1000, 1000.001], 1000.0001, False)],
)
def test_a_run_serves_at_values_that_differ_by_rounding_alone(tmp_path, made, wanted, serves):
    command = command_of(["sh", "-c", "echo ${a} > out"])
    where = Workspace(tmp_path, tmp_path / "runs")

    def solved_at(value):
        requests = [command.request({"a": value})]
        return next(run_batch(requests, lambda folder: float((folder.work / "out").read_text()), where))

    assert list(map(solved_at, made)) == made
    as_if_from_windows(where.cache)
    assert solved_at(wanted) == (made[0] if serves else wanted)


@needs_posix
@needs_ccx
def test_the_runs_of_a_deck_serve_until_it_is_edited(tmp_path, monkeypatch):
    study = shutil.copytree(ROOT / "tests/solvers/deck/strip", tmp_path / "strip") / "study.yaml"
    first = api.check(study)
    as_if_from_windows(study.parent / "results/runs")
    script(tmp_path / "bin/ccx", "exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    assert api.check(study).modes.equals(first.modes)
    deck = study.with_name("strip.inp")
    deck.write_text(deck.read_text().replace("7850", "7900"))
    with pytest.raises(StudyError, match="exited with status 1"):
        api.check(study)


def test_a_study_may_have_backslashes(tmp_path):
    measurements = [{"file": "data\\test.csv"}]
    study = write_study(tmp_path, "rotor", "modes", {"a": 1.3}, measurements=measurements)
    (tmp_path / "data").mkdir()
    (tmp_path / "test.csv").rename(tmp_path / "data/test.csv")
    assert "data/test.csv" in api.load(study).files


@pytest.mark.parametrize("name", ["..\\modes.csv", "C:\\modes.csv", "\\modes.csv"])
def test_no_backslash_or_drive_leads_out_of_a_runs_folder(tmp_path, name):
    with pytest.raises(InputError, match="inside the run's folder"):
        api.load(write_study(tmp_path, "rotor", "modes", {"a": 1.3}, model={"output": {"modes": name}}))


@needs_posix
def test_a_folder_that_is_too_deep_for_its_files_is_refused(tmp_path, monkeypatch):
    """Linux allows 4,095 characters, where Windows allows 259."""
    monkeypatch.chdir(tmp_path)
    outputs = [Path("stages/" + "a" * 100)]
    while len(str(Path.cwd())) < 3950:
        if len(str(Path.cwd())) < 3800:
            require_room_for_names(Path(), outputs)
        Path("b" * 99).mkdir()
        os.chdir("b" * 99)
    with pytest.raises(InputError, match="choose a shorter --out"):
        require_room_for_names(Path(), outputs)
