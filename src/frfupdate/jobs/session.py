"""One start of the workflow: its study, its hold on the folder, and how it ends."""

import atexit
import gc
import os
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from frfupdate import WORKFLOW
from frfupdate.core.output_folder import OutputFolder
from frfupdate.core.results import output_folder
from frfupdate.errors import INTERRUPTED, InputError, StudyError
from frfupdate.jobs import shutdown, state
from frfupdate.jobs.closing import closing_lines, main_report, written_at
from frfupdate.jobs.fork_server import server
from frfupdate.jobs.ownership import Owner, are_results, check_owner, owns, record_owner
from frfupdate.jobs.path_limits import require_room_for_names, require_working_folder
from frfupdate.jobs.profiles import named_profile
from frfupdate.study.files import read_paths
from frfupdate.study.loading import load_study

_REMEDY_OF_COMMAND = "choose another --out, or replace them with --force"
_REMEDY_OF_SNAKEMAKE = "choose another --directory, or replace them with --config force=true"


class Session:
    """Loads the study of Snakemake's `workflow`, and guards its results folder."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        server.withdraw()  # a cluster job inherits the run's variables, but must work where it was sent
        handed = os.environ.get(state.STUDY_VARIABLE)
        self.results = "" if handed else "results/"  # what every output's name starts with
        self._folder = Path(self.results)
        self._remedy = _REMEDY_OF_COMMAND if handed else _REMEDY_OF_SNAKEMAKE
        overrides = dict(workflow.config_settings.config)
        self._force = str(overrides.pop("force", os.environ.get(state.FORCE_VARIABLE))).lower() == "true"
        self._allowed: set[Path] = set()
        with self.refusing():
            require_working_folder(Path())
            # A cluster job reads the workflow again, under the lock of the run that sent it.
            is_leading = workflow.is_main_process and not workflow.output_settings.dryrun
            self._lock = state.claim() if is_leading else None
            if self._lock is not None:
                shutdown.remove_scratch(self._folder)
                state.FAILURE.unlink(missing_ok=True)
            named = workflow.overwrite_configfiles or workflow.configfiles
            if len(named) > 1:
                raise InputError("--configfile: give one study; nothing is inherited between files")
            paper = WORKFLOW / "config.yaml"
            self._path = Path(named[0] if named else handed or paper)
            self.study = load_study(self._path, overrides)
            self._owner = Owner.of(self._path, self._folder, self._path.resolve() == paper.resolve())
            if workflow.is_main_process and not handed:
                named_profile(sys.argv[1:], _start_folder(), WORKFLOW)

    @property
    def study_file(self) -> str:
        """Its name, without its folder."""
        return self._path.name

    @property
    def owns_results(self) -> bool:
        """Whether this study's `run` has written the folder's results."""
        return owns(self._folder, self._owner)

    @property
    def is_running(self) -> bool:
        """Whether jobs are started, as they are not in a dry run or for Snakemake's own report."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Turn bad input into one message and its exit status, where Snakemake would show a traceback."""
        try:
            yield
        except StudyError as error:
            state.record_failure(error)
            _exit(str(error), error.exit_status)

    def allow(self, outputs: Sequence[Path]) -> None:
        """End the run unless it may write these files, each of which it checks once."""
        new = [path for path in outputs if path not in self._allowed]
        if not new or not self._workflow.is_main_process:
            return
        with self.refusing():
            if self._lock is None:
                raise state.in_use(self._folder.absolute())
            if self._workflow.touch:
                raise InputError("--touch: old results would pass as current; leave the option out")
            require_room_for_names(state.STATE, new)
            self._protect_inputs(new)
            writes_results = are_results(self._folder, new)
            if writes_results and not self._force:
                check_owner(self._folder, self._owner, self._remedy)
            self._output_folder.require_ours(new)
            self._output_folder.claim_logs()
            if writes_results:
                record_owner(self._folder, self._owner)
        self._allowed.update(new)

    def begin(self, jobs: Iterable[Any]) -> None:
        """Refuse at once what any of the known jobs would be refused, and get ready to start them."""
        self.allow([Path(file) for job in jobs for file in job.output])
        self._report_before = written_at(main_report(self.study, self._folder))
        if self._lock is None:
            return
        shutil.rmtree(state.JOBS, ignore_errors=True)
        # All that is imported stays. Each job's garbage collector would go through it, and so copy it.
        gc.freeze()
        gc.enable()
        server.start(shutdown.begin(self._folder), self._lock)

    def succeed(self) -> None:
        """Clean up and print the closing lines, unless `frfupdate run` is there to print them."""
        self._clean_up()
        if self.results and written_at(main_report(self.study, self._folder)) != self._report_before:
            sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
            # At exit, so that they follow Snakemake's own last lines.
            atexit.register(print, "\n" + closing_lines(self.study, self._folder))

    def fail(self) -> NoReturn:
        """End with the failed job's own message and exit status."""
        self._clean_up()
        if shutdown.was_interrupted():
            _exit("interrupted", INTERRUPTED)
        _exit(*state.recorded_failure() or ("a job failed; see the logs named above", StudyError.exit_status))

    @cached_property
    def _output_folder(self) -> OutputFolder:
        return output_folder(self._folder)

    @cached_property
    def _inputs(self) -> dict[Path, Path]:
        paths = [self._path, *read_paths(self.study, self._folder / "runs")]
        return {path: path.resolve() for path in paths}

    def _clean_up(self) -> None:
        if self._lock is not None:
            shutdown.remove_scratch(self._folder)
        # Snakemake leaves timers that would wake its scheduler, and Python waits a second for them at exit.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()

    def _protect_inputs(self, outputs: Sequence[Path]) -> None:
        """No input may be one of these outputs, or lie in one of their folders."""
        for name in sorted({path.relative_to(self._folder).parts[0] for path in outputs}):
            written = (self._folder / name).resolve()
            for path, source in self._inputs.items():
                if source.is_relative_to(written):
                    place = name if source == written else f"{name}/"
                    raise InputError(
                        f"{path}: this run writes over {place}; move the file, or choose another --out"
                    )


def _start_folder() -> Path:
    """The folder in which the command was typed. With --directory, Snakemake has left it by now."""
    has_left = any(word.partition("=")[0] in ("-d", "--directory") for word in sys.argv)
    return Path(os.environ.get("PWD", ".") if has_left else ".")


def _exit(message: str, status: int) -> NoReturn:
    print(f"frfupdate: {message}", file=sys.stderr)
    sys.exit(status)
