# The target `audit`: variants of the paper's study, each through the ordinary stages in a folder of its own.

from frfupdate.paper.audit import AuditTableSettings
from frfupdate.paper.audit_figures import AuditFigureSettings
from frfupdate.paper.names import DEFAULT
from frfupdate.paper.repeats import Case
from frfupdate.paper.variants import variants

with session.refusing():
    VARIANTS = variants(study)

RUNS = study.audit.runs
PLACES |= {
    f"audit/{name}": PaperStages(each.study, stages.layouts, RUNS, RUNS, judged=False)
    for name, each in VARIANTS.items()
}
VARIANT = OUT + "{place,audit/[^/]+}/"
AUDIT_TABLES = [
    f"{name}{part}" for name in ("audit", "audit_settings") for part in ("", "_spreads", "_tests")
]
AUDIT_FIGURES = figure_files(
    {
        "audit_accuracy": "Training and held-out error against damping.",
        "audit_updating": "Parameter error against damping.",
        "audit_settings": "The effect of the samples, the weight range and the noise.",
    }
)
AUDIT_NOISE = {"clean": 0.0} | {
    f"noise_{level!r}": level for level in (paper.simulation.noise, *study.audit.noise) if level
}
AUDIT_SETTINGS = AuditTableSettings(
    labels={name: variant.labels for name, variant in VARIANTS.items()},
    base={"samples": study.design.samples, "weight_range": study.surrogates.elm.weight_range},
    noise=AUDIT_NOISE,
)


rule audit_assemble:
    """Build a variant's matrices."""
    input:
        settings=plan.settings("assemble", lambda w: PLACES[w.place].assemble()),
    output:
        system=VARIANT + "system.parquet",
    log:
        LOGS + "{place}/assemble.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("assemble")


rule audit_reduce:
    """Reduce a variant's model."""
    input:
        system=HERE + "system.parquet",
        settings=plan.settings("reduce", lambda w: PLACES[w.place].reduce()),
    output:
        reduced=VARIANT + "reduced.parquet",
        basis=VARIANT + "basis.parquet",
    log:
        LOGS + "{place}/reduce.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("reduce")


rule update_on_surrogate:
    """Update a variant on one type of surrogate."""
    input:
        exact=HERE + "exact.parquet",
        trained=HERE + "{surrogate}/trained.parquet",
        settings=plan.settings("update_on_surrogate", on_surrogate),
    output:
        updates=VARIANT + "{surrogate}/updates.parquet",
    log:
        LOGS + "{place}/update_on_{surrogate}.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("update_on_surrogate")


rule update_by_default:
    """Update a variant by the default method."""
    input:
        exact=HERE + "exact.parquet",
        reduced=HERE + "reduced.parquet",
        settings=plan.settings("update_by_default", lambda w: PLACES[w.place].repeat(noise_cases(w.place))),
    output:
        updates=f"{VARIANT}{DEFAULT}/updates.parquet",
    log:
        LOGS + "{place}/update_by_default.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("update_by_default")


ruleorder: update_by_default > update_on_surrogate


rule audit_tables:
    """Gather the audit's runs, their spreads and the paired tests."""
    input:
        scores=audit_files("scores"),
        updates=audit_files("updates", DEFAULT),
        settings=plan.settings("audit_tables", AUDIT_SETTINGS),
    output:
        **paper_files(*AUDIT_TABLES),
    log:
        LOGS + "paper/audit_tables.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("audit_tables")


rule audit_figures:
    """Render the audit's figures."""
    input:
        **paper_files("audit_spreads", "audit_settings_spreads"),
        settings=plan.settings("audit_figures", AuditFigureSettings(optimizer=paper.search().name)),
    output:
        **AUDIT_FIGURES,
    log:
        LOGS + "paper/audit_figures.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("audit_figures")


rule audit:
    """Repeat the comparison with less damping, more parameters and other settings."""
    input:
        *AUDIT_FIGURES.values(),
        paper_files(*AUDIT_TABLES).values(),
