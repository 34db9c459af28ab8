# The functions that name the inputs, outputs and params of the rules.
# Each reads the constants and the imports of the rule file that its heading names.

from functools import cache, partial
from itertools import count

from frfupdate.core.study_fields import listed, named_files
from frfupdate.core.threads import MOST_THREADS
from frfupdate.stages.batch import read_keys

# What a model of about 30,000 DOFs takes as a deck, as exported matrices, and as a stored system.
LARGE_BYTES = {"deck": 1e6, "matrices": 1e8, "system": 5e6}

# For study.smk and system.smk


def of_each_test(name):
    """That stage file of every configuration."""
    return [f"{STAGES}{folder}{name}.parquet" for folder in TEST_FOLDERS]


def number(wildcards):
    """Of the configuration that the wildcard `test` names. A rule without it is of the first."""
    return TEST_FOLDERS.index(wildcards.get("test", ""))


def test(wildcards):
    return TESTS[number(wildcards)]


def setup(wildcards):
    return PROBLEM.setups[number(wildcards)]


def placed(wildcards=None):
    """The input of a rule whose params come from the layouts. It reruns only if those params change."""
    return [ancient(checkpoints.place.get(test=folder).output.layout) for folder in TEST_FOLDERS]


def layout(wildcards):
    return layout_of(number(wildcards))


@cache
def layout_of(number):
    """Only for a rule with the input `placed`."""
    return read_layout(Path(placed()[number]))


@cache
def deck(number):
    return deck_of(study, number, layout_of(number))


def model_or_deck(number):
    """A deck's model also depends on its test, which decides what is solved for."""
    return deck(number) if TESTS[number].model.kind == "deck" else TESTS[number].model


def instrumentation(number):
    return Instrumentation.of(PROBLEM.setups[number], TESTS[number].binding, layout_of(number))


def for_each_test(function):
    """A param with that function's value for each configuration."""
    return lambda wildcards: [function(number) for number in range(len(TESTS))]


def simulated_test(wildcards):
    if not test(wildcards).simulations:
        return None
    return SimulatedTest.of(study, number(wildcards), layout(wildcards), deck(number(wildcards)))


def if_simulated(files):
    """An input that `measure` has only for a simulated measurement."""
    return lambda wildcards: files(wildcards) if test(wildcards).simulations else []


def threads_to_read(wildcards):
    """For `assemble`. A small model's jobs take one core each, so that others run beside them."""
    model = test(wildcards).model
    files = [*named_files(model), *INCLUDES[number(wildcards)]]
    return threads_for([study.folder / file for file in files], model.kind)


def threads_to_solve(wildcards, input):
    """For a rule with the input `system`."""
    return threads_for(map(Path, listed(input.system)), "system")


def threads_for(paths, kind):
    size = sum(path.stat().st_size for path in paths if path.is_file())
    return MOST_THREADS if kind in LARGE_BYTES and size > LARGE_BYTES[kind] else 1


def ambient(wildcards):
    """The modes of a test's ambient records, if it has any."""
    return f"{STAGES}{wildcards.get('test', '')}ambient.parquet" if test(wildcards).ambient else []


def estimate_in(folder):
    """The files of a validated estimate."""
    return {
        "estimate": f"{STAGES}{folder}verified.parquet",
        "enriched": of_each_test(f"{folder}enriched"),
        "confirmed": of_each_test(f"{folder}confirmed"),
    }


def tables_in(folder, names):
    """The result tables of those names."""
    return {name: f"{OUT}{folder}{name}.parquet" for name in names}


def captioned(path, caption, category):
    """An output that `snakemake --report` shows."""
    return report(path, category=category, labels={"name": Path(path).stem, "caption": caption})


# For command.smk


def planning(wildcards):
    return planning_of(study, layout_of(0))


def command(wildcards):
    return command_once()


@cache
def command_once():
    """The files that the command reads are hashed when the study begins."""
    return command_of(study, layout_of(0), Path(OUT + "runs"))


# For solver.smk


def rounds_of(stage):
    """The folder of a rule's rounds. Its wildcard, if it has one, is a folder's name too."""
    return f"solver/{stage.name}/" + "".join(f"{{{name}}}" for name in sorted(stage.wildcard_names))


def batch_of(name, wildcards, number):
    """That round's batch, and the files of its runs."""
    batch = getattr(checkpoints, f"{name}_round").get(**dict(wildcards.items(), round=number)).output.batch
    return batch, [f"{batch.removesuffix('batch.parquet')}{key}.parquet" for key in keys_in(batch)]


@cache
def keys_in(batch):
    return read_keys(Path(batch))


def round_before(stage, wildcards):
    """The inputs that a round has beside those of its stage."""
    if wildcards.round == "1":
        return {}
    batch, attempts = batch_of(stage.name, wildcards, int(wildcards.round) - 1)
    return {"batch": batch, "attempts": attempts}


def empty_batch(name, **wildcards):
    """That of the last round of the rule of that name."""
    for number in count(1):
        batch, attempts = batch_of(name, wildcards, number)
        if not attempts:
            return batch


def last_round(name, after=placed):
    """The input of the rule of that name. `after` asks for the checkpoints on which that rule depends.

    They must come first: until they are known, Snakemake takes a round of an earlier start as current.
    """

    def last_batch(wildcards):
        after(wildcards)
        return empty_batch(name, **dict(wildcards.items()))

    return last_batch


