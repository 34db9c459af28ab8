# The functions that name the inputs and outputs of the rules.
# Each reads the constants and the imports of the rule file that its heading names.


# For study.smk and system.smk


def of_each_test(name):
    """That stage file of every configuration."""
    return [f"{STAGES}{folder}{name}.parquet" for folder in TEST_FOLDERS]


def settings_of_test(script, stage):
    """A rule's `settings`, for the configuration that its wildcard names. Bad ones are refused at once."""
    with session.refusing():
        settings = list(map(stage, stages.tests))
    return plan.settings(script, lambda w: settings[TEST_FOLDERS.index(w.test)])


def system_to_simulate(wildcards):
    """A deck's simulation runs its solver instead."""
    test = study.tests[TEST_FOLDERS.index(wildcards.test)]
    if test.simulations and test.model.kind != "deck":
        return {"system": f"{STAGES}{wildcards.test}system.parquet"}
    return {}


# For surrogate.smk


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


def captioned(path, caption, category):
    """An output that `snakemake --report` shows."""
    return report(path, plan.caption(caption), category=category, labels={"name": Path(path).stem})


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
    wanted = PLACES[place].train(surrogate)
    first = next(other for other in READINGS if PLACES[other].train(surrogate) == wanted)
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
    return {name: Case(noise=level, runs=RUNS, search=search) for name, level in levels.items()}


def on_surrogate(wildcards):
    """PSO stands beside the study's optimizer, to tell the search's error from the surrogate's."""
    variant = PLACES[wildcards.place]
    cases = noise_cases(wildcards.place, variant.search())
    if "damping" in VARIANTS[wildcards.place.removeprefix("audit/")].labels:
        cases["pso"] = Case(noise=0.0, runs=RUNS, search=variant.search("pso"))
    return variant.repeat(cases)


def audit_files(name, *more):
    """That file of every variant's surrogates, and of the further methods."""
    return [
        f"{OUT}audit/{folder}/{method}/{name}.parquet"
        for folder, variant in sorted(VARIANTS.items())
        for method in (*variant.surrogates, *more)
    ]
