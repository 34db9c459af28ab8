"""The reproduction's report.html."""

import pandas as pd

from frfupdate.core.files import write_text
from frfupdate.core.parquet import read_table
from frfupdate.experiment.measurements.simulated_section import Simulation
from frfupdate.jobs.job import Job, run
from frfupdate.paper.page import render_page
from frfupdate.report.provenance import Provenance


def main(job: Job, simulation: Simulation, provenance: Provenance) -> None:
    tables = {number: pd.read_csv(path) for number, path in enumerate(job.input["tables"], 1)}
    figures = {number: path.read_bytes() for number, path in enumerate(job.input["figures"], 1)}
    claims = read_table(job.input["claims"])
    page = render_page(
        claims,
        read_table(job.input["readings"]),
        read_table(job.input["checks"]),
        tables,
        figures,
        job.params | {"simulation": simulation, "provenance": provenance},
    )
    write_text(job.output["page"], page)


if __name__ == "__main__":
    run(main)
