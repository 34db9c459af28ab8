"""The study's optimizer, on its surrogate or on the model: a start for the update."""

from frfupdate.jobs.job import Job, run
from frfupdate.parquet import read_table
from frfupdate.pipeline.global_search import GlobalSearchSettings, Scored, global_search
from frfupdate.store.answers import write_values
from frfupdate.store.identified import read_test
from frfupdate.store.surrogates import read_surrogates
from frfupdate.store.systems import read_system


def main(job: Job) -> None:
    settings = job.settings(GlobalSearchSettings)
    space = settings.problem.space
    (model,) = settings.problem.models([read_system(job.input["reduced"])])
    scored = None
    if "trained" in job.input:
        scored = Scored(read_surrogates(job.input["trained"])[0], read_table(job.input["scores"]))
    values, remarks = global_search(settings, model, read_test(job.input), scored, job.progress)
    write_values(job.output["answer"], space, values, remarks)


if __name__ == "__main__":
    run(main)
