# The target `audit`: variants of the paper's study, each through the ordinary stages in a folder of its own.

from frfupdate.paper.names import DEFAULT
from frfupdate.paper.variants import variants

with session.refusing():
    VARIANTS = variants(study)

PLACES |= {f"audit/{name}": each.study for name, each in VARIANTS.items()}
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
    f"noise_{level!r}": level for level in (SIMULATION.noise, *study.audit.noise) if level
}


rule audit_assemble:
    """Build a variant's matrices."""
    output:
        system=VARIANT + "system.parquet",
    log:
        LOGS + "{place}/assemble.log",
    conda:
        ENVIRONMENT
    params:
        model=lambda w: at(w).model,
        layout=None,
    shell:
        run_script("assemble")


rule audit_reduce:
    """Reduce a variant's model."""
    input:
        system=HERE + "system.parquet",
        layouts=placed,
    output:
        reduced=VARIANT + "reduced.parquet",
        basis=VARIANT + "basis.parquet",
    log:
        LOGS + "{place}/reduce.log",
    conda:
        ENVIRONMENT
    params:
        space=lambda w: at(w).space,
        instrumentation=lambda w: instrumentation(0),
    shell:
        run_script("reduce")


rule update_on_surrogate:
    """Update a variant on one type of surrogate."""
    input:
        exact=HERE + "exact.parquet",
        trained=HERE + "{surrogate}/trained.parquet",
    output:
        updates=VARIANT + "{surrogate}/updates.parquet",
    log:
        LOGS + "{place}/update_on_{surrogate}.log",
    conda:
        ENVIRONMENT
    params:
        problem=lambda w: problem_of(at(w)),
        truth=lambda w: at(w).simulations[0].truth,
        seed=study.seed,
        cases=cases_on_surrogate,
    shell:
        run_script("update_on_surrogate")


rule update_by_default:
    """Update a variant by the default method."""
    input:
        exact=HERE + "exact.parquet",
        reduced=HERE + "reduced.parquet",
    output:
        updates=f"{VARIANT}{DEFAULT}/updates.parquet",
    log:
        LOGS + "{place}/update_by_default.log",
    conda:
        ENVIRONMENT
    params:
        problem=lambda w: problem_of(at(w)),
        truth=lambda w: at(w).simulations[0].truth,
        seed=study.seed,
        cases=lambda w: noise_cases(w.place),
    shell:
        run_script("update_by_default")


ruleorder: update_by_default > update_on_surrogate


rule audit_tables:
    """Gather the audit's runs, their spreads and the paired tests."""
    input:
        scores=audit_files("scores"),
        updates=audit_files("updates", DEFAULT),
    output:
        **paper_files(*AUDIT_TABLES),
    log:
        LOGS + "paper/audit_tables.log",
    conda:
        ENVIRONMENT
    params:
        labels={name: variant.labels for name, variant in VARIANTS.items()},
        base={"samples": study.design.samples, "weight_range": study.surrogates.elm.weight_range},
        noise=AUDIT_NOISE,
    shell:
        run_script("audit_tables")


rule audit_figures:
    """Render the audit's figures."""
    input:
        **paper_files("audit_spreads", "audit_settings_spreads"),
    output:
        **AUDIT_FIGURES,
    log:
        LOGS + "paper/audit_figures.log",
    conda:
        ENVIRONMENT
    params:
        optimizer=search_at(HOME).name,
    shell:
        run_script("audit_figures")


rule audit:
    """Repeat the comparison with less damping, more parameters and other settings."""
    input:
        *AUDIT_FIGURES.values(),
        paper_files(*AUDIT_TABLES).values(),
