"""Whole studies on Windows, in a folder whose name means something to cmd.exe and is not in its code page."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from commands import FRFUPDATE, frfupdate, needs_windows
from solvers.studies import write_study

from frfupdate.core.results import Results

pytestmark = needs_windows


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Prüfstand & 試験 (1) 50%"


@pytest.fixture
def from_linux():
    if "FRFUPDATE_TEST_FROM_LINUX" not in os.environ:
        pytest.skip("FRFUPDATE_TEST_FROM_LINUX does not name the folder that on_linux.py has written")
    return Path(os.environ["FRFUPDATE_TEST_FROM_LINUX"]).absolute()


def run(study, **options):
    return frfupdate("run", study, "--cores", "1", always=True, **options)


def test_the_first_study_gives_the_values_of_linux(folder, from_linux):
    assert 'frfupdate run "' in frfupdate("init", folder).stdout
    assert (folder / "study.schema.json").read_bytes() == (
        from_linux / "first/study.schema.json"
    ).read_bytes()
    assert "Supported" in run(folder / "study.yaml").stdout
    on_linux = Results.open(from_linux / "first/results")
    assert Results.open(folder / "results").values == pytest.approx(on_linux.values, rel=1e-6)

    # As when Excel has it open.
    (folder / "study.yaml").write_text((folder / "study.yaml").read_text() + "\nseed: 5\n")
    with (folder / "results/updated_model/parameters.csv").open():
        refusal = run(folder / "study.yaml", status=1).stderr
    assert "parameters.csv: is open in another program" in refusal and "Traceback" not in refusal


def test_a_command_study_from_linux_starts_no_solver(folder, from_linux, journal):
    shutil.copytree(from_linux / "command", folder)
    run(folder / "study.yaml")
    on_linux = Results.open(from_linux / "command/results")
    assert Results.open(folder / "results").values == pytest.approx(on_linux.values, rel=1e-6)
    assert journal.keys("start") == []


def test_a_killed_command_study_leaves_no_solver_running_and_resumes(folder, journal):
    model = {"files": ["solver.py", "solve.bat"], "run": ["./solve.bat"]}
    study = write_study(folder, "rotor", "matrices", {"a": 1.3}, fixed={"b": 0.8}, model=model)
    (folder / "solve.bat").write_text(f'@"{FRFUPDATE[0]}" solver.py\n')
    command = [*FRFUPDATE, "run", study, "--cores", "1"]
    with subprocess.Popen(command, env=os.environ | {"TOY_FAULT": "hang"}) as killed:
        try:
            journal.wait(lambda: journal.keys("child") or killed.poll() is not None, 600)
            assert len(journal.alive()) == 2
            assert "another run is using" in run(study, status=1).stderr
        finally:
            killed.kill()
    journal.wait(lambda: not journal.alive(), 30)
    run(study)
    assert Results.open(folder / "results").values["a"] == pytest.approx(1.3, rel=0.001)
    assert set(Counter(journal.keys("end")).values()) == {1}
