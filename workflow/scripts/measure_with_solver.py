"""A command's measurements as one FRF table in SI units. A simulated one has a run of its own."""

from frfupdate.experiment.measurements.section import Measurement
from frfupdate.jobs.job import Job, run
from frfupdate.jobs.rounds import in_rounds
from frfupdate.solvers.command.section import CommandModel
from frfupdate.solvers.planning.coordinates import StepCoordinates
from frfupdate.stages.command_runs import CommandSettings, CommandSolver
from frfupdate.stages.measure import SimulatedTest, measure, read_ambient, write_measured
from frfupdate.stages.truth import true_frfs_of_command


@in_rounds
def main(
    job: Job,
    measurements: list[Measurement],
    own_axes: bool,
    simulated: SimulatedTest | None,
    command: CommandSettings | None,
    model: CommandModel | None,
) -> None:
    true_frfs = None
    if simulated and command and model:
        solver = CommandSolver(command, job.workspace)
        true_frfs = true_frfs_of_command(model, StepCoordinates(simulated.space, command.read), solver)
    measured = measure(
        measurements, job.folder, own_axes, simulated, true_frfs, ambient=read_ambient(job.input)
    )
    write_measured(job.output["measured"], measured)


if __name__ == "__main__":
    run(main)
