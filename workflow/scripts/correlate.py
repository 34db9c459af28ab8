"""The tables of a check: the findings on the data, and the initial model beside it."""

from frfupdate.core.layout import Layout
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.jobs.job import Job, run
from frfupdate.stages.assemble import read_system, read_system_notes
from frfupdate.stages.assess import check
from frfupdate.stages.confirm import solver_notes
from frfupdate.stages.identify import read_tests


def main(job: Job, problem: ProblemSettings, layouts: list[Layout]) -> None:
    models = problem.models(list(map(read_system, job.input["reduced"])))
    notes = solver_notes(problem, list(map(read_system_notes, job.input["system"])))
    check(problem, layouts, read_tests(job.input), models, notes).write(job.output)


if __name__ == "__main__":
    run(main)
