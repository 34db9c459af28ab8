"""Solvers that go wrong, and the cache of those that do not."""

import subprocess
import sys

import pandas as pd
import pytest
from commands import ENDINGS, needs_posix
from solvers.studies import codes, worst_error, write_study

from frfupdate import api
from frfupdate.errors import InputError, StudyError

TRUTH = {"a": 0.8, "b": 1.25}
OFF_CENTRE = {"b": {"initial": 1.1, "bounds": [1.0, 1.5]}}


def study_of(folder, output="modes", truth=TRUTH, **options):
    return write_study(folder, "rotor", output, truth, parameters=OFF_CENTRE, **options)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "exited with status 3"),
        ("silent", "exited with status 0, but wrote no modes.csv"),
        ("nan", "modes.csv, line 18: 'nan' in column 'frequency_hz' is not a finite number"),
    ],
)
def test_a_solver_that_always_fails_stops_the_study_with_its_last_lines(tmp_path, journal, fault, cause):
    with pytest.raises(StudyError, match=f"(?s){cause}.*toy solver: {fault}"):
        api.update(study_of(tmp_path, fixed={"fault": fault}))
    assert len(journal.keys("start")) == 1


@needs_posix
def test_a_solver_that_hangs_is_stopped_with_its_children(tmp_path, journal):
    script = f'sleep 600 & echo "child - $!" > "{journal.path}"; echo "waiting for a licence"; wait'
    model = {"run": ["sh", "-c", f"trap '' TERM; {script}"], "timeout": 0.5}
    with pytest.raises(StudyError, match=r"(?s)time limit of 0\.5 s.*waiting for a licence"):
        api.check(study_of(tmp_path, model=model))
    assert journal.keys("child")
    journal.wait(lambda: not journal.alive(), 5)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_solver_ends_with_the_process_that_started_it(tmp_path, journal, ending):
    study_of(tmp_path, fixed={"fault": "hang"})
    (tmp_path / "values.json").write_text('{"fault": "hang"}')
    code = (
        "import pathlib, signal, sys; from frfupdate.solvers.process.execute import execute;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "execute([sys.executable, 'solver.py'], pathlib.Path.cwd(), sys.stdout, 600)"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as job:
        journal.wait(lambda: journal.keys("child"))
        job.send_signal(ending)
    journal.wait(lambda: not journal.alive(), 10)
    assert not journal.keys("end")


@pytest.mark.parametrize(("output", "fault"), [("modes", "nan"), ("matrices", "silent"), ("frf", "crash")])
def test_failures_in_part_of_the_box_are_reported_and_worked_around(tmp_path, in_process, output, fault):
    results = api.update(study_of(tmp_path, output, fixed={"fault": fault, "when": ["a", 0.83, 0.99]}))
    assert worst_error(results, TRUTH) < 0.001
    failed = results.findings.query("code == 'solver_failed'")
    assert len(failed) and failed["subject"].str.match(r"a = 0\.[89]").all()
    assert results.summary["verdict"] != "unsupported"


@pytest.mark.parametrize("output", ["modes", "frf"])
def test_an_answer_where_the_solver_fails_is_not_converged(tmp_path, in_process, output):
    fixed = {"b": 1.25, "fault": "crash", "when": ["a", 0, 0.85]}
    results = api.update(write_study(tmp_path, "rotor", output, {"a": 0.8}, fixed=fixed))
    assert {"not_converged", "solver_failed"} <= codes(results)
    assert results.values["a"] >= 0.85


def test_finished_runs_are_reused_and_change_no_result(tmp_path, in_process, journal):
    first = api.update(study_of(tmp_path))
    count = len(journal.keys("start"))
    pd.testing.assert_frame_equal(
        api.update(tmp_path / "study.yaml").parameters, first.parameters, check_exact=True
    )
    assert len(journal.keys("start")) == count

    other = {"a": 0.7, "b": 1.4}
    reused = api.update(study_of(tmp_path, truth=other))
    new = journal.keys("start")[count:]
    fresh = api.update(tmp_path / "study.yaml", out=tmp_path / "elsewhere")
    assert len(journal.keys("start")) - count - len(new) == len(new) + 3  # the first design
    pd.testing.assert_frame_equal(reused.parameters, fresh.parameters, check_exact=True)


def test_a_run_is_repeated_when_its_inputs_change_or_it_left_nothing_to_read(tmp_path, journal, monkeypatch):
    study = study_of(tmp_path, model={"run": [sys.executable, str(tmp_path / "solver.py")], "files": []})
    monkeypatch.setenv("TOY_FAULT", "nan")
    with pytest.raises(InputError):
        api.check(study)
    monkeypatch.delenv("TOY_FAULT")
    counts = []
    for edited in None, None, "values.json", "solver.py":
        if edited:
            (tmp_path / edited).write_text((tmp_path / edited).read_text() + "\n")
        assert not api.check(study).updated
        counts.append(len(journal.keys("start")))
    assert counts == [2, 2, 3, 4]
