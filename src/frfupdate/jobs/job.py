"""How a workflow script runs: its params, its log, and outputs that appear whole or not at all."""

import inspect
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from frfupdate.core.input_files import Hashed, unchanged
from frfupdate.core.output_folder import OutputFolder
from frfupdate.core.settings import from_plain
from frfupdate.core.threads import cores, use_cores
from frfupdate.errors import NO_MEMORY, StudyError
from frfupdate.jobs import shutdown
from frfupdate.jobs.state import BAR_VARIABLE, PASSING, record_failure
from frfupdate.solvers.workspace import Workspace

QUIET_SECONDS = 5.0


@dataclass
class Job:
    """What a script is given."""

    name: str
    folder: Path  # the study's
    results: Path
    params: dict[str, Any]  # all of the rule's, as JSON has them
    hashes: dict[str, str]  # of the user's files that those name
    input: dict[str, Any]  # a Path, or a list of them
    output: dict[str, Any]  # drafts, which are put in place when the job has succeeded
    targets: list[Path]  # their places
    wildcards: dict[str, str]
    scratch: Path | None
    resume: Any = None  # what the round before has left for this one; see `rounds`
    _last_shown: float = field(default_factory=time.monotonic)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.folder, self.results / "runs", cores(), self.announce, self.scratch)

    def progress(self, message: str) -> None:
        """Write to the log and the progress bar. Without a bar, write a line to the terminal now and then."""
        print(message, file=sys.stderr, flush=True)
        if BAR_VARIABLE in os.environ:
            print(f"{PASSING}{self.name}: {message}", flush=True)
        elif time.monotonic() - self._last_shown > QUIET_SECONDS:
            self.announce(message)

    def announce(self, message: str) -> None:
        """Write to the terminal."""
        self._last_shown = time.monotonic()
        print(f"{self.name}: {message}", flush=True)


def run(main: Callable[..., None]) -> None:
    """Call a script's `main` with the job in the file that the command line names.

    Each further argument of `main` gets the rule's param of the same name, as the type that it declares.
    """
    scratch = shutdown.follow()
    _set_encodings()
    if (granted := int(os.environ.get("OMP_NUM_THREADS", "1"))) > 1:  # as Snakemake tells it
        use_cores(granted)
    described = json.loads(Path(sys.argv[1]).read_bytes())
    wildcards = described["wildcards"]
    name = " ".join([Path(sys.argv[0]).stem, *filter(None, wildcards.values())])
    inputs = _map_files(described["input"], Path)
    folder = Path(described["folder"])
    files = {file: Hashed(*each) for file, each in described["files"].items()}
    results = Path(described["results"])
    targets: list[Path] = []
    _map_files(described["output"], lambda file: targets.append(Path(file)))
    try:
        # Snakemake will take the outputs as those of the bytes that were hashed when the run began.
        with (
            OutputFolder(results).writing(targets, scratch) as drafts,
            unchanged(folder / file for file in files),
        ):
            for file, hashed in files.items():
                hashed.require_same(folder / file)
            outputs = _map_files(described["output"], lambda file: drafts[Path(file)])
            hashes = {file: hashed.digest for file, hashed in files.items()}
            job = Job(
                name,
                folder,
                results,
                described["params"],
                hashes,
                inputs,
                outputs,
                targets,
                wildcards,
                scratch,
            )
            _, *declared = inspect.signature(main, eval_str=True).parameters.values()
            main(job, *(from_plain(each.annotation, job.params[each.name]) for each in declared))
    except StudyError as error:
        print(error, file=sys.stderr)
        record_failure(error)
        sys.exit(error.exit_status)
    except MemoryError:
        record_failure(StudyError(f"{name}: {NO_MEMORY}"))
        raise
    except Exception as error:
        # Without its scratch folder, the job belongs to an earlier run, and has nothing to tell this one.
        if scratch is None or scratch.is_dir():
            logs = (results / "logs").absolute()
            record_failure(StudyError(f"{name} failed ({error!r}); see its log in {logs}"))
        raise
    # Every output is closed and in place. Unloading NumPy, SciPy and pandas would add a sixth to a short job.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _set_encodings() -> None:
    """The log and the bar take UTF-8. Another stream may lack some characters, which must not fail a job."""
    for stream, is_ours in (sys.stderr, True), (sys.stdout, BAR_VARIABLE in os.environ):
        stream.reconfigure(encoding="utf-8" if is_ours else None, errors="backslashreplace")  # type: ignore[union-attr]


def _map_files(named: dict[str, Any], convert: Callable[[str], Any]) -> dict[str, Any]:
    """A rule's named inputs or outputs, each of which is a file or a list of files."""
    converted = {}
    for key, files in named.items():
        converted[key] = list(map(convert, files)) if isinstance(files, list) else convert(files)
    return converted
