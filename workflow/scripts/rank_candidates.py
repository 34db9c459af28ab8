"""The results with their suggestions of what else to update."""

from frfupdate.core.layout import Layout
from frfupdate.core.results import Results
from frfupdate.estimation.problem_settings import ProblemSettings
from frfupdate.jobs.job import Job, run
from frfupdate.jobs.rounds import in_rounds
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.stages.assemble import read_system
from frfupdate.stages.command_runs import CommandSettings, CommandSolver
from frfupdate.stages.identify import read_tests
from frfupdate.stages.reduce import Instrumentation
from frfupdate.stages.suggest import suggest
from frfupdate.stages.update_by_runs import PlanSettings, final_update, initial_model, read_runs
from frfupdate.study.model import ModelSection


@in_rounds
def main(
    job: Job,
    problem: ProblemSettings,
    models: list[ModelSection | DeckSettings],
    instrumentation: list[Instrumentation],
    model_keys: list[str],
    layout: Layout,
    planning: PlanSettings | None,
    command: CommandSettings | None,
) -> None:
    measured = read_tests(job.input)
    if planning is None or command is None:
        small = problem.models(list(map(read_system, job.input["models"])))
    elif "runs" in job.input:
        state, runs = read_runs(job.input["runs"], planning, CommandSolver(command, job.workspace))
        small = list(final_update(planning, measured[0], state, runs).models)
    else:
        small = [initial_model(planning, measured[0], CommandSolver(command, job.workspace))]
    results = suggest(
        problem,
        models,
        instrumentation,
        model_keys,
        layout,
        measured,
        small,
        Results.read(job.input),
        job.workspace,
    )
    results.write({"suggestions": job.output.pop("ranking")})
    results.write(job.output)


if __name__ == "__main__":
    run(main)
