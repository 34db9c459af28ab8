# The runs of a deck's or a command's solver, each as a job.
#
# A stage with the input `last_round` needs runs that it cannot name in advance. So it is started in rounds:
# each round writes the batch of runs that the stage asks for next, until a batch is empty.

from frfupdate.solvers.workspace import MOST_PARALLEL_RUNS

SOLVER = study.model
if SOLVER.kind == "deck" and "deck_runs" not in workflow.global_resources:
    workflow.register_resource("deck_runs", MOST_PARALLEL_RUNS)


rule run_solver:
    """Run the solver once, unless runs/ holds that run."""
    input:
        batch=STAGES + "solver/{round}/batch.parquet",
    output:
        attempt=STAGES + "solver/{round}/{key}.parquet",
    log:
        LOGS + "solver/{round}/{key}.log",
    wildcard_constraints:
        round=".+/round_[0-9]+",
        key="(deck-)?[0-9a-f]+",
    conda:
        ENVIRONMENT
    threads: SOLVER.threads if SOLVER.kind == "command" else 1
    resources:
        **({"mem_mb": SOLVER.memory_mb} if SOLVER.memory_mb else {}),
        deck_runs=int(SOLVER.kind == "deck"),
        runtime=int(SOLVER.timeout / 60) + 10,
    shell:
        run_script("run_solver")
# fmt: off
# A function, since Snakemake reads `shell` only when a job starts.
def add_rounds(stage):
    checkpoint:
        """Start a stage, and write the batch of runs that it needs next."""
        name:
            f"{stage.name}_round"
        input:
            unpack(partial(round_before, stage)),
            **{name: files for name, files in stage.input.items() if name != "last_round"},
        output:
            batch=f"{STAGES}{rounds_of(stage)}round_{{round}}/batch.parquet",
        log:
            f"{LOGS}{rounds_of(stage)}round_{{round}}.log",
        wildcard_constraints:
            round="[0-9]+",
        conda:
            ENVIRONMENT
        threads: threads_to_read if stage.name == "assemble" else 1
        params:
            **dict(stage.params.items()),
            stage_outputs=lengths_of_outputs(stage),
        shell:
            stage.shellcmd
# fmt: on
for stage in [each for each in workflow.rules if each.input.get("last_round")]:
    add_rounds(stage)

# Only the solver's runs go to a cluster.
workflow.localrules(*(each.name for each in workflow.rules if each.name != "run_solver"))
