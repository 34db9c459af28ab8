# The paper's comparisons, tables, figures and claims, for a study with a `paper` section.

from frfupdate.paper.names import FIGURE_CAPTIONS, SURROGATES, TUNED
from frfupdate.paper.tables import CAPTIONS, FULL_CAPTIONS
from frfupdate.paper.stages import PaperStages
from frfupdate.paper.variants import check_paper

with session.refusing():
    check_paper(study)

paper = PLACES[HOME] = PaperStages(study, stages.layouts, study.paper.runs)
PAPER = OUT + "paper/"


rule measure_exactly:
    """Simulate the true structure's FRF, without noise."""
    input:
        system=model_file("system"),
        settings=plan.settings("measure", lambda w: PLACES[w.place].measure_exactly()),
    output:
        measured=HERE + "exact.parquet",
    log:
        LOGS + "{place}/measure_exactly.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("measure")


rule draw_noise:
    """Save the noisy measurement of each run."""
    input:
        exact=PAPER + "exact.parquet",
        settings=plan.settings("draw_noise", paper.draw_noise()),
    output:
        draws=PAPER + "noisy_draws.parquet",
    log:
        LOGS + "paper/draw_noise.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("draw_noise")


rule update_without_noise:
    """Update the model on the surrogate, from the exact FRF."""
    input:
        exact=PAPER + "exact.parquet",
        trained=f"{PAPER}{study.method.surrogate}/trained.parquet",
        settings=plan.settings("update_on_surrogate", paper.update_on_surrogate("clean")),
    output:
        updates=PAPER + "updates_clean.parquet",
    log:
        LOGS + "paper/update_without_noise.log",
    priority: 2
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("update_on_surrogate")


rule update_with_noise:
    """Update the model on the surrogate, once for each draw of noise."""
    input:
        exact=PAPER + "exact.parquet",
        trained=f"{PAPER}{study.method.surrogate}/trained.parquet",
        settings=plan.settings("update_on_surrogate", paper.update_on_surrogate("noisy")),
    output:
        updates=PAPER + "updates_noisy.parquet",
    log:
        LOGS + "paper/update_with_noise.log",
    priority: 2
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("update_on_surrogate")


rule check_updates:
    """Solve the FE model at each updated set of parameters."""
    input:
        updates=[f"{PAPER}updates_{case}.parquet" for case in paper.noise],
        exact=PAPER + "exact.parquet",
        system=STAGES + "system.parquet",
        settings=plan.settings("check_updates", paper.check_updates()),
    output:
        **paper_files("updates", "checks", "frequencies", "frequencies_by_run", "curves"),
    log:
        LOGS + "paper/check_updates.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("check_updates")


rule compare_optimizers:
    """Put the surrogates' scores and the optimizers' convergence side by side."""
    input:
        scores=[f"{PAPER}{name}/scores.parquet" for name in SURROGATES],
        lines=[f"{PAPER}{name}/lines.parquet" for name in SURROGATES],
        convergence=[f"{PAPER}{name}/convergence.parquet" for name in TUNED],
        settings=plan.settings("compare_optimizers"),
    output:
        **paper_files("scores", "lines", "convergence"),
    log:
        LOGS + "paper/compare_optimizers.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("compare_optimizers")


rule render_tables:
    """Render Tables 1 to 6, the claims and their readings."""
    input:
        **paper_files("scores", "updates", "frequencies", "claims", "readings"),
        settings=plan.settings("render_tables", paper.render_tables()),
    output:
        csv=[captioned(f"{PAPER}tables/{name}.csv", text, "Tables") for name, text in FULL_CAPTIONS.items()],
        markdown=[f"{PAPER}tables/{name}.md" for name in FULL_CAPTIONS],
    log:
        LOGS + "paper/render_tables.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("render_tables")


rule render_diagrams:
    """Render Figures 1 to 3."""
    input:
        settings=plan.settings("render_diagrams", paper.render_diagrams()),
    output:
        **numbered_figures(1, 3),
    log:
        LOGS + "paper/render_diagrams.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("render_diagrams")


rule render_figures:
    """Render Figures 4 to 8."""
    input:
        **paper_files("scores", "lines", "convergence", "curves"),
        settings=plan.settings("render_figures", paper.render_figures()),
    output:
        **numbered_figures(4, 8),
    log:
        LOGS + "paper/render_figures.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("render_figures")


rule render_paper_report:
    """Render the reproduction's report."""
    input:
        **paper_files("claims", "readings", "checks"),
        tables=[f"{PAPER}tables/table_{number}.csv" for number in CAPTIONS],
        figures=numbered_figures(1, 8)["svg"],
        settings=plan.settings("render_paper_report", paper.render_paper_report()),
    output:
        page=captioned(PAPER + "report.html", "The reproduction, claim by claim.", "Reproduction"),
    log:
        LOGS + "paper/render_paper_report.log",
    conda:
        plan.environment
    params:
        job=plan.job,
    shell:
        plan.command("render_paper_report")


TARGETS += [
    *paper_files("exact", "noisy_draws", "claims", "readings").values(),
    *expand(
        PAPER + "{name}/{part}.parquet", name=SURROGATES, part=("trained", "scores", "lines", "convergence")
    ),
    *rules.update_without_noise.output,
    *rules.update_with_noise.output,
    *rules.check_updates.output,
    *rules.compare_optimizers.output,
    *rules.render_tables.output,
    *rules.render_diagrams.output,
    *rules.render_figures.output,
    *rules.render_paper_report.output,
]
