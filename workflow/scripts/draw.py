"""The updated model's surface, the test's points on it, and the motion of each pair of modes."""

from frfupdate.core.layout import Layout
from frfupdate.core.parquet import read_table
from frfupdate.core.results import read_values, write_tables
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.jobs.job import Job, run
from frfupdate.jobs.rounds import in_rounds
from frfupdate.stages.assemble import read_system
from frfupdate.stages.draw import DrawnModel, draw
from frfupdate.stages.identify import read_tests


@in_rounds
def main(
    job: Job,
    problem: ProblemSettings,
    models: list[DrawnModel],
    bindings: list[dict[str, float | str]],
    layouts: list[Layout],
) -> None:
    values = read_values(job.input["parameters"])
    pairs, shapes = (read_table(job.input[name]) for name in ("pairs", "pair_shapes"))
    tests = read_tests(job.input)
    reduced = list(map(read_system, job.input.get("reduced", [])))
    write_tables(
        draw(problem.setups, models, bindings, layouts, tests, reduced, values, pairs, shapes, job.workspace),
        job.output,
    )


if __name__ == "__main__":
    run(main)
