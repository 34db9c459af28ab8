"""A test's channels and lines, and where on the model its sensors lie."""

from frfupdate.estimation.problem_settings import Setup
from frfupdate.experiment.measurements.section import Measurement
from frfupdate.jobs.job import Job, run
from frfupdate.stages.measure import read_ambient
from frfupdate.stages.place import place_test, write_layout
from frfupdate.study.model import ModelSection


def main(
    job: Job,
    measurements: list[Measurement],
    own_axes: bool,
    setup: Setup,
    model: ModelSection | None,
    initial: dict[str, float],
) -> None:
    layout = place_test(measurements, own_axes, setup, model, initial, job.folder, read_ambient(job.input))
    write_layout(job.output["layout"], layout)


if __name__ == "__main__":
    run(main)
