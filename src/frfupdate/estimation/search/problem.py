"""What is minimized: the residuals between one or more tests and their models, which share parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from frfupdate.core.frf import Grid
from frfupdate.core.parameters import ParameterSpace
from frfupdate.estimation.search.magnitude_residual import MagnitudeResidual
from frfupdate.estimation.search.modal_residual import ModalResidual
from frfupdate.estimation.search.residual import Residual, Solution
from frfupdate.experiment.as_tested import as_tested
from frfupdate.experiment.errors import MeasurementErrors
from frfupdate.experiment.selection import Block
from frfupdate.experiment.vibration_test import VibrationTest
from frfupdate.models.model import Model, Response

# A channel holds a constant of every mode, so this is many times what the parameters need.
_CHANNELS_PER_PARAMETER = 2
_ENOUGH_CHANNELS = 64


@dataclass(frozen=True, eq=False)
class Priors:
    """Independent Gaussian priors on the scaled parameters, each of shape (p,).

    Zero precision means no prior.
    """

    mean: np.ndarray
    precision: np.ndarray


@dataclass(frozen=True, eq=False)
class Problem:
    """Test i is compared with model i, by its FRF magnitudes and by any modes given in files."""

    space: ParameterSpace
    tests: tuple[VibrationTest, ...]
    models: tuple[Model, ...]
    priors: Priors | None = None
    further: tuple[Residual, ...] = ()  # other residuals of the first test
    channel_step: int = 1  # one in so many channels is compared

    @cached_property
    def levels(self) -> tuple[MagnitudeResidual, ...]:
        """One for each block of each test."""
        step = self.channel_step
        return tuple(
            MagnitudeResidual(index, block.thinned(step) if step > 1 else block, self.space.names)
            for index, test in enumerate(self.tests)
            for block in test.blocks
        )

    @cached_property
    def modal(self) -> tuple[ModalResidual, ...]:
        """One for each set of given modes."""
        tests = enumerate(self.tests)
        return tuple(ModalResidual(index, modes) for index, test in tests for modes in test.given_modes)

    @property
    def residuals(self) -> tuple[Residual, ...]:
        return (*self.levels, *self.modal, *self.further)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Those of all the tests."""
        if self.channel_step > 1:
            return tuple(levels.block for levels in self.levels)
        return tuple(block for test in self.tests for block in test.blocks)

    def thinned(self) -> "Problem":
        """With enough of a scan's channels to tell where the minima lie.

        Any smaller problem stays as it is.
        """
        fitted = sum(int(block.weights.any(axis=1).sum()) for block in self.blocks)
        step = fitted // max(_ENOUGH_CHANNELS, _CHANNELS_PER_PARAMETER * len(self.space))
        return replace(self, channel_step=step) if step > 1 else self

    @property
    def grids(self) -> list[Grid]:
        """Those of all the tests."""
        return [grid for test in self.tests for grid in test.grids]

    @property
    def prior_precision(self) -> np.ndarray:
        return self.priors.precision if self.priors else np.zeros(len(self.space))

    def at(self, point: np.ndarray) -> "Trial":
        """Solve every model at the scaled parameters `point`."""
        values = self.space.to_values(point)
        return Trial(self, values, tuple(model.solve(values) for model in self.models))

    def on(self, *models: Model) -> "Problem":
        """The same tests against other models."""
        return replace(self, models=models)

    def of_test(self, test: int) -> "Problem":
        """That test alone."""
        further = self.further if test == 0 else ()
        return replace(self, tests=(self.tests[test],), models=(self.models[test],), further=further)

    def with_errors(self, errors: Sequence[MeasurementErrors]) -> "Problem":
        """With other measurement errors for each test. An empty sequence changes nothing."""
        if not errors:
            return self
        pairs = zip(self.tests, errors, strict=True)
        return replace(self, tests=tuple(replace(test, errors=new) for test, new in pairs))

    def reweighted(self, weights: Sequence[np.ndarray]) -> "Problem":
        """With other (channel, line) weights for each of the `blocks`."""
        remaining = iter(weights)
        tests = (test.reweighted([next(remaining) for _ in test.blocks]) for test in self.tests)
        return replace(self, tests=tuple(tests))


@dataclass(frozen=True, eq=False)
class Trial:
    """The models solved at one trial point of the search. Each list has one array for each block of FRFs."""

    problem: Problem
    values: np.ndarray
    responses: tuple[Response, ...]  # one for each test

    @cached_property
    def as_tested(self) -> tuple[Response, ...]:
        """The responses with each test's measurement errors and added masses applied."""
        return tuple(map(as_tested, self.responses, self.problem.tests))

    def of_test(self, test: int) -> "Trial":
        """That test alone."""
        if len(self.responses) == 1:
            return self
        return Trial(self.problem.of_test(test), self.values, (self.responses[test],))

    def solution(self, residual: Residual) -> Solution:
        """What that residual is computed from."""
        return Solution(self.as_tested[residual.test], self.values, self._slope)

    @cached_property
    def frfs(self) -> list[np.ndarray]:
        """(channel, line): the model's FRFs times the channel gains."""
        return [levels.frfs(self.solution(levels)) for levels in self.problem.levels]

    @cached_property
    def errors(self) -> list[np.ndarray]:
        """(channel, line): model less measurement, in dB."""
        return [levels.errors(self.solution(levels)) for levels in self.problem.levels]

    def jacobians(self) -> list[np.ndarray]:
        """(channel, line, p): derivatives of those errors by the scaled parameters."""
        return [levels.jacobian(self.solution(levels)) for levels in self.problem.levels]

    @cached_property
    def _slope(self) -> np.ndarray:
        return self.problem.space.slope(self.values)
