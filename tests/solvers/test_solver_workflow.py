"""Solver runs as Snakemake's jobs."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from commands import ENDINGS, needs_posix, skip_if_runs_are_few
from solvers.studies import write_study

from frfupdate import api
from frfupdate.core.results import Results


def start(study, **environment):
    skip_if_runs_are_few()
    command = [sys.executable, "-m", "frfupdate", "run", str(study), "--cores", "1"]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | environment, start_new_session=True, **streams)


def finish(process):
    return process.communicate(timeout=600)[1], process.returncode


@needs_posix
def test_a_study_that_fails_and_is_killed_resumes_and_repeats_no_finished_run(tmp_path, journal):
    study, out = (
        write_study(tmp_path, "rotor", "matrices", {"a": 1.3}, fixed={"b": 0.8}),
        tmp_path / "results",
    )
    message, status = finish(start(study, TOY_FAULT="crash"))
    assert status == 1
    assert "failed at the initial values" in message and "toy solver: crash" in message

    killed = start(study)
    journal.wait(lambda: len(list(out.glob("runs/*/finished.json"))) == 2 or killed.poll() is not None)
    os.killpg(killed.pid, signal.SIGKILL)
    assert finish(killed)[1] == -signal.SIGKILL
    shutil.rmtree(out / ".snakemake")  # the runs' own markers must be enough
    assert finish(start(study)) == ("", 0)
    assert sorted(Counter(journal.keys("end")).values()) == [1, 1, 1]

    results = Results.open(out)
    assert results.values["a"] == pytest.approx(1.3, rel=0.001)
    deck = json.loads((out / "updated_model/solver/values.json").read_text())
    assert deck["a"] == pytest.approx(results.values["a"], rel=1e-12)
    pd.testing.assert_frame_equal(api.update(study).parameters, results.parameters, check_exact=True)
    assert not api.check(out / "updated_model/study.yaml", out=out).updated
    assert len(journal.keys("end")) == 3  # the API, and the exported study, found their runs in the cache


@pytest.mark.parametrize("ending", [each for each in ENDINGS if each != signal.SIGINT])
def test_ending_the_command_alone_ends_its_solver(tmp_path, journal, ending):
    process = start(write_study(tmp_path, "rotor", "modes", {"a": 1.3}), TOY_FAULT="hang")
    journal.wait(lambda: journal.keys("child") or process.poll() is not None)
    assert len(journal.alive()) == 2
    process.send_signal(ending)
    journal.wait(lambda: not journal.alive(), 30)
    assert finish(process)[1] != 0
    assert not list(tmp_path.glob("results/runs/*/finished.json"))
