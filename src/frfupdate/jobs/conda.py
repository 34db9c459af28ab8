"""The conda environment of the jobs, for `--sdm conda`."""

import json
import sys
from pathlib import Path

from ruamel.yaml import YAML

from frfupdate.core.files import write_text_whole
from frfupdate.core.shell import command_line
from frfupdate.errors import InputError
from frfupdate.jobs.fingerprint import PACKAGE
from frfupdate.jobs.state import STATE


def job_environment(root: Path) -> Path:
    """envs/environment.yaml with its pins written out, since Snakemake builds it from a copy elsewhere."""
    environment = YAML(typ="safe").load(root / "envs" / "environment.yaml")
    pins = (root / "envs" / "runtime.txt").read_text(encoding="utf-8").splitlines()
    programs = [each for each in environment["dependencies"] if isinstance(each, str)]
    text = json.dumps(
        {"channels": environment["channels"], "dependencies": [*programs, {"pip": pins}]}, indent=1
    )
    path = (STATE / "environment.yaml").absolute()
    if not path.is_file() or path.read_text(encoding="utf-8") != text:
        write_text_whole(path, text)
    return path


def python_command() -> str:
    """What a shell command starts a script with, in the job's environment."""
    if sys.platform == "win32":
        raise InputError("--sdm conda: is not available on Windows; leave the option out")
    return f"PYTHONPATH={command_line(_package_folder())} python"


def _package_folder() -> Path:
    """A folder that holds this very package and nothing else, for the jobs' PYTHONPATH."""
    link = (STATE / "package" / PACKAGE.name).absolute()
    if link.resolve() != PACKAGE.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE.resolve())
    return link.parent
