# The stages of a study whose model is the user's command. solver.smk makes the runs that they need.

from frfupdate.solvers.command.from_section import build_command
from frfupdate.stages.command_settings import command_of, planning_of, solver_of

with session.refusing():
    build_command(study.model, study.folder).dependencies(Path(OUT + "runs"))  # refuses too many


rule measure_with_solver:
    """Read the measured FRFs, or simulate them with the solver."""
    input:
        ambient=ambient,
        layouts=placed if study.simulations else [],
        last_round=last_round("measure_with_solver") if study.simulations else [],
    output:
        measured=STAGES + "measured.parquet",
    log:
        LOGS + "measure.log",
    conda:
        ENVIRONMENT
    params:
        measurements=lambda w: study.measurements,
        own_axes=OWN_AXES,
        simulated=simulated_test,
        command=command if study.simulations else None,
        model=solver_of(study) if study.simulations else None,
    shell:
        run_script("measure_with_solver")


rule update_by_runs:
    """Fit the parameters on surrogates of the solver's runs, until a run agrees with them."""
    input:
        **MEASURED,
        layouts=placed,
        last_round=last_round("update_by_runs", after=assembled_and_measured),
    output:
        runs=STAGES + "runs.parquet",
    log:
        LOGS + "update.log",
    conda:
        ENVIRONMENT
    params:
        planning=planning,
        command=command,
    shell:
        run_script("update_by_runs")


rule assess_runs:
    """Work out the intervals, the findings and the verdict."""
    input:
        **MEASURED,
        layouts=placed,
        runs=STAGES + "runs.parquet",
    output:
        **tables_in("{folder}", ASSESSED),
    log:
        LOGS + "{folder}assess.log",
    wildcard_constraints:
        folder="(stages/assessed/)?",
    conda:
        ENVIRONMENT
    params:
        planning=planning,
        command=command,
    shell:
        run_script("assess_runs")


rule correlate_run:
    """Check the data, and compare the run at the initial values with them."""
    input:
        **MEASURED,
        layouts=placed,
        last_round=last_round("correlate_run", after=assembled_and_measured),
    output:
        **tables_in("check/", ASSESSED),
    log:
        LOGS + "check/correlate.log",
    conda:
        ENVIRONMENT
    params:
        planning=planning,
        command=command,
    shell:
        run_script("correlate_run")


# What `rank_candidates` takes the model from. Without parameters, that is the run of the check.
MODELS = {"runs": STAGES + "runs.parquet"} if study.free else {}
