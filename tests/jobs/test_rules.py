"""The workflow as a Snakemake user meets it: dry runs, targets, params, and rules of their own."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from commands import ROOT, frfupdate, skip_if_runs_are_few
from frames import TRUTH, write_study

from frfupdate import api
from frfupdate.jobs.fingerprint import PACKAGE, code_files
from frfupdate.jobs.syntax import NAMED_MODULE


def snakemake(folder, *arguments, **variables):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *map(str, arguments)]
    skip_if_runs_are_few()
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def started(out):
    return set(re.findall(r"rule (\w+):", (out / "logs/snakemake.log").read_text()))


def test_a_dry_run_reads_no_measurement_and_writes_nothing(tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "test.csv").write_text("no FRF at all")
    said = frfupdate("run", study, "--", "--dry-run")
    assert "checkpoint place" in said.stdout + said.stderr
    left = [path for path in (tmp_path / "results").rglob("*") if path.is_file()]
    assert all(".snakemake" in path.parts and "frfupdate" not in path.parts for path in left)


def test_check_and_suggest_share_the_stages_of_a_run(tmp_path):
    study = write_study(tmp_path, test={"calibration": 0.03})
    out = tmp_path / "results"
    frfupdate("run", study)
    assert list(pd.read_parquet(out / "stages/errors.parquet")) == [
        "configuration",
        "error",
        "subject",
        "value",
    ]
    frfupdate("check", study, "--cores", 1)
    assert started(out) == {"correlate", "draw", "report_check", "check"}
    pd.testing.assert_frame_equal(
        api.Results.open(out / "check").pairs, api.check(study).pairs, check_dtype=False
    )
    frfupdate("suggest", study, "--cores", 1)
    assert started(out) == {"rank_candidates", "report_suggestions", "suggest"}

    # Those of another study leave these results alone.
    report = (out / "report.html").read_bytes()
    other = tmp_path / "other.yaml"
    other.write_text(study.read_text() + "\nband: [5, 20]\n")
    frfupdate("suggest", other)
    assert (out / "report.html").read_bytes() == report
    assert api.Results.open(out / "suggest").curves["frequency_hz"].max() <= 20


def test_the_snakefile_of_the_docs_includes_ours(tmp_path):
    write_study(tmp_path)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    (tmp_path / "Snakefile").write_text(re.search(r"```snakemake\n(.*?)```", page, re.DOTALL)[1])
    snakemake(tmp_path)
    values = pd.read_csv(tmp_path / "values.csv", index_col="parameter")["updated"]
    assert values.to_dict() == pytest.approx(TRUTH, rel=1e-3)
    assert "Nothing to be done" in snakemake(tmp_path)


def test_a_param_that_is_added_to_a_rule_reaches_its_script_and_reruns_it(tmp_path):
    study = write_study(tmp_path)
    for name in "src", "workflow", "profiles", "envs":
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    script = tmp_path / "workflow/scripts/measure.py"
    script.write_text(
        script.read_text().replace(") -> None:\n", ") -> None:\n    print(job.params['pair'])\n")
    )
    rules = tmp_path / "workflow/rules/system.smk"
    original = rules.read_text()
    # Snakemake alone would miss two values that change places.
    for pair, other in (1, 2), (2, 1):
        rules.write_text(
            original.replace("own_axes=OWN_AXES,", f"own_axes=OWN_AXES, pair={pair}, other={other},")
        )
        target = "results/stages/measured.parquet"
        said = snakemake(tmp_path, target, "--configfile", study, PYTHONPATH=str(tmp_path / "src"))
        assert str(pair) in said.splitlines()


# Notes each file of the package that a job runs or opens.
TRACER = f"""
import os, sys
if sys.argv[0].endswith(".py") and "scripts" in sys.argv[0]:
    trace = os.open(os.path.join(os.environ["TRACES"], str(os.getpid())), os.O_WRONLY | os.O_CREAT)
    os.write(trace, (sys.argv[0] + "\\n" + open(sys.argv[1]).read() + "\\n").encode())

    def note(event, arguments):
        name = arguments[0].co_filename if event == "exec" else str(arguments[0]) if event == "open" else ""
        if name.startswith({str(PACKAGE)!r}) and "__pycache__" not in name and os.path.isfile(name):
            os.write(trace, (name + "\\n").encode())

    sys.addaudithook(note)
"""


def test_the_code_hash_covers_every_file_that_a_job_uses(tmp_path):
    """Without the fork server, so that each job imports all that it needs."""
    study = write_study(tmp_path, method={"surrogate": "rbf"}, design={"samples": 30, "held_out": 5})
    traces = tmp_path / "traces"
    traces.mkdir()
    (tmp_path / "sitecustomize.py").write_text(TRACER)
    path = os.pathsep.join([str(tmp_path), str(PACKAGE.parent)])
    variables = {"TRACES": str(traces), "PYTHONPATH": path, "FRFUPDATE_FORK_SERVER": "off"}
    snakemake(tmp_path, "all", "check", "-s", ROOT / "Snakefile", "--configfile", study, **variables)
    scripts = set()
    for trace in traces.iterdir():
        script, job, *used = trace.read_text().splitlines()
        hashed = code_files(Path(script), NAMED_MODULE.findall(json.dumps(json.loads(job)["params"])))
        assert len(used) > 10 and set(map(Path, used)) - hashed == set(), script
        scripts.add(Path(script).stem)
    assert scripts >= {"place", "train_surrogate", "global_search", "verify", "correlate", "export", "report"}
