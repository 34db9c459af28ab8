"""Batch files as solvers, and the other things that only Windows has."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import needs_windows
from deck_formats import bulk_strip, keyword_strip
from frames import write_study
from solvers.deck.test_owners_solver import study_of

from frfupdate import api
from frfupdate.core.files import write_text_whole, written_together
from frfupdate.core.input_files import name_from
from frfupdate.errors import InputError, StudyError, WaitingForSolver
from frfupdate.jobs.path_limits import require_working_folder
from frfupdate.solvers.command.command import Command
from frfupdate.solvers.process.execute import execute
from frfupdate.solvers.runner import run_batch
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.export import ExportSettings

pytestmark = needs_windows


def batch_file(path, code):
    """As abaqus.bat does, it passes its arguments on."""
    path.parent.mkdir(exist_ok=True)
    path.with_suffix(".py").write_text(f"import json, os, subprocess, sys, time\n{code}")
    path.write_text(f'@echo off\n"{sys.executable}" "%~dpn0.py" %*\n')
    return path


def printed(arguments, folder, timeout=60):
    with (folder / "log").open("wb") as log:
        status = execute(list(map(str, arguments)), folder, log, timeout)
    return status, (folder / "log").read_text()


def test_the_arguments_of_a_batch_file_stay_text(tmp_path, monkeypatch):
    batch_file(tmp_path / "my tools (x86)/abaqus.bat", "print(json.dumps(sys.argv[1:])); sys.exit(7)")
    monkeypatch.setenv("PATH", f"{tmp_path / 'my tools (x86)'};{os.environ['PATH']}")
    words = [
        "job=job",
        "interactive",
        "a b",
        "a&b",
        "a|b",
        ">out",
        "!OS!",
        "a^b",
        "",
        "a b\\",
        "試験",
    ]
    status, text = printed(["abaqus", *words], tmp_path)
    assert (status, json.loads(text)) == (7, words)
    for word in 'say "yes"', "%OS%", "two\nlines":
        with pytest.raises(InputError, match="would not stay text"):
            printed(["abaqus", word], tmp_path)


@pytest.mark.parametrize(("seconds", "status"), [(0, 0), (600, None)], ids=["ends", "hangs"])
def test_what_a_solver_has_started_ends_with_it(tmp_path, journal, seconds, status):
    code = f"""child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open(os.environ["TOY_JOURNAL"], "a") as journal:
    print("child -", child.pid, file=journal)
time.sleep({seconds})"""
    batch_file(tmp_path / "solve.bat", code)
    assert printed([".\\solve"], tmp_path, timeout=5)[0] == status
    assert journal.keys("child")
    journal.wait(lambda: not journal.alive(), 5)


def test_a_file_that_is_named_with_its_drive_is_followed(tmp_path):
    mesh = tmp_path / "the mesh.txt"
    (tmp_path / "solve.bat").write_text(f'@copy "{mesh}" out\n')
    command = Command({}, {"solve.bat": tmp_path / "solve.bat"}, ("./solve.bat",), (), ("out",), 60.0)
    where = Workspace(tmp_path, tmp_path / "runs")

    def result():
        request = command.request({}, command.dependencies(where.cache))
        return next(run_batch([request], lambda folder: (folder.work / "out").read_text(), where))

    for content in "thin", "thick":
        mesh.write_text(content)
        assert result() == content
    mesh.unlink()
    assert result() != "thick"  # data that has gone is not taken for a program that has


@pytest.mark.parametrize(
    ("deck", "program", "arguments"),
    [
        (keyword_strip("S8", 4), "abaqus", "job={} interactive"),
        (keyword_strip("S8", 4), "ccx_static", "-i {}"),
        (bulk_strip("quad4", 4), "nastran", "{}.bdf batch=no"),
        (bulk_strip("quad4", 4), "mystran", "{}.bdf"),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_solve_bat_calls_each_solver_in_its_own_way(tmp_path, monkeypatch, deck, program, arguments):
    folder = tmp_path / "my study (1)"
    folder.mkdir()
    with pytest.raises(WaitingForSolver):
        api.update(study_of(folder, deck, solver="manual"))
    to_solve = folder / "results/to_solve"
    batch_file(tmp_path / f"my tools/{program}.bat", "print(os.path.basename(os.getcwd()), *sys.argv[1:])")
    if program in ("abaqus", "nastran"):  # the default, on the PATH
        monkeypatch.setenv("PATH", f"{tmp_path / 'my tools'};{os.environ['PATH']}")
        given = ""
    else:
        given = f'"my tools\\{program}"'
    subprocess.run(f'cmd /s /c ""{to_solve}\\solve.bat" {given}"', cwd=tmp_path, check=True)
    decks = [path for path in to_solve.glob("run_*") if path.suffix != ".out"]
    assert len(decks) == 2
    for path in decks:
        assert path.with_suffix(".out").read_text().startswith(f"to_solve {arguments.format(path.stem)}")


def test_an_open_file_is_named_and_none_of_its_set_is_replaced(tmp_path):
    paths = [tmp_path / "first", tmp_path / "second"]
    for path in paths:
        write_text_whole(path, "old\n")
    with (
        paths[1].open(),
        pytest.raises(StudyError, match="second: is open"),
        written_together(paths) as drafts,
    ):
        for draft in drafts.values():
            draft.write_text("new")
    assert [path.read_bytes() for path in paths] == [b"old\n", b"old\n"]


def test_a_file_on_another_drive_has_its_full_path():
    assert name_from(Path("C:/study"), Path("D:/tests/beam.uff")) == "D:/tests/beam.uff"
    assert name_from(Path("C:/study"), Path("C:/tests/beam.uff")) == "../tests/beam.uff"


def test_the_export_keeps_the_files_of_two_drives_apart(tmp_path):
    study = api.load(write_study(tmp_path))
    exported = ExportSettings.of(study, [*study.files, "Y:/tests/test.csv"], tmp_path / "updated_model")
    copies = dict(exported.inputs)
    assert (copies["test.csv"], copies["Y:/tests/test.csv"]) == ("inputs/test.csv", "inputs_2/test.csv")


@pytest.mark.parametrize(
    ("out", "remedy"), [("//server/share/out", "drive letter"), ("C:/" + "a" * 230, "at most")]
)
def test_a_folder_in_which_no_job_could_start_is_refused(out, remedy):
    with pytest.raises(InputError, match=remedy):
        require_working_folder(Path(out))
