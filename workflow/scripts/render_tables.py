"""Tables 1 to 6 and the claims, as CSV and Markdown."""

from frfupdate.core.files import write_text
from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.parquet import read_table
from frfupdate.formats.tables.csv_out import write_csv
from frfupdate.jobs.job import Job, run
from frfupdate.optimizers.search import Search
from frfupdate.paper import tables


def main(
    job: Job,
    space: ParameterSpace,
    labels: dict[str, str],
    gate: float,
    tuning: dict[str, int],
    tuners: dict[str, dict[str, float | str]],
    search: Search,
) -> None:
    updating: dict[str, int | str] = {
        "optimizer": search.name,
        "population": search.population,
        "iterations": search.iterations,
    }
    read = {name: read_table(path) for name, path in job.input.items()}
    printed = [
        *tables.numbered(
            space,
            labels,
            gate,
            tuning,
            tuners,
            updating,
            read["scores"],
            read["updates"],
            read["frequencies"],
        ),
        read["claims"],
        read["readings"],
    ]
    captions = tables.FULL_CAPTIONS.values()
    for table, caption, csv, markdown in zip(
        printed, captions, job.output["csv"], job.output["markdown"], strict=True
    ):
        write_csv(csv, table)
        write_text(markdown, tables.markdown(table, caption))


if __name__ == "__main__":
    run(main)
