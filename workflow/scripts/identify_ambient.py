"""The modes in a test's ambient records."""

from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measurements.ambient_section import AmbientRecord
from frfupdate.jobs.job import Job, run
from frfupdate.stages.identify_ambient import identify_ambient
from frfupdate.stages.measure import write_measured


def main(job: Job, entries: list[AmbientRecord], fit: FitSection, own_axes: bool) -> None:
    write_measured(job.output["ambient"], identify_ambient(entries, fit, job.folder, own_axes, job.progress))


if __name__ == "__main__":
    run(main)
