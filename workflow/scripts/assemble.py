"""The study's model as matrices and the formulas that multiply them."""

from frfupdate.core.layout import Layout
from frfupdate.jobs.job import Job, run
from frfupdate.jobs.rounds import in_rounds
from frfupdate.solvers.deck.settings import DeckSettings
from frfupdate.stages.assemble import assemble, write_system
from frfupdate.study.model import ModelSection


@in_rounds
def main(job: Job, model: ModelSection | DeckSettings, layout: Layout | None) -> None:
    write_system(job.output["system"], assemble(model, job.workspace, layout))


if __name__ == "__main__":
    run(main)
