# The paper's optimizers under the other readings of its text, and the verdict on each claim under all of them.

from frfupdate.paper.readings import folder_name, search_readings

# The places of the readings, the study's own first.
READINGS = [HOME]
for name, reading in list(search_readings(study).items())[1:]:
    READINGS.append(f"paper/readings/{folder_name(name)}")
    PLACES[READINGS[-1]] = PaperStages(reading, stages.layouts, study.paper.runs)
READING = OUT + "{place,paper/readings/[^/]+}/"


rule update_under_reading:
    """Update the model on the surrogate, without and with noise, under another reading of LWOA."""
    input:
        exact=PAPER + "exact.parquet",
        trained=lambda w: surrogate_file(w.place, study.method.surrogate, "trained"),
        settings=plan.settings(
            "update_on_surrogate", lambda w: PLACES[w.place].update_on_surrogate(*paper.noise)
        ),
    output:
        updates=READING + "updates.parquet",
    log:
        LOGS + "{place}/update.log",
    priority: 2
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("update_on_surrogate")


rule check_reading:
    """Solve the FE model at each set of parameters that another reading has given."""
    input:
        updates=[HERE + "updates.parquet"],
        exact=PAPER + "exact.parquet",
        system=STAGES + "system.parquet",
        settings=plan.settings("check_updates", paper.check_updates()),
    output:
        checks=READING + "checks.parquet",
        frequencies_by_run=READING + "frequencies_by_run.parquet",
    log:
        LOGS + "{place}/check_updates.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("check_updates")


rule judge_claims:
    """Judge each of the paper's claims under each reading of its text."""
    input:
        **runs_of_readings(),
        settings=plan.settings("judge_claims", paper.judge_claims()),
    output:
        **paper_files("claims", "readings"),
    log:
        LOGS + "paper/judge_claims.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("judge_claims")
