# The targets `check` and `suggest`. Each writes a folder of its own, and shares the stages with the update.

# A suggestion rests on the update, or on a check if there are no parameters. Another study's results stay.
BASIS = "check/" if not study.free else "" if session.owns_results else "stages/assessed/"
SUGGESTED = tables_in("suggest/", [*TABLES, "suggestions"])


use rule report as report_check with:
    input:
        **tables_in("check/", TABLES),
    output:
        page=OUT + "check/report.html",
    log:
        LOGS + "check/report.log",


rule check:
    """Compare the initial model with the data."""
    input:
        tables_in("check/", TABLES).values(),
        rules.report_check.output,


rule rank_candidates:
    """Rank the parts of the model that would explain the remaining misfit."""
    input:
        **MODELS,
        **tables_in(BASIS, TABLES),
        **MEASURED,
        layouts=placed,
        last_round=last_round("rank_candidates", after=lambda w: drawn(BASIS)) if IS_DECK else [],
    output:
        **SUGGESTED,
        ranking=OUT + "suggestions.parquet",
    log:
        LOGS + "suggest/rank_candidates.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
        models=for_each_test(model_or_deck),
        instrumentation=for_each_test(instrumentation),
        model_keys=study.model_keys,
        layout=layout,
        planning=planning if IS_COMMAND else None,
        command=command if IS_COMMAND else None,
    shell:
        run_script("rank_candidates")


use rule report as report_suggestions with:
    input:
        **SUGGESTED,
    output:
        page=OUT + "suggest/report.html",
    log:
        LOGS + "suggest/report.log",


rule suggest:
    """Say what else should be updated."""
    input:
        rules.rank_candidates.output,
        rules.report_suggestions.output,
        TARGETS if BASIS == "" else [],  # so that no table is newer than its report
