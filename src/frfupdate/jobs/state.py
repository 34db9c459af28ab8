"""What a run keeps beside Snakemake's own records, so that both are lost or kept together."""

import json
from contextlib import suppress
from pathlib import Path
from typing import IO

from frfupdate.core.files import lock, write_text_whole
from frfupdate.errors import StudyError

STATE = Path(".snakemake/frfupdate")
JOBS = STATE / "jobs"  # each started job's files and params
FAILURE = STATE / "failure.json"
# How `frfupdate run` hands the study to the Snakefile. Results then go into the working folder itself.
STUDY_VARIABLE = "FRFUPDATE_STUDY"
FORCE_VARIABLE = "FRFUPDATE_FORCE"
# Is set while `frfupdate run` shows a progress bar, which takes the jobs' lines that start with PASSING.
BAR_VARIABLE = "FRFUPDATE_BAR"
PASSING = "\t"


def record_failure(error: StudyError) -> None:
    """Leave a job's message and exit status for the command that started it."""
    with suppress(StudyError):  # on a full disk
        write_text_whole(FAILURE, json.dumps([str(error), error.exit_status]))


def recorded_failure(folder: Path = Path()) -> tuple[str, int] | None:
    """The message and the exit status of the job that failed, if one has."""
    if not (folder / FAILURE).is_file():
        return None
    message, status = json.loads((folder / FAILURE).read_text(encoding="utf-8"))
    return message, status


def claim(folder: Path = Path()) -> IO[bytes] | None:
    """Lock a folder for as long as the returned file is open. None if a live run holds it."""
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    stream = (folder / STATE / "live").open("ab")
    if lock(stream, wait=False):
        return stream
    stream.close()
    return None


def in_use(folder: Path) -> StudyError:
    """The error for a folder that a live run has claimed."""
    return StudyError(f"{folder}: another run is using this folder; wait for it, or choose another --out")
