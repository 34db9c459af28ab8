"""The study's report.html."""

from frfupdate.core.files import write_text
from frfupdate.core.results import Results
from frfupdate.jobs.job import Job, run
from frfupdate.report.provenance import Provenance
from frfupdate.stages.report import report
from frfupdate.study.model import ModelSection


def main(
    job: Job,
    title: str,
    study_file: str,
    model: ModelSection,
    provenance: Provenance,
    study_hash: str,
    inputs: list[str],
) -> None:
    hashes = {name: job.hashes[name] for name in inputs}
    page = report(
        Results.read(job.input), title, study_file, model, provenance, study_hash, hashes, job.folder
    )
    write_text(job.output["page"], page)


if __name__ == "__main__":
    run(main)
