# The stages of a study whose model becomes a system: a structure, an export, a deck or stored modes.

from frfupdate.solvers.deck.settings import find_program

with session.refusing():
    for each in TESTS if IS_DECK else []:
        find_program(each.model, study.folder)  # refuses a missing solver before any work
FINAL = estimate_in("solved/" if IS_DECK else "")


rule assemble:
    """Build the FE model's matrices."""
    input:
        layouts=placed if IS_DECK or IS_MODES else [],
        last_round=last_round("assemble") if IS_DECK else [],
    output:
        system=STAGES + "{test}system.parquet",
    log:
        LOGS + "{test}assemble.log",
    conda:
        ENVIRONMENT
    threads: threads_to_read
    params:
        model=lambda w: model_or_deck(number(w)),
        layout=layout if IS_MODES else None,
        includes=lambda w: INCLUDES[number(w)],
    shell:
        run_script("assemble")


rule measure:
    """Read or simulate the measured FRFs."""
    input:
        ambient=ambient,
        layouts=if_simulated(placed),
        system=[] if IS_DECK else if_simulated(lambda w: f"{STAGES}{w.test}system.parquet"),
        last_round=if_simulated(last_round("measure")) if IS_DECK else [],
    output:
        measured=STAGES + "{test}measured.parquet",
    log:
        LOGS + "{test}measure.log",
    conda:
        ENVIRONMENT
    params:
        measurements=lambda w: test(w).measurements,
        own_axes=OWN_AXES,
        simulated=simulated_test,
    shell:
        run_script("measure")


rule reduce:
    """Reduce a large model to one that is quick to search on."""
    input:
        system=STAGES + "{test}system.parquet",
        layouts=placed,
    output:
        reduced=STAGES + "{test}reduced.parquet",
        basis=STAGES + "{test}basis.parquet",
    log:
        LOGS + "{test}reduce.log",
    conda:
        ENVIRONMENT
    threads: threads_to_solve
    params:
        space=study.space,
        instrumentation=lambda w: instrumentation(number(w)),
    shell:
        run_script("reduce")


rule update:
    """Fit the parameters by robust least squares."""
    input:
        **({"hint": STAGES + "global_estimate.parquet"} if study.method.searches_globally else {}),
        **MEASURED,
        reduced=of_each_test("reduced"),
    output:
        estimate=STAGES + "searched.parquet",
    log:
        LOGS + "update.log",
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
        search=study.search,
        seed=study.seed,
    shell:
        run_script("update")


rule estimate_errors:
    """Estimate the test's errors: gains, the sensors' mass, the supports and the window."""
    input:
        **MEASURED,
        reduced=of_each_test("reduced"),
        searched=STAGES + "searched.parquet",
    output:
        errors=STAGES + "errors.parquet",
    log:
        LOGS + "estimate_errors.log",
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
    shell:
        run_script("estimate_errors")


rule verify:
    """Validate the estimate against the full model."""
    input:
        **MEASURED,
        layouts=placed,
        system=of_each_test("system"),
        reduced=of_each_test("reduced"),
        basis=of_each_test("basis"),
        searched=STAGES + "searched.parquet",
        errors=STAGES + "errors.parquet",
    output:
        **estimate_in(""),
    log:
        LOGS + "verify.log",
    conda:
        ENVIRONMENT
    threads: threads_to_solve
    params:
        problem=PROBLEM,
        seed=study.seed,
        instrumentation=for_each_test(instrumentation),
    shell:
        run_script("verify")


if IS_DECK:

    rule confirm:
        """Validate the estimate against the solver's own modes of the updated deck."""
        input:
            **MEASURED,
            **estimate_in(""),
            layouts=placed,
            system=of_each_test("system"),
            reduced=of_each_test("reduced"),
            basis=of_each_test("basis"),
            searched=STAGES + "searched.parquet",
            last_round=last_round("confirm", after=assembled_and_measured),
        output:
            **FINAL,
        log:
            LOGS + "confirm.log",
        conda:
            ENVIRONMENT
        params:
            problem=PROBLEM,
            seed=study.seed,
            instrumentation=for_each_test(instrumentation),
            decks=for_each_test(deck),
        shell:
            run_script("confirm")


rule assess:
    """Work out the intervals, the findings and the verdict."""
    input:
        **MEASURED,
        **FINAL,
        layouts=placed,
        reduced=of_each_test("reduced"),
    output:
        **tables_in("{folder}", ASSESSED),
    log:
        LOGS + "{folder}assess.log",
    wildcard_constraints:
        folder="(stages/assessed/)?",
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
        layouts=for_each_test(layout_of),
    shell:
        run_script("assess")


rule correlate:
    """Check the data, and compare the initial model with them."""
    input:
        **MEASURED,
        layouts=placed,
        system=of_each_test("system"),
        reduced=of_each_test("reduced"),
    output:
        **tables_in("check/", ASSESSED),
    log:
        LOGS + "check/correlate.log",
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
        layouts=for_each_test(layout_of),
    shell:
        run_script("correlate")


# What `rank_candidates` takes the models from.
MODELS = {"models": FINAL["enriched"] if study.free else of_each_test("reduced")}
