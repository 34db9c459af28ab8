"""Runs two studies on Linux, for the tests on Windows to take over: `python on_linux.py FOLDER`."""

import sys
from pathlib import Path

from commands import frfupdate
from solvers.studies import write_study

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    frfupdate("init", folder / "first")
    model = {"run": ["python", "solver.py"]}
    write_study(folder / "command", "rotor", "modes", {"a": 1.3}, fixed={"b": 0.8}, model=model)
    for name in "first", "command":
        frfupdate("run", folder / name / "study.yaml", "--cores", "1", always=True)
