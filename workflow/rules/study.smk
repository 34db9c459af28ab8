# The stages of every study.

from frfupdate.core.results import TABLES
from frfupdate.experiment.fit_section import FitSection
from frfupdate.report.provenance import Provenance
from frfupdate.stages.draw import DRAWN
from frfupdate.stages.export import ExportSettings
from frfupdate.stages.measure import SimulatedTest
from frfupdate.stages.place import needs_mesh, read_layout, without_values
from frfupdate.stages.reduce import Instrumentation
from frfupdate.study.deck import deck_of
from frfupdate.study.files import brought_files, has_own_axes, input_files
from frfupdate.study.problem import problem_of

TESTS = study.tests
IS_DECK = study.model.kind == "deck"
IS_MODES = study.model.kind == "modes"
IS_COMMAND = study.model.kind == "command"
DRAWS_A_RUN = IS_DECK or (IS_COMMAND and study.model.mesh is not None)
PROBLEM = problem_of(study)
INITIAL = {name: parameter.initial for name, parameter in study.parameters.items()}
with session.refusing():
    # A param that is a Path counts by its file's content, as do the files that a section names.
    INCLUDES = [tuple(map(Path, brought_files(study, each.model))) for each in TESTS]
    FILES = input_files(study)
    OWN_AXES = has_own_axes(study)
    EXPORT = ExportSettings.of(study, FILES, Path(OUT + "updated_model"))

# The files of a later configuration lie in a folder of their own, which the wildcard `test` names.
TEST_FOLDERS = ["", *(f"configurations/{n}/" for n in range(2, len(TESTS) + 1))]
MEASURED = {name: of_each_test(name) for name in ("measured", "identified")}
ASSESSED = [name for name in TABLES if name not in DRAWN]
RESULTS = tables_in("", TABLES)
EXPORTED = [f"{EXPORT.target}/{name}" for name in EXPORT.files]
# The paper has a report of its own, beside which this one is only the last, refined step.
PAGE = OUT + ("refined_update.html" if study.paper else "report.html")
TARGETS += [PAGE, *RESULTS.values(), *EXPORTED]


# The wildcard `folder` is that of the results, or of the tables of a check or a suggestion.
wildcard_constraints:
    test="(configurations/[0-9]+/)?",
    folder="(check/|stages/assessed/)?",


rule identify_ambient:
    """Find the modes in the ambient records."""
    output:
        ambient=STAGES + "{test}ambient.parquet",
    log:
        LOGS + "{test}identify_ambient.log",
    priority: 3  # it refuses bad input
    conda:
        ENVIRONMENT
    params:
        entries=lambda w: test(w).ambient,
        fit=lambda w: FitSection(band=test(w).fit.band, identification=test(w).fit.identification),
        own_axes=OWN_AXES,
    shell:
        run_script("identify_ambient")


checkpoint place:
    """Find the test's channels and lines, and put its sensors on the model."""
    input:
        ambient=ambient,
    output:
        layout=STAGES + "{test}layout.parquet",
    log:
        LOGS + "{test}place.log",
    priority: 3  # it refuses bad input
    localrule: True
    conda:
        ENVIRONMENT
    params:
        measurements=lambda w: without_values(test(w).measurements),
        own_axes=OWN_AXES,
        setup=setup,
        model=lambda w: test(w).model if needs_mesh(test(w).model, setup(w)) else None,
        includes=lambda w: INCLUDES[number(w)] if needs_mesh(test(w).model, setup(w)) else (),
        initial=lambda w: INITIAL if needs_mesh(test(w).model, setup(w)) else {},
    shell:
        run_script("place")


rule identify:
    """Find the modes in the measured FRFs."""
    input:
        measured=STAGES + "{test}measured.parquet",
    output:
        identified=STAGES + "{test}identified.parquet",
    log:
        LOGS + "{test}identify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        fit=lambda w: setup(w).fit,
    shell:
        run_script("identify")


rule draw:
    """Put the test's points and the pairs of modes on the model's surface."""
    input:
        **MEASURED,
        layouts=placed,
        reduced=of_each_test("reduced") if IS_DECK else [],
        parameters=OUT + "{folder}parameters.parquet",
        pairs=OUT + "{folder}pairs.parquet",
        pair_shapes=OUT + "{folder}pair_shapes.parquet",
        last_round=last_round("draw", after=lambda w: assessed(w.folder)) if DRAWS_A_RUN else [],
    output:
        **tables_in("{folder}", DRAWN),
    log:
        LOGS + "{folder}draw.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        problem=PROBLEM,
        models=(lambda w: [command(w)]) if IS_COMMAND and DRAWS_A_RUN else for_each_test(model_or_deck),
        includes=INCLUDES,
        bindings=[each.binding for each in TESTS],
        layouts=for_each_test(layout_of),
    shell:
        run_script("draw")


rule export:
    """Write the updated model, its FRFs, and a study that starts from it."""
    input:
        **tables_in("", ASSESSED),
        systems=[path for path, each in zip(of_each_test("system"), EXPORT.tests) if each.has_matrices],
    output:
        # Not the folder itself, which Snakemake would empty of whatever the user has put there.
        files=EXPORTED,
    log:
        LOGS + "export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        whole_study=EXPORT,
    shell:
        run_script("export")


rule report:
    """Render the study's report."""
    input:
        **RESULTS,
    output:
        page=captioned(PAGE, "The update, with its intervals and findings.", "Update"),
    log:
        LOGS + "report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        title=lambda w: study.title,
        study_file=lambda w: session.study_file,
        model=study.model,
        provenance=Provenance.of(study.seed),
        study_hash=study.settings_hash,
        inputs=tuple(map(Path, FILES)),
    shell:
        run_script("report")
