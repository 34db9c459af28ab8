"""A stage that needs solver runs, as rounds of jobs. `workflow/rules/solver.smk` has their rules.

Each round starts the stage's script. If that asks for runs which the cache lacks, the round ends and writes
them as a batch. Each run is then a job, and another round follows. The last round writes an empty batch.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from frfupdate.core.files import rename
from frfupdate.core.parquet import is_our_table
from frfupdate.errors import StudyError
from frfupdate.jobs.job import Job
from frfupdate.solvers.request import Request
from frfupdate.solvers.runner import RunsNeeded
from frfupdate.stages.batch import RoundsSoFar, read_rounds_so_far, write_batch


def in_rounds(main: Callable[..., None]) -> Callable[..., None]:
    """For the script of a rule that has the input `last_round`."""

    @wraps(main)
    def job_of_stage(job: Job, *params: Any) -> None:
        if "batch" in job.output:
            _round(job, lambda: main(job, *params))
        elif not job.input.get("last_round"):
            main(job, *params)
        elif not _take_outputs_of_last_round(job):
            _continue_from(job, job.input["last_round"], [])
            main(job, *params)

    return job_of_stage


@contextmanager
def starting_over_after_error(batch: Path | None) -> Iterator[None]:
    """When a stage stops the study, the next start tries its failed runs again: a licence may be back."""
    try:
        yield
    except StudyError:
        for table in filter(is_our_table, batch.parents[1].glob("round_*/*") if batch else []):
            table.unlink(missing_ok=True)
        raise


def _round(job: Job, stage: Callable[[], None]) -> None:
    batch = job.output["batch"]
    earlier = job.input.get("batch")
    if earlier:
        _continue_from(job, earlier, job.input["attempts"])
    job.workspace = job.workspace._replace(defers_runs=True)
    finished = _finished_outputs(job, job.targets[0])
    draft = finished.with_name("draft")
    draft.mkdir(parents=True, exist_ok=True)
    job.output = {
        name: draft / name if count is None else [draft / f"{name}-{n}" for n in range(count)]
        for name, count in job.params["stage_outputs"].items()
    }
    requests: Sequence[Request] = []
    try:
        with starting_over_after_error(earlier):
            stage()
        rename(draft, finished)
    except RunsNeeded as needed:
        requests, job.resume = needed.batch, needed.resume
        job.announce(f"solver runs: {len(job.workspace.attempts)} done, {len(requests)} to do next")
    write_batch(batch, requests, RoundsSoFar(dict(job.workspace.attempts), job.resume))


def _continue_from(job: Job, batch: Path, attempted: Sequence[Path]) -> None:
    attempts, job.resume = read_rounds_so_far(batch, attempted)
    job.workspace = job.workspace._replace(attempts=attempts)


def _take_outputs_of_last_round(job: Job) -> bool:
    """That round has done the whole stage, unless it ran in an earlier start of the workflow."""
    finished = _finished_outputs(job, job.input["last_round"])
    if not finished.is_dir():
        return False
    for name, files in job.output.items():
        if isinstance(files, list):
            for number, path in enumerate(files):
                shutil.move(finished / f"{name}-{number}", path)
        else:
            shutil.move(finished / name, files)
    return True


def _finished_outputs(job: Job, batch: Path) -> Path:
    """Where a stage's outputs wait between its last round and its own job."""
    assert job.workspace.scratch is not None
    return job.workspace.scratch / "rounds" / batch.parents[1].relative_to(job.results) / "finished"
