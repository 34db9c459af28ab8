"""`frfupdate run`, `check`, `suggest` and `reproduce`: the Snakefile, started in the output folder."""

import os
from contextlib import nullcontext
from pathlib import Path

from frfupdate import SNAKEFILE, WORKFLOW
from frfupdate.cli.failures import naming_full_disk, naming_stale_report
from frfupdate.cli.run_output import run_output
from frfupdate.core.results import Results, output_folder
from frfupdate.errors import INTERRUPTED, InputError, StudyError, WaitingForSolver
from frfupdate.jobs import state
from frfupdate.jobs.closing import closing_lines, main_report, written_at
from frfupdate.jobs.path_limits import require_working_folder
from frfupdate.jobs.profiles import named_profile, with_profile_resources
from frfupdate.report.summary import summarize
from frfupdate.study.loading import load_study
from frfupdate.study.problem import require_parameters
from frfupdate.study.study import Study


def run(path: Path, out: Path, cores: str, force: bool, extra: list[str]) -> str:
    """Run a study. `extra` holds options for Snakemake."""
    with naming_stale_report(out / "report.html"):
        study = load_study(path)  # so that a mistake leaves no folder behind
        require_parameters(study)
    page = main_report(study, out)
    before = written_at(page)
    with naming_full_disk(out), naming_stale_report(page):
        _snakemake(path, out, _options(study), cores, force, extra)
    if not page.is_file():
        return "This command wrote no report."
    # With options such as --dry-run, success does not say that the report is up to date.
    if (extra or "SNAKEMAKE_PROFILE" in os.environ) and written_at(page) == before:
        return f"This command wrote no report; {page} is that of an earlier run."
    return closing_lines(study, out)


def run_target(target: str, path: Path, out: Path, cores: str) -> str:
    """`check` or `suggest`. Each has a folder of its own, so that it leaves another study's results alone."""
    page = out / target / "report.html"
    with naming_full_disk(out), naming_stale_report(page):
        _snakemake(path, out, [target, *_options(load_study(path))], cores, False, [])
    return (
        f"{summarize(Results.open(page.parent))}\n\n{'Overlays' if target == 'check' else 'Report'}: {page}"
    )


def reproduce(out: Path, cores: str, force: bool, extra: list[str]) -> str:
    """Run the paper's study."""
    return run(WORKFLOW / "config.yaml", out, cores, force, extra)


def _options(study: Study) -> list[str]:
    """Each configuration is to write its decks before the run stops for the user's solver."""
    is_manual = any(test.model.kind == "deck" and test.model.is_manual for test in study.tests)
    return ["--keep-going"] if is_manual else []


def _snakemake(study: Path, out: Path, first: list[str], cores: str, force: bool, extra: list[str]) -> None:
    extra = with_profile_resources(extra, named_profile(extra, Path.cwd(), WORKFLOW))
    if out.is_file():
        raise InputError(f"{out}: is a file; give --out a folder")
    out = out.absolute()
    require_working_folder(out)
    log = out / "logs" / "snakemake.log"
    if not extra:
        # Before the log is opened, which may be a live run's or the user's.
        lock = state.claim(out)
        if lock is None:
            raise state.in_use(out)
        lock.close()
        output_folder(out).claim_logs()
        log.parent.mkdir(exist_ok=True)
        (out / state.FAILURE).unlink(missing_ok=True)
    os.environ[state.STUDY_VARIABLE] = str(study.absolute())
    os.environ[state.FORCE_VARIABLE] = "true" if force else ""
    arguments = [
        *first,
        "--snakefile",
        SNAKEFILE,
        "--directory",
        str(out),
        "--cores",
        cores,
        # By its whole path, since Snakemake would take any folder named `default` for it.
        "--workflow-profile",
        str(WORKFLOW / "profiles/default"),
        "--rerun-incomplete",
        "--nolock",
    ]

    from snakemake.cli import main

    # In this process, so that ending the command ends the run. Whoever passes options to Snakemake
    # sees its own messages; otherwise they go to the log.
    try:
        with nullcontext() if extra else run_output(log):
            main([*arguments, *extra])
    except SystemExit as end:
        if not end.code:
            return
        if extra or end.code == INTERRUPTED:
            raise
        message, status = state.recorded_failure(out) or (f"the run stopped; see {log}", 1)
        kinds = {kind.exit_status: kind for kind in (InputError, WaitingForSolver)}
        raise kinds.get(status, StudyError)(message) from None
