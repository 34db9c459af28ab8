"""What users stored with each release still opens and reruns. The release itself writes it, from git."""

import io
import os
import shutil
import subprocess
import tarfile

import pandas as pd
import pytest
from commands import ROOT, frfupdate, needs_posix
from deck_formats import needs_ccx
from solvers.studies import runs, write_study

from frfupdate import api

pytestmark = needs_posix  # as these releases did
RELEASES = {"0.1.0": "752fb75", "0.2.0": "c93869f"}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """That release's `frfupdate` command."""
    commit = RELEASES[request.param]
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of the project lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return lambda *arguments: frfupdate(*arguments, env=os.environ | {"PYTHONPATH": str(folder / "src")})


def assert_opens_whole(out):
    results = api.Results.open(out)
    for path in out.glob("*.parquet"):
        stored = pd.read_parquet(path)
        pd.testing.assert_frame_equal(getattr(results, path.stem)[stored.columns], stored)
    return results


def test_a_study_and_its_results(tmp_path, release):
    study = tmp_path / "study.yaml"
    out = tmp_path / "results"
    release("init", tmp_path)
    release("run", study)
    release("check", study)
    assert not (out / ".written").exists(), "the release did not run"
    old = assert_opens_whole(out)
    assert "Supported" in api.report(study, old)
    assert api.check(out / "updated_model/study.yaml").summary["rms_db_initial"] < 0.3
    (out / "updated_model/notes.txt").write_text("mine")
    frfupdate("check", study)
    frfupdate("run", study)
    assert api.Results.open(out).values == pytest.approx(old.values, rel=1e-6)
    assert (out / "updated_model/notes.txt").read_text() == "mine"


@needs_ccx
@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_the_runs_of_a_deck_are_reused(tmp_path, release):
    study = shutil.copytree(ROOT / "tests/solvers/deck/strip", tmp_path / "strip") / "study.yaml"
    out = study.parent / "results"
    release("run", study)
    old = assert_opens_whole(out)
    solved = {path: path.stat().st_mtime_ns for path in out.glob("runs/*/solver.log")}
    frfupdate("run", study)
    assert solved and solved == {path: path.stat().st_mtime_ns for path in out.glob("runs/*/solver.log")}
    assert api.Results.open(out).values == pytest.approx(old.values, rel=1e-6)


def test_solver_runs_are_reused_unless_what_they_include_has_changed(tmp_path, release, journal):
    (tmp_path / "deck").write_text(f"*INCLUDE, INPUT={tmp_path / 'part'}\n")
    (tmp_path / "part").write_text("1")
    model = {"files": ["solver.py", "deck"]}
    study = write_study(tmp_path, "rotor", "matrices", {"a": 1.3}, fixed={"b": 0.8}, model=model)
    release("run", study)
    release("check", study, "--out", tmp_path / "checked")
    old, count = assert_opens_whole(tmp_path / "results"), len(journal.keys("start"))
    frfupdate("run", study)
    assert len(journal.keys("start")) == count == runs(study) + 1
    assert api.Results.open(tmp_path / "results").values == pytest.approx(old.values, rel=1e-6)

    (tmp_path / "part").write_text("2")
    for out in "results", "checked":  # a run that has been taken up, and one that has not
        api.check(study, out=tmp_path / out)
    assert len(journal.keys("start")) == count + 2
