"""What a study fits, and to what: the settings that several stages share."""

from frfupdate.errors import InputError
from frfupdate.estimation.problem_settings import ProblemSettings, Setup
from frfupdate.experiment.measurements.simulated_section import SimulatedMeasurement
from frfupdate.study.model import ModelSection
from frfupdate.study.study import Study


def require_parameters(study: Study) -> None:
    """An update needs some, though a check does not."""
    if study.model.kind == "modes":
        raise InputError(
            "model.kind: stored modes cannot be updated; compare them by `frfupdate check`, or give their "
            "deck with kind: deck"
        )
    if not study.free:
        raise InputError(
            "parameters: there are none to update; add some, or ask `frfupdate suggest` which, or compare by "
            "`frfupdate check`"
        )


def problem_of(study: Study) -> ProblemSettings:
    """The parameters, and what is used and known of each test."""
    setups = [setup_of(study, number) for number in range(len(study.tests))]
    own = {
        new: (name, test.name)
        for test in study.tests
        for name, new in test.binding.items()
        if isinstance(new, str)
    }
    fixed = {name: parameter for name, parameter in study.parameters.items() if parameter.fixed}
    return ProblemSettings(parameters=study.free, setups=tuple(setups), fixed=fixed, own=own)


def setup_of(study: Study, number: int) -> Setup:
    """That test of the study, counted from 0."""
    test = study.tests[number]
    files = [entry for entry in test.measurements if not isinstance(entry, SimulatedMeasurement)]
    gains = {channels: test.binding.get(str(gain), gain) for channels, gain in test.fit.gains.items()}
    is_exact = study.test is None and not files
    conditions = study.conditions
    if conditions and number:
        conditions = conditions.model_copy(update={"mass": None})  # the weighing counts once
    return Setup(
        fit=test.fit.model_copy(update={"gains": gains}),
        conditions=conditions,
        measured_damping=test.model.damping.measured,
        computed_by=_computed_by(test.model),
        mesh_error=test.model.mesh_error if test.model.kind == "deck" and not is_exact else 0.0,
        discrepancy=test.model.discrepancy,
        remounted=test.remounted,
        name=test.name,
        family=[each.model for each in study.tests].index(test.model),
        added_masses=test.added_masses,
        predict=tuple(study.predict),
        own_nodes={model: own for entry in files for own, model in entry.nodes.items()},
        own_dofs={model: own for entry in files for own, model in entry.dofs.items()},
    )


def _computed_by(model: ModelSection) -> str:
    if model.kind == "command":
        return f"the command {model.run[0]}"
    names = {"structure": "frfupdate, with its own elements", "matrices": "frfupdate, from exported matrices"}
    return names.get(model.kind, "")
