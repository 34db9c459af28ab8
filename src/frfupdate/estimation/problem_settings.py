"""From the keys that choose and weigh the data to the problem that they pose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from frfupdate.core.findings import Finding
from frfupdate.core.frf import ROTATIONS, Channel, Dof
from frfupdate.core.parameter_section import ParameterSection, build_space
from frfupdate.core.parameters import ParameterSpace
from frfupdate.core.settings import Section
from frfupdate.errors import InputError
from frfupdate.estimation.search.problem import Priors, Problem
from frfupdate.estimation.search.screening import screen
from frfupdate.estimation.search.weighing import WeighingResidual
from frfupdate.experiment.errors import Assumptions, MeasurementErrors, Weighing
from frfupdate.experiment.fit_section import FitSection
from frfupdate.experiment.measured import Measured
from frfupdate.experiment.relabelling import relabelled
from frfupdate.experiment.selection import Selection, Selector, select, without_hum
from frfupdate.experiment.stated_pairs import with_initial_shapes, with_stated_pairs
from frfupdate.experiment.test_section import ConditionsSection
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.models.expression import scalar
from frfupdate.models.logarithmic import model_of
from frfupdate.models.model import Model
from frfupdate.models.system import System

_SAME_WINDOW = 0.05  # the relative difference of decays up to which one value serves


class Setup(Section):
    """One test: what of its data is used, and what is known of it."""

    fit: FitSection
    conditions: ConditionsSection | None = None  # none for an exact test
    measured_damping: bool = False
    computed_by: str = ""  # the program of a model whose results do not name one
    mesh_error: float = 0.0
    discrepancy: float | None = None
    remounted: bool = True
    name: str = ""
    family: int = 0
    added_masses: tuple[tuple[int, float], ...] = ()
    predict: tuple[str, ...] = ()
    # The files' nodes and DOFs by the model's, where the study renames them.
    own_nodes: dict[int, int] = {}
    own_dofs: dict[str, str] = {}

    @property
    def predicted_dofs(self) -> tuple[Dof, ...]:
        """Both ends of each predicted channel, unsigned."""
        return tuple(Dof.parse(end).unsigned for channel in self.predict for end in channel.split("/"))

    def test(self, measured: Measured) -> VibrationTest:
        """The measurements, with what is chosen of them and what is known of their errors."""
        test = with_stated_pairs(chosen_test(self.fit, measured), self.fit.pairs)
        if self.measured_damping and measured.identified is not None:
            _require_damping(test)
        quantity = test.blocks[0].grid.channels[0].quantity if test.blocks else "accelerance"
        ends = [map(Dof.parse, channel.split("/")) for channel in self.predict]
        test = replace(
            test,
            lends_damping=self.measured_damping,
            added_masses=self.added_masses,
            predicted=tuple(Channel(response, reference, quantity) for response, reference in ends),
            name=self.name,
            family=self.family,
        )
        return test if self.conditions is None else _under(self.conditions, self, test)


class ProblemSettings(Section):
    """The parameters, and the tests that they are fitted to."""

    parameters: dict[str, ParameterSection]  # the free ones
    setups: tuple[Setup, ...]
    fixed: dict[str, ParameterSection] = {}
    own: dict[str, tuple[str, str]] = {}  # the parameter and the configuration of each that has one

    @property
    def space(self) -> ParameterSpace:
        return build_space(self.parameters)

    @property
    def first(self) -> Setup:
        """For the stages that serve only studies of one test."""
        return self.setups[0]

    def models(self, systems: Sequence[System]) -> list[Model]:
        """Small systems as functions of the parameters."""
        return [model_of(system, self.space.names) for system in systems]

    def pose(self, models: Sequence[Model], measured: Sequence[Measured]) -> tuple[Problem, list[Finding]]:
        """The problem, and the findings on any channels that had to be left out of it."""
        tests = tuple(setup.test(each) for setup, each in zip(self.setups, measured, strict=True))
        tests = tuple(
            with_initial_shapes(test, model.solve(self.space.initial)) if setup.fit.pairs else test
            for setup, test, model in zip(self.setups, tests, models, strict=True)
        )
        problem = Problem(self.space, tests, tuple(models), self._priors())
        # Beside FRFs, a weighed mass enters together with their calibration, once the levels are fitted.
        if not problem.blocks and tests[0].assumptions and tests[0].assumptions.weighing:
            weighing = WeighingResidual(0, tests[0].assumptions.weighing, models[0].solve(self.space.initial))
            problem = replace(problem, further=(weighing,))
        return screen(problem)

    def _priors(self) -> Priors | None:
        if not any(parameter.prior for parameter in self.parameters.values()):
            return None
        space = self.space
        mean = space.initial
        deviation = np.full(len(space), np.inf)
        for column, parameter in enumerate(self.parameters.values()):
            if parameter.prior:
                deviation[column] = parameter.prior.std
                if parameter.prior.mean is not None:
                    mean[column] = parameter.prior.mean
        return Priors(space.to_point(mean), (space.slope(mean) / deviation) ** 2)


def chosen_test(fit: FitSection, measured: Measured) -> VibrationTest:
    """The lines, channels and modes that are chosen of the measurements."""
    measured = relabelled(measured, fit.relabel)
    selection = selection_of(fit)
    given = tuple(modes.where(selection.covers(modes.natural_hz)) for modes in measured.modes)
    for whole, chosen in zip(measured.modes, given, strict=True):
        if not len(chosen.natural_hz):
            span = f"{whole.natural_hz[0]:g} to {whole.natural_hz[-1]:g} Hz"
            raise InputError(f"band: it holds none of the measured modes, which lie from {span}")
    return VibrationTest(
        measured.frfs,
        selection,
        select(measured.frfs, selection),
        given,
        measured.identified,
        relabel=tuple(fit.relabel),
    )


def _require_damping(test: VibrationTest) -> None:
    if all(modes.damping is None for modes in test.mode_sets):
        raise InputError(
            "model.damping: the measurements show no mode with a damping ratio, so it cannot be `measured`; "
            "give a value or a parameter, as in {modal: zeta}"
        )


def _under(conditions: ConditionsSection, setup: Setup, test: VibrationTest) -> VibrationTest:
    """The test with what is assumed of its errors, and with those that are stated or have been identified."""
    decay = _stated_decay(test) if conditions.window_decay is None else conditions.window_decay
    weighing = Weighing(conditions.mass.value, conditions.mass.std) if conditions.mass else None
    assumptions = Assumptions(
        conditions.calibration,
        conditions.position,
        conditions.sensor_mass,
        decay,
        weighing,
        setup.mesh_error,
        setup.discrepancy,
        conditions.roving_mass,
        is_aligned=conditions.geometry is not None,
        remounted=setup.remounted,
    )
    translations = tuple(dof for dof in test.responses if dof.direction not in ROTATIONS)
    errors = MeasurementErrors(
        conditions.sensor_mass or 0.0,
        translations,
        window_decay=decay or 0.0,
        roving_mass=conditions.roving_mass or 0.0,
    )
    blocks = test.blocks
    if test.identified is not None:
        errors = replace(errors, delay=test.identified.delay)
        blocks = tuple(without_hum(block, test.identified.hum_hz) for block in blocks)
    return replace(test, blocks=blocks, assumptions=assumptions, errors=errors)


def _stated_decay(test: VibrationTest) -> float | None:
    """That of the files, if each FRF in use states one."""
    stated = [test.frfs[record].window_decay for block in test.blocks for record in block.records]
    decays = sorted({decay for decay in stated if decay is not None})
    if not decays or None in stated:
        return None
    if not np.isclose(decays[0], decays[-1], rtol=_SAME_WINDOW):
        raise InputError(
            f"measurements: their exponential windows decay by {decays[0]:g} to {decays[-1]:g} /s, which "
            "gives each mode several dampings; use those of one window, or state the one to assume in "
            "test.window_decay"
        )
    return float(np.mean(decays))


def selection_of(fit: FitSection) -> Selection:
    """The same keys, with their channels parsed."""
    return Selection(
        bands=tuple(fit.band),
        exclusions=tuple(fit.exclude),
        weights=tuple((Selector.parse(key), weight) for key, weight in sorted(fit.weights.items())),
        gains=tuple((Selector.parse(key), scalar(gain)) for key, gain in sorted(fit.gains.items())),
        held_out=tuple(map(Selector.parse, fit.held_out)),
        coherence_weighting=fit.coherence_weighting,
        floor_weighting=fit.floor_weighting,
    )
