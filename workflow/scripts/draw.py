"""The updated model's surface, the test's points on it, and the motion of each pair of modes."""

from frfupdate.jobs.job import Job, run
from frfupdate.pipeline.draw import DrawSettings, draw
from frfupdate.results import read_values, write_tables
from frfupdate.store.identified import read_tests


def main(job: Job) -> None:
    values = read_values(job.input["parameters"])
    write_tables(draw(job.settings(DrawSettings), read_tests(job.input), values, job.workplace), job.output)


if __name__ == "__main__":
    run(main)
