"""A study in the running Python, without Snakemake. It gives the same tables as `frfupdate run`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from frfupdate.core.files import file_hash
from frfupdate.core.input_files import unchanged
from frfupdate.core.notes import Progress, silent
from frfupdate.core.results import Results
from frfupdate.report.provenance import Provenance
from frfupdate.solvers.workspace import MOST_PARALLEL_RUNS, Workspace
from frfupdate.stages.in_process import InProcess
from frfupdate.study.files import input_files
from frfupdate.study.loading import load_study, validate_study
from frfupdate.study.problem import require_parameters
from frfupdate.study.study import Study

Source = Study | Mapping[str, Any] | str | os.PathLike[str]
Folder = str | os.PathLike[str]

# More threads would change the last digits from one machine to the next.
_BLAS_THREADS = 1


def load(source: Source) -> Study:
    """A study from its file, or from a dictionary whose paths are relative to the working folder."""
    if isinstance(source, Study):
        return source
    if isinstance(source, Mapping):
        return validate_study(source, Path.cwd())
    return load_study(Path(source))


def check(source: Source, progress: Progress = silent, out: Folder | None = None) -> Results:
    """The findings on the data, and the initial model beside it. For `out`, see `update`."""
    with _working(load(source), progress, out) as stages:
        return stages.check().results


def update(source: Source, progress: Progress = silent, out: Folder | None = None) -> Results:
    """A solver's runs are kept in `out`/runs, as by `frfupdate run --out`; by default in results."""
    study = load(source)
    require_parameters(study)
    with _working(study, progress, out) as stages:
        return stages.update().results


def suggest(source: Source, progress: Progress = silent, out: Folder | None = None) -> Results:
    """The update, with `suggestions` of what else to update. For `out`, see `update`."""
    with _working(load(source), progress, out) as stages:
        return stages.suggest()


def report(source: Source, results: Results) -> str:
    """The page that `frfupdate run` writes as report.html."""
    from frfupdate.stages import report as report_stage  # here, since it alone needs Matplotlib

    study = load(source)
    return report_stage.report(
        results,
        study.title,
        "study.yaml" if isinstance(source, Study | Mapping) else Path(source).name,
        study.model,
        Provenance.of(study.seed),
        study.settings_hash,
        {name: file_hash(study.folder / name) for name in input_files(study)},
        study.folder,
    )


@contextmanager
def _working(study: Study, progress: Progress, out: Folder | None) -> Iterator[InProcess]:
    cache = Path(out or study.folder / "results", "runs")
    where = Workspace(study.folder, cache, min(os.cpu_count() or 1, MOST_PARALLEL_RUNS), progress)
    with threadpool_limits(_BLAS_THREADS), unchanged(study.folder / name for name in input_files(study)):
        yield InProcess(study, where)
