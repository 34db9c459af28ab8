"""Every measurement, read or simulated, as one FRF table in SI units."""

from frfupdate.experiment.measurements.section import Measurement
from frfupdate.jobs.job import Job, run
from frfupdate.jobs.rounds import in_rounds
from frfupdate.stages.assemble import read_system
from frfupdate.stages.measure import SimulatedTest, measure, read_ambient, write_measured
from frfupdate.stages.truth import true_frfs_of


@in_rounds
def main(job: Job, measurements: list[Measurement], own_axes: bool, simulated: SimulatedTest | None) -> None:
    system = read_system(job.input["system"]) if job.input.get("system") else None
    true_frfs = None if simulated is None else true_frfs_of(simulated, system, job.workspace)
    measured = measure(
        measurements, job.folder, own_axes, simulated, true_frfs, ambient=read_ambient(job.input)
    )
    write_measured(job.output["measured"], measured)


if __name__ == "__main__":
    run(main)