def assembled_and_measured(wildcards):
    """The checkpoints before the update."""
    placed()
    for folder, each in zip(TEST_FOLDERS, TESTS):
        if IS_DECK:
            empty_batch("assemble", test=folder)
        if each.simulations:
            empty_batch("measure" if IS_DECK else "measure_with_solver", test=folder)


def assessed(folder):
    """The checkpoints before the result tables in that folder."""
    assembled_and_measured(None)
    if folder != "check/":
        empty_batch("confirm" if IS_DECK else "update_by_runs")
    elif IS_COMMAND:
        empty_batch("correlate_run")


def drawn(folder):
    """The checkpoints before all the tables in that folder."""
    assessed(folder)
    empty_batch("draw", folder=folder)


def lengths_of_outputs(stage):
    """None for an output that is one file, and not a list."""
    return {name: None if isinstance(files, str) else len(files) for name, files in stage.output.items()}


# For surrogate.smk


def at(wildcards):
    """The study, or its variant, whose stages lie in the folder that the wildcard `place` names."""
    return PLACES[wildcards.place]


def training(place, surrogate):
    return training_of(surrogate, PLACES[place].surrogates, PLACES[place].optimizers)


def runs_at(wildcards):
    """How often a random surrogate is trained there."""
    if wildcards.place.startswith("audit/"):
        return study.audit.runs
    return study.paper.runs if study.paper else 1


def is_judged(wildcards):
    """Whether the paper's claims are judged on the scores there."""
    return wildcards.place.startswith("paper")


def source_folder(place):
    """A variant of the audit has a model and samples of its own. A reading of the paper shares the paper's."""
    return OUT + (place if place.startswith("audit/") else HOME) + "/"


def model_file(name):
    """The matrices of a place's model, whole or reduced."""
    return lambda w: (source_folder(w.place) if w.place.startswith("audit/") else STAGES) + f"{name}.parquet"


def samples(split):
    """A place's design and its simulations."""
    return lambda w: [f"{source_folder(w.place)}{name}_{split}.parquet" for name in ("design", "simulations")]


def own_surrogate():
    """The files of the surrogate that the study's method names, if any."""
    names = ("trained", "scores") if study.method.surrogate else ()
    return {name: f"{OUT}{HOME}/{study.method.surrogate}/{name}.parquet" for name in names}


# For paper.smk


def paper_files(*names):
    """The paper's tables of those names."""
    return {name: f"{PAPER}{name}.parquet" for name in names}


def paper_cases(place, *names):
    """The paper's updates there, `clean` or `noisy`."""
    runs = {"clean": study.paper.runs, "noisy": study.paper.noise_draws}
    return {name: Case(noise=NOISE[name], runs=runs[name], search=search_at(place)) for name in names}


def search_at(place, optimizer=None):
    """That study's own search, or another optimizer's with the same budget."""
    variant = PLACES[place]
    name = optimizer or variant.method.optimizer or DEFAULT_OPTIMIZER
    return search_of(name, variant.optimizers, variant.method)


def figure_files(captions):
    """Each figure as a captioned PNG and as an SVG."""
    return {
        "png": [captioned(f"{PAPER}figures/{name}.png", text, "Figures") for name, text in captions.items()],
        "svg": [f"{PAPER}figures/{name}.svg" for name in captions],
    }


def numbered_figures(first, last):
    """The files of the paper's figures from the first to the last."""
    numbers = range(first, last + 1)
    return figure_files(
        {f"figure_{number}": f"Figure {number}. {FIGURE_CAPTIONS[number]}" for number in numbers}
    )


# For readings.smk


def surrogate_file(place, surrogate, name):
    """A surrogate that is the same under several readings is trained under the first of them."""
    wanted = training(place, surrogate)
    first = next(other for other in READINGS if training(other, surrogate) == wanted)
    return f"{OUT}{first}/{surrogate}/{name}.parquet"


def runs_of_readings():
    """All that the claims are judged on, by the number of its reading."""
    files = {}
    for number, place in enumerate(READINGS):
        files[f"scores_{number}"] = [surrogate_file(place, name, "scores") for name in SURROGATES]
        files[f"convergence_{number}"] = [surrogate_file(place, name, "convergence") for name in TUNED]
        files[f"updates_{number}"] = [f"{OUT}{place}/updates.parquet"]
        files[f"frequencies_{number}"] = [f"{OUT}{place}/frequencies_by_run.parquet"]
    return files


# For audit.smk


def noise_cases(place, search=None):
    """Only the study as it is meets every level of noise."""
    levels = AUDIT_NOISE if place == "audit/base" else {"clean": 0.0}
    return {name: Case(noise=level, runs=study.audit.runs, search=search) for name, level in levels.items()}


def cases_on_surrogate(wildcards):
    """PSO stands beside the study's optimizer, to tell the search's error from the surrogate's."""
    cases = noise_cases(wildcards.place, search_at(wildcards.place))
    if "damping" in VARIANTS[wildcards.place.removeprefix("audit/")].labels:
        cases["pso"] = Case(noise=0.0, runs=study.audit.runs, search=search_at(wildcards.place, "pso"))
    return cases


def audit_files(name, *more):
    """That file of every variant's surrogates, and of the further methods."""
    return [
        f"{OUT}audit/{folder}/{method}/{name}.parquet"
        for folder, variant in sorted(VARIANTS.items())
        for method in (*variant.surrogates, *more)
    ]
