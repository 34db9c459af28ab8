"""A run replaces only what it wrote, and a result is current only for the bytes that were read."""

import os
import shutil
import signal
import subprocess
import time
from collections import namedtuple

import pytest
from commands import FRFUPDATE, contents, frfupdate, needs_posix, wait_for
from frames import TRUTH, write_study

from frfupdate import api
from frfupdate.cli.failures import naming_full_disk
from frfupdate.core.input_files import Hashed, name_from
from frfupdate.core.output_folder import OutputFolder
from frfupdate.errors import InputError, StudyError


def written(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Run beside two folders that Snakemake would take for its profile."""
    folder = tmp_path_factory.mktemp("finished")
    (folder / "default").mkdir()
    written(folder / "profiles/default/config.yaml", "dry-run: true")
    frfupdate("run", write_study(folder), cwd=folder)
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy") / "study.yaml"


def test_a_users_profiles_are_not_loaded(finished):
    assert api.Results.open(finished / "results").values == pytest.approx(TRUTH, rel=1e-3)


@pytest.mark.parametrize(
    ("command", "names"),
    [("run", ["report.html", "stages/measured.parquet"]), ("check", ["check/report.html"])],
)
def test_a_foreign_file_survives(tmp_path, command, names):
    mine = [written(tmp_path / "out" / name) for name in names]
    refusal = frfupdate(command, write_study(tmp_path), "--out", tmp_path / "out", status=2).stderr
    assert "no run wrote it" in refusal
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_result_that_the_user_has_edited_survives(study):
    mine = written(study.parent / "results/updated_model/mass.mtx")
    study.write_text(study.read_text() + "\nseed: 3\n")
    assert "it was edited" in frfupdate("run", study, status=2).stderr
    assert mine.read_text() == "mine"


def test_only_our_own_leftovers_are_removed(tmp_path):
    folder = OutputFolder(tmp_path)
    kept, old, edited = (tmp_path / "model" / name for name in ("kept", "old", "edited"))
    with folder.writing([kept, old, edited]) as drafts:
        for path in kept, old, edited:
            drafts[path].write_text("ours")
    written(edited)
    mine = written(tmp_path / "model/mine")
    folder.remove_others(tmp_path / "model", [kept])
    assert set((tmp_path / "model").iterdir()) == {kept, edited, mine}


def test_an_input_that_is_edited_during_a_run_leaves_no_stale_result(finished, tmp_path):
    study = write_study(tmp_path)
    mass = tmp_path / "mass.mtx"
    own = mass.read_text()
    with subprocess.Popen(
        [*FRFUPDATE, "run", study], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as run:
        while run.poll() is None and not (tmp_path / "results/logs/study.json").exists():
            pass
        mass.write_text(own.replace(" 5", " 7"))
        assert b"mass.mtx: changed while the study was running" in run.stderr.read()
    mass.write_text(own)
    frfupdate("run", study)
    assert contents(tmp_path / "results") == contents(finished / "results")


def test_a_job_sees_other_content_behind_the_old_date_but_allows_a_file_that_was_put_back(tmp_path):
    path = tmp_path / "test.csv"
    path.write_text("1")
    os.utime(path, ns=(0, 0))
    hashed = Hashed.of(path)
    time.sleep(0.05)  # a tick of the file system's clock
    path.write_text("2")
    os.utime(path, ns=(0, 0))
    with pytest.raises(StudyError, match="changed while"):
        hashed.require_same(path)
    path.write_text("1")
    hashed.require_same(path)


def test_an_edit_that_is_put_back_during_an_update_is_noticed(tmp_path):
    study = write_study(tmp_path)
    table = tmp_path / "test.csv"

    def rewrite(message):
        status = table.stat()
        table.write_bytes(table.read_bytes())
        if os.name == "posix":  # on Windows, Python gives no time that cannot be set back
            os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))

    with pytest.raises(StudyError, match=r"test\.csv: changed while"):
        api.update(study, rewrite)


def test_no_option_keeps_the_results_of_other_settings(study):
    first = study.read_text()
    study.write_text(first + "\ntitle: Another\n")
    assert "would pass as current" in frfupdate("run", study, "--", "--touch", status=2).stderr
    frfupdate("run", study)
    study.write_text(first)
    frfupdate("run", study, "--", "--rerun-triggers", "mtime")
    assert "Another" not in (study.parent / "results/report.html").read_text()


def test_results_that_lack_a_table_do_not_open(study):
    out = study.parent / "results"
    (out / "pairs.parquet").unlink()
    (out / "budget.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"pairs\.parquet, budget\.parquet"):
        api.Results.open(out)


@needs_posix
def test_ctrl_c_during_a_job_exits_130(tmp_path):
    study = write_study(tmp_path, search={"starts": 1000})
    log = tmp_path / "results/logs/update.log"
    with subprocess.Popen([*FRFUPDATE, "run", study], start_new_session=True) as run:
        wait_for(lambda: log.is_file() and "start 1" in log.read_text())
        os.killpg(run.pid, signal.SIGINT)
    assert run.returncode == 130


def test_any_failure_on_a_full_disk_names_it(tmp_path, monkeypatch):
    with pytest.raises(StudyError, match="the run stopped"), naming_full_disk(tmp_path / "out"):
        raise StudyError("the run stopped")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(4096))
    with pytest.raises(StudyError, match="no space left"), naming_full_disk(tmp_path / "out"):
        raise StudyError("the run stopped")


@needs_posix
def test_names_keep_their_links(tmp_path):
    deck = written(tmp_path / "store/v1/deck.inp")
    (tmp_path / "current.inp").symlink_to(deck)
    (tmp_path / "linked").symlink_to(deck.parent)
    assert name_from(tmp_path / "study", tmp_path / "current.inp") == "../current.inp"
    assert name_from(tmp_path / "linked", tmp_path / "current.inp") == "../../current.inp"
    assert name_from(tmp_path, tmp_path / "linked/../mesh.inp") == "linked/../mesh.inp"
