"""The result tables: intervals, fit, modes and findings."""

from frfupdate.assembly.problem import ProblemSettings
from frfupdate.jobs.job import Job, run
from frfupdate.pipeline.assess import Update, assess
from frfupdate.pipeline.verify import Verified
from frfupdate.store.answers import read_answer
from frfupdate.store.identified import read_tests
from frfupdate.store.systems import read_system


def main(job: Job) -> None:
    settings = job.settings(ProblemSettings)
    answer, remarks = read_answer(job.input["answer"])
    first, reduced, confirmed = (
        list(map(read_system, job.input[name])) for name in ("first", "reduced", "confirmed")
    )
    update = Update.of(Verified(answer, reduced, confirmed, remarks), first, settings)
    assess(settings, read_tests(job.input), update, job.progress).write(job.output)


if __name__ == "__main__":
    run(main)
