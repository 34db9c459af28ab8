"""How a rule starts its script, and why it runs again.

Snakemake compares params as a set without their names, and ignores those that are objects. Nor does it see an
edit of an imported module, or a file with new content and an old date. So each rule that starts one of our
scripts gets one more param, `fingerprint`: the hash of its other params, of the user's files that they name,
and of the script's code.
"""

import hashlib
import inspect
import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod, RerunTrigger

from frfupdate import WORKFLOW
from frfupdate.core.files import write_text_whole
from frfupdate.core.input_files import Hashed
from frfupdate.core.shell import command_line
from frfupdate.jobs import conda, state
from frfupdate.jobs.fingerprint import code_hash
from frfupdate.jobs.fork_server import server
from frfupdate.jobs.params import plain_params
from frfupdate.jobs.session import Session
from frfupdate.jobs.syntax import NAMED_MODULE

_SCRIPTS = WORKFLOW / "workflow" / "scripts"
_COMMAND = re.compile(r"\{run_script:(\w+) ")
_NEEDED_TRIGGERS = {RerunTrigger.MTIME, RerunTrigger.INPUT, RerunTrigger.PARAMS}


class Scripts:
    """The Snakefile's `run_script`. A rule has `shell: run_script("update")`."""

    def __init__(self, session: Session, workflow: Any) -> None:
        self._session = session
        self._workflow = workflow
        self._hashed = cache(lambda name: Hashed.of(session.study.folder / name))
        self._commands: dict[str, str] = {}
        # A job runs the very Python that runs Snakemake, unless it has an environment of its own.
        if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
            with session.refusing():
                self._python = conda.python_command()
            environment = conda.job_environment(WORKFLOW)
        else:
            self._python = server.python_command()
            environment = WORKFLOW / "envs" / "environment.yaml"
        self.environment = str(environment).replace("{", "{{").replace("}", "}}")  # braces are wildcards

    def __call__(self, script: str) -> str:
        """The shell command for that script. Its progress goes to the terminal, and the rest to the log."""
        return f"{{run_script:{script} {{jobid}}}} 2> {{log:q}}"

    def __format__(self, script_and_job: str) -> str:
        """Snakemake fills the command in just before the job starts, and before it deletes old outputs."""
        if script_and_job not in self._commands:
            script, number = script_and_job.split()
            dag = self._workflow.dag
            job = next(job for job in list(dag.jobs) if str(dag.jobid(job)) == number)
            words = command_line(_SCRIPTS / f"{script}.py", self._job_file(job))
            self._commands[script_and_job] = f"{self._python} {words}"
        return self._commands[script_and_job]

    def track_changes(self) -> None:
        """Give the rules that have been defined so far their fingerprints."""
        for rule in self._workflow.rules:
            if command := _COMMAND.match(rule.shellcmd or ""):
                rule.set_params(fingerprint=partial(self._of_job, command[1], dict(rule.params.items())))
                rule.set_input(partial(self._no_stale_outputs, rule))

    def starting_jobs(self) -> list[Any]:
        """Those of our rules that are about to run, as far as the DAG is known."""
        return [job for job in self._workflow.dag.needrun_jobs() if _COMMAND.match(job.rule.shellcmd or "")]

    def fingerprint(self, script: str, params: dict[str, Any]) -> str:
        """The hash of those params, of the files that they name, and of the script's code."""
        text = json.dumps(plain_params(params, self._file_hash))
        return _hash(text + code_hash(_SCRIPTS / f"{script}.py", NAMED_MODULE.findall(text)))

    def _file_hash(self, name: str) -> str:
        return self._hashed(name).digest

    def _of_job(self, script: str, params: dict[str, Any], wildcards: Any) -> str:
        values = {}
        for name, value in params.items():
            if not callable(value):
                values[name] = value
            elif len(inspect.signature(value).parameters) == 1:  # others derive from inputs or resources
                values[name] = value(wildcards)
        return self.fingerprint(script, values)

    def _no_stale_outputs(self, rule: Any, wildcards: Any) -> list[str]:
        """An input function that adds no file: only such a function is called while the DAG is built.

        Snakemake would keep an output whose record in .snakemake/ is lost, or that --rerun-triggers spares.
        """
        self._workflow.dag_settings.rerun_triggers |= _NEEDED_TRIGGERS
        outputs, _ = rule.expand_output(dict(wildcards.items()))
        if not self._workflow.is_main_process:
            return []
        if any(Path(file).exists() and not self._workflow.persistence.metadata(file) for file in outputs):
            self._workflow.dag.forcefiles.update(outputs)
        return []

    def _job_file(self, job: Any) -> Path:
        """What `jobs.job.run` reads. A command line would be too short for it."""
        if not self._session.is_running:
            return state.JOBS / f"{job.name}.json"
        self._session.allow([Path(file) for file in job.output])
        params = plain_params(dict(job.params.items()), self._file_hash)
        described = {
            "input": _named_files(job.input),
            "output": _named_files(job.output),
            "params": params.values,
            "files": {name: self._hashed(name) for name in params.files},
            "wildcards": dict(job.wildcards.items()),
            "folder": str(self._session.study.folder),
            "results": self._session.results,
        }
        text = json.dumps(described)
        path = state.JOBS / f"{job.name}-{_hash(text)}.json"
        write_text_whole(path, text)
        return path


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _named_files(files: Any) -> dict[str, str | list[str]]:
    return {key: str(each) if isinstance(each, str) else list(map(str, each)) for key, each in files.items()}
