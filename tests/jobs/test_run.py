"""A user's study through the command line and the real Snakefile."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pandas as pd
import pytest
from commands import FRFUPDATE, ROOT, contents, frfupdate, needs_posix
from frames import TRUTH, measured, write_study

from frfupdate import api
from frfupdate.errors import InputError

MARKUP, FORMULA = "<b>x</b>", "=1+1"


def awkward_names(study):
    for term, name in zip(study["model"]["stiffness"], (MARKUP, FORMULA, "{k3} $x$"), strict=True):
        study["parameters"][name] = study["parameters"].pop(term["factor"])
        term["factor"] = name


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study run once, in a path with a space, by an unpacked wheel whose code a test may edit."""
    folder = tmp_path_factory.mktemp("a user's {study}")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site packages")
    study = write_study(folder, edit=awkward_names)
    environment = os.environ | {"PYTHONPATH": str(folder / "site packages")}
    return study, environment, frfupdate("run", study, "--cores", 2, env=environment)


def pending(study, environment):
    dry_run = frfupdate("run", study, "--", "--dry-run", env=environment)
    return set(re.findall(r"log: logs/(\w+)\.log", dry_run.stdout + dry_run.stderr))


AFTER_THE_MODEL = {"update", "estimate_errors", "verify", "assess", "draw", "export", "report"}
# A dry run cannot know that the layout will come out the same.
BEHIND_THE_LAYOUT = {"place", "reduce"}
EDITS = [
    ("study.yaml", "model:", "# A remark.\nmodel:", set()),
    ("study.yaml", "model:", "weights: {2X: 3}\nmodel:", AFTER_THE_MODEL | BEHIND_THE_LAYOUT | {"identify"}),
    ("study.yaml", "model:", "test: {calibration: 0.01}\nmodel:", AFTER_THE_MODEL | BEHIND_THE_LAYOUT),
    ("test.csv", "1X+,0.0", "1X+,0.1", AFTER_THE_MODEL | BEHIND_THE_LAYOUT | {"measure", "identify"}),
    ("mass.mtx", " 5", " 6", AFTER_THE_MODEL | {"assemble", "reduce"}),
    ("site packages/frfupdate/report/page.py", "\nimport ", "\nimport os\nimport ", {"report"}),
    (
        "site packages/frfupdate/formats/uff/datasets.py",
        "\nimport ",
        "\nimport os\nimport ",
        AFTER_THE_MODEL | BEHIND_THE_LAYOUT | {"measure", "identify"},
    ),
]


@needs_posix
def test_a_run_its_outputs_and_what_each_edit_reruns(finished, tmp_path):
    study, environment, done = finished
    out = study.parent / "results"
    assert "Supported" in done.stdout and done.stderr == ""
    assert "site packages" in (out / "logs/snakemake.log").read_text()
    table = pd.read_parquet(out / "parameters.parquet")
    assert table["updated"].tolist() == pytest.approx(list(TRUTH.values()), rel=1e-3)
    pd.testing.assert_frame_equal(table, api.update(study).parameters, check_exact=True)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert MARKUP not in page and "&lt;b&gt;x&lt;/b&gt;" in page
    assert f"\n{FORMULA}" not in (out / "updated_model/parameters.csv").read_text()

    elsewhere = shutil.copytree(out / "updated_model", tmp_path / "far/away")
    exported = api.check(elsewhere / "study.yaml")
    assert exported.fit["rms_db_initial"].tolist() == pytest.approx(
        pd.read_parquet(out / "fit.parquet")["rms_db"].tolist()
    )

    for name, old, new, expected in EDITS:
        path = study.parent / name
        original = path.read_text(encoding="utf-8")
        assert old in original
        path.write_text(original.replace(old, new, 1), encoding="utf-8")
        os.utime(path, (0, 0))  # new content with an old date, as from an archive
        assert pending(study, environment) == expected, name
        path.write_text(original, encoding="utf-8")

    before = {name: (out / name).stat().st_mtime_ns for name in contents(out)}
    frfupdate("run", study, env=environment)
    assert before == {name: (out / name).stat().st_mtime_ns for name in contents(out)}

    # Nothing else passes for this study's results, and the results are never an input that gets lost.
    with pytest.raises(InputError, match="holds a run"):
        exported.save(out)
    refusal = frfupdate(
        "run", out / "updated_model/study.yaml", "--out", out, status=2, env=environment
    ).stderr
    assert "writes over updated_model/" in refusal and "still that of an earlier run" in refusal

    # A second run leaves a live one alone; a killed one is taken up, here on one core.
    again = study.parent / "again"
    command = ["run", str(study), "--out", str(again), "--cores", "1"]
    with subprocess.Popen([*FRFUPDATE, *command], env=environment, start_new_session=True) as process:
        while not (again / "logs/update.log").exists():
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGSTOP)
        try:
            assert "another run is using" in frfupdate(*command, status=1, env=environment).stderr
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    frfupdate(*command, env=environment)
    assert contents(again) == contents(out)

    shutil.rmtree(out / ".snakemake")
    assert pending(study, environment) >= AFTER_THE_MODEL


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (None, {"bnad": [4, 30]}, "bnad: unknown key"),
        (measured().assign(real=lambda t: t["real"].where(t.index != 7)), {}, "test.csv, line 9"),
        (measured().replace({"response": {"3X+": "7X+"}}), {}, "7X+ is not in the model"),
    ],
    ids=["in the study", "in the data", "in a job"],
)
def test_bad_input_exits_2_with_one_message(tmp_path, table, keys, message):
    done = frfupdate("run", write_study(tmp_path, table, **keys), status=2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.glob("results/*.parquet"))


def test_a_file_of_the_users_is_not_written_over(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "no run wrote it" in frfupdate("run", write_study(tmp_path), "--out", tmp_path, status=2).stderr
    assert (tmp_path / "report.html").read_text() == "mine"


def test_snakemake_itself_refuses_a_bad_study_in_one_message(tmp_path):
    study = write_study(tmp_path, band=[30, 4])
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        ROOT / "Snakefile",
        "--cores",
        "1",
        "--configfile",
        study,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "is reversed" in done.stderr and "Traceback" not in done.stderr


def test_init_writes_a_study_that_checks_and_updates(tmp_path):
    frfupdate("init", tmp_path / "first")
    assert "Ready to update" in frfupdate("check", tmp_path / "first/study.yaml").stdout
    assert (tmp_path / "first/results/check/report.html").is_file()
    results = api.update(tmp_path / "first/study.yaml")
    assert results.values == pytest.approx(
        {"thickness": 0.0058, "clamp": 8000, "tip_mass": 0.035, "zeta": 0.02}, rel=0.02
    )
    assert results.findings.empty
    assert "replaces nothing" in frfupdate("init", tmp_path / "first", status=2).stderr
