"""Every command and API call, on every kind of model and measurement, each over its floor.

    python benchmarks/every_path.py [--large] [--only CASE ...]

The floor is what any Python program would need: to import the libraries, to read the files' bytes, and one
bare modal solve for a check, or two for an update. Times are CPU seconds of all processes. The real tests are
read from the folder that FRFUPDATE_TEST_DATA names.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import large_deck
import large_model
import many_channels
import numpy as np
import yaml
from example_tables import DATA, EXAMPLES
from scipy import linalg
from small_study import cpu_seconds
from threadpoolctl import threadpool_limits

from frfupdate import api
from frfupdate.solvers.workspace import Workspace
from frfupdate.stages.in_process import InProcess

FRFUPDATE = [sys.executable, "-m", "frfupdate"]
IMPORTS = "import matplotlib.figure, pandas, pyarrow.parquet, pydantic.main, scipy.optimize, yaml"
READS = "import pathlib; [path.read_bytes() for path in pathlib.Path().rglob('*') if path.is_file()]"
API = "from frfupdate import api; study = api.load('study.yaml'); api.report(study, api.{}(study, out='{}'))"
DENSE_EQUATIONS = 1000


def seconds_of(command, folder):
    before = cpu_seconds()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return cpu_seconds() - before


def measured(name):
    return Path(os.environ["FRFUPDATE_TEST_DATA"], "measured", name)


def example(name, folder):
    shutil.copytree(EXAMPLES / name, folder, ignore=shutil.ignore_patterns("results", "data"))
    if name in DATA:
        shutil.copytree(measured(DATA[name]), folder / "data", copy_function=shutil.copyfile)
    if (folder / "simulate.py").exists():
        seconds_of([sys.executable, "simulate.py"], folder)


def hammer_records(folder):
    shutil.copytree(measured("three_storey_hammer"), folder, copy_function=shutil.copyfile)


def result_file(folder):
    example("bracket", folder)
    (folder / "study.yaml").unlink()
    seconds_of(["ccx", "-i", "bracket"], folder)
    seconds_of([*FRFUPDATE, "init", ".", "--model", "bracket.frd", "--test", "test.uff"], folder)


def large_matrices(folder):
    folder.mkdir()
    random = np.random.default_rng(1)
    settings = argparse.Namespace(equations=100_000, patches=[4, 2], free=False, pardiso=False, top=1000.0)
    large_model.prepare_plate(random.uniform(0.75, 1.25, 8), random, settings, folder)


def large_solid_deck(folder):
    folder.mkdir()
    large_deck.write_study(100_000, folder)


# Each writes its study.yaml into a new folder.
SMALL = {
    "structure, real FRFs": partial(example, "free_free_beam"),
    "structure, real records": hammer_records,
    "structure, ambient": partial(example, "ambient_footbridge"),
    "matrices, real modes": partial(example, "footbridge"),
    "results, FRFs": result_file,
    "deck, FRFs": partial(example, "bracket"),
    "command, FRFs": partial(example, "calculix_plate"),
}
LARGE = {
    "matrices of 100,000 DOFs": large_matrices,
    "1,000 channels": partial(many_channels.write_study, 1000, 4096),
    "deck of 100,000 DOFs": large_solid_deck,
    "deck, real FRFs": partial(example, "garteur"),
}


def modal_solve(study, scratch):
    """The seconds of one, by SciPy or by CalculiX, of the initial model."""
    model = study.model
    if model.kind == "modes":
        return 0.0
    if model.kind == "deck":
        return seconds_of(["ccx", "-i", Path(model.file).stem], shutil.copytree(study.folder, scratch))
    if model.kind == "command":
        api.check(study, out=scratch)
        return seconds_of(model.run, next(scratch.glob("runs/*/work")))
    system = InProcess(study, Workspace(study.folder, scratch)).systems[0]
    factors = system.factors(study.space.names)(study.space.initial)
    stiffness, mass = (system.combine(kind, factors) for kind in ("stiffness", "mass"))
    shifted = stiffness + large_model.SHIFT * mass
    began = time.process_time()
    if system.size <= DENSE_EQUATIONS:
        linalg.eigh(mass.toarray(), shifted.toarray())
    else:
        large_model.lowest_modes(stiffness, mass, large_model.factorize(shifted), 12)
    return time.process_time() - began


def calls(study):
    """Each with its command, and the modal solves in its floor. Each starts without results."""
    yield "check", [*FRFUPDATE, "check", "study.yaml", "--out", "../check"], 1
    yield "check again", [*FRFUPDATE, "check", "study.yaml", "--out", "../check"], 0
    yield "api.check", [sys.executable, "-c", API.format("check", "../api_check")], 1
    if study.model.kind != "modes":
        yield "run", [*FRFUPDATE, "run", "study.yaml", "--out", "../run"], 2
        yield "api.update", [sys.executable, "-c", API.format("update", "../api_update")], 2
    if study.model.kind not in ("modes", "command"):
        yield "suggest", [*FRFUPDATE, "suggest", "study.yaml", "--out", "../suggest"], 2
        yield "api.suggest", [sys.executable, "-c", API.format("suggest", "../api_suggest")], 2
    entry = next(iter(study.configurations.values()), study).measurements[0]
    if not hasattr(entry, "modes") and not hasattr(entry, "simulated"):
        yield "modes", [*FRFUPDATE, "modes", "study.yaml", "../modes.csv"], 0


def change_one_key(path):
    content = yaml.safe_load(path.read_text(encoding="utf-8"))
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\nfloor_weighting: {not content.get('floor_weighting', True)}\n")


def show(case, call, seconds, floor):
    print(
        f"{case:26} {call:12} {seconds:7.1f} s, floor {floor:6.1f} s, ratio {seconds / floor:5.1f}",
        flush=True,
    )


def time_case(name, write, only_calls, scratch):
    folder = scratch / "study"
    write(folder)
    study = api.load(folder / "study.yaml")
    without_solves = seconds_of([sys.executable, "-c", f"{IMPORTS}; {READS}"], folder)
    solve = modal_solve(study, scratch / "solve")
    for call, command, solves in calls(study):
        if only_calls and call not in only_calls:
            continue
        original = (folder / "study.yaml").read_bytes()
        if call == "check again":
            change_one_key(folder / "study.yaml")
        show(name, call, seconds_of(command, folder), without_solves + solves * solve)
        (folder / "study.yaml").write_bytes(original)


def time_commands_without_study(scratch):
    folder = scratch / "files"
    result_file(folder)
    floor = seconds_of([sys.executable, "-c", f"{IMPORTS}; {READS}"], folder)
    for call, arguments in {
        "init": ["init", "new", "--model", "bracket.inp", "--test", "test.uff"],
        "convert": ["convert", "bracket.frd", "modes.csv"],
        "schema": ["schema"],
    }.items():
        show("the bracket's files", call, seconds_of([*FRFUPDATE, *arguments], folder), floor)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="the large inputs, which take half an hour")
    parser.add_argument("--only", nargs="+", metavar="CASE", choices=[*SMALL, *LARGE])
    parser.add_argument("--calls", nargs="+", metavar="CALL", help="such as run or api.update")
    given = parser.parse_args()
    for name in given.only or (LARGE if given.large else SMALL):
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
            time_case(name, (SMALL | LARGE)[name], given.calls, Path(scratch))
    if not given.only:
        with tempfile.TemporaryDirectory() as scratch:
            time_commands_without_study(Path(scratch))
