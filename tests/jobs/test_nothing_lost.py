"""Kills, full disks and slips of the hand cost no file, and leave no old result that passes for a new one."""

import errno
import shutil
import signal
import subprocess
import sys

import pandas as pd
import psutil
import pytest
from commands import FRFUPDATE, ROOT, contents, frfupdate, needs_posix, wait_for
from frames import write_study

from frfupdate.cli.launch import run
from frfupdate.errors import InputError
from frfupdate.jobs.profiles import named_profile, with_profile_resources


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def has_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def is_job(process, log):
    """Its client writes to the same log, but has not loaded NumPy."""
    writes_log = any(file.path == str(log) for file in process.open_files())
    return writes_log and any("numpy" in each.path for each in process.memory_maps())


def searching(study):
    """A run, and its search job once that is at work."""
    process = subprocess.Popen([*FRFUPDATE, "run", study], stdout=subprocess.DEVNULL)
    log = study.parent / "results/logs/update.log"
    wait_for(lambda: log.is_file() and "start 1" in log.read_text())
    children = psutil.Process(process.pid).children(recursive=True)
    return process, next(child for child in children if is_job(child, log))


@pytest.fixture
def first(tmp_path):
    frfupdate("init", tmp_path)
    return tmp_path / "study.yaml"


@needs_posix
def test_a_job_ends_with_its_killed_run(first):
    edit(first, "band:", "search: {starts: 1000}\nband:")
    process, job = searching(first)
    process.kill()
    process.wait()
    try:
        wait_for(lambda: has_gone(job), 5)
    finally:
        if not has_gone(job):
            job.kill()


@needs_posix
def test_a_job_that_outlives_its_run_cannot_spoil_the_next(first):
    edit(first, "width: 0.03", "width: 0.036")
    edit(first, "band:", "search: {starts: 40}\nband:")
    process, job = searching(first)
    # Stopping the run instead of killing it keeps its job from noticing anything.
    process.send_signal(signal.SIGSTOP)
    job.suspend()
    try:
        (first.parent / "results/.snakemake/frfupdate/live").unlink()
        shutil.rmtree(first.parent / "results/.snakemake/locks", ignore_errors=True)
        edit(first, "width: 0.036", "width: 0.03")
        edit(first, "search: {starts: 40}\n", "")
        frfupdate("run", first)
        right = contents(first.parent / "results")
    finally:
        job.resume()
        wait_for(lambda: has_gone(job))
        process.kill()
        process.wait()
    assert contents(first.parent / "results") == right


def test_deleted_results_come_back_and_another_study_leaves_them_alone(tmp_path):
    study, out = write_study(tmp_path), tmp_path / "results"
    frfupdate("run", study)
    whole = contents(out)
    for name in "updated_model/frfs.uff", "updated_model/mass.mtx":
        (out / name).unlink()
    frfupdate("run", study)
    assert contents(out) == whole

    other = tmp_path / "other.yaml"
    other.write_text(study.read_text() + "\ntitle: Another\n")
    refusal = frfupdate("run", other, status=2).stderr
    assert "holds the results of another study" in refusal and "--force" in refusal
    assert contents(out) == whole
    frfupdate("run", other, "--force")
    assert "Another" in (out / "report.html").read_text()

    # A study is still known under another name.
    renamed = other.rename(tmp_path / "renamed.yaml")
    assert "Supported" in frfupdate("run", renamed).stdout

    renamed = renamed.rename(other)
    edit(other, "title: Another", "band: [5, 20]")
    said = frfupdate("run", other, "--", "--dry-run").stdout
    assert "Supported" not in said and "wrote no report" in said


def test_convert_replaces_a_file_only_when_told_to(first):
    measurement = first.parent / "hammer.uff"
    measurement.write_text("a day's work")
    assert "--force" in frfupdate("convert", first.parent / "frfs.csv", measurement, status=2).stderr
    assert measurement.read_text() == "a day's work"
    frfupdate("convert", first.parent / "frfs.csv", measurement, "--force")
    assert measurement.read_text().startswith("    -1")


def full_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


@needs_posix
def test_a_full_disk_leaves_no_broken_file(tmp_path):
    refusal = frfupdate("init", tmp_path, status=1, preexec_fn=full_disk).stderr
    assert "make room" in refusal and not list(tmp_path.iterdir())
    frfupdate("init", tmp_path)
    frfupdate("check", tmp_path / "study.yaml")
    before = contents(tmp_path / "results")
    edit(tmp_path / "study.yaml", "initial: 0.006", "initial: 0.0055")
    refusal = frfupdate("check", tmp_path / "study.yaml", status=1, preexec_fn=full_disk).stderr
    assert "make room" in refusal and "Traceback" not in refusal
    # Snakemake has deleted the outdated outputs of the job that failed.
    left = contents(tmp_path / "results")
    assert left.items() <= before.items() and "check/report.html" in left
    frfupdate("check", tmp_path / "study.yaml")
    assert pd.read_parquet(tmp_path / "results/check/parameters.parquet")["initial"][0] == 0.0055


@needs_posix
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.raises(InputError, match=r"has no file locks.*choose an --out"):
        run(write_study(tmp_path), tmp_path / "results", "1", False, [])


def test_a_profile_that_would_not_be_loaded_starts_no_job(tmp_path):
    study = write_study(tmp_path)
    refusal = frfupdate("run", study, "--", "--workflow-profile", "slrum", status=2, cwd=tmp_path).stderr
    assert "no such profile" in refusal and "slurm" in refusal
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").write_text("jobs: 3\n")
    refusal = frfupdate("run", study, "--", "--workflow-profile=slurm", status=2, cwd=tmp_path).stderr
    assert "hides the profile" in refusal
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-c1", "--configfile", study]
    done = subprocess.run([*command, "--workflow-profile", "slrum"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and b"no such profile" in done.stderr
    assert not list(tmp_path.glob("results/**/*.parquet"))


def test_a_partition_on_the_command_line_keeps_the_profiles_memory(tmp_path):
    from snakemake.cli import get_argument_parser

    given = ["--workflow-profile", "slurm", "--default-resources", "slurm_partition=long"]
    merged = with_profile_resources(given, named_profile(given, tmp_path, ROOT))
    resources = get_argument_parser().parse_args(merged).default_resources
    assert resources["mem_mb"].value == 4000
    assert resources["slurm_partition"].raw == "long"


def test_an_edit_of_an_included_file_is_a_change_of_the_model(tmp_path):
    def punched(study):
        study["model"]["mass"] = [{"file": "mass.pch"}]

    study = write_study(tmp_path, edit=punched)
    (tmp_path / "mass.pch").write_text("DMIG,MAAX,0,6,2,0\nINCLUDE 'floors.pch'\n")
    lowest = []
    for mass in 5, 20:
        (tmp_path / "floors.pch").write_text("".join(f"DMIG,MAAX,{n},1,,{n},1,{mass}.\n" for n in (1, 2, 3)))
        frfupdate("run", study, "--", "modes.parquet")
        lowest.append(pd.read_parquet(tmp_path / "results/modes.parquet")["initial_hz"][0])
    assert lowest[1] == pytest.approx(lowest[0] / 2)
