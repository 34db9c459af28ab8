"""Residual of FRF magnitudes in dB: 20 log10 |g H_model| - 20 log10 |H_measured|, with channel gains g."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from frfupdate.core.frf import decibels
from frfupdate.core.threads import slices
from frfupdate.estimation.search.blur import bell_windows
from frfupdate.estimation.search.correlated_noise import gradient_covariance
from frfupdate.estimation.search.residual import Residual, Solution
from frfupdate.experiment.selection import Block
from frfupdate.models.expression import Formulas
from frfupdate.models.sensitivity import Sensitivity

DB_PER_NEPER = 20 / np.log(10)
_DERIVATIVES_AT_ONCE = 2**23  # 70 MB


class MagnitudeResidual(Residual):
    """The (channel, line) errors of one block. Their noise is estimated from the errors themselves."""

    def __init__(self, test: int, block: Block, names: Sequence[str]) -> None:
        self.test = test
        self.block = block
        self.gains = Formulas(block.gains, names)
        self._names = names

    @cached_property
    def measured_db(self) -> np.ndarray:
        """(channel, line)."""
        return decibels(self.block.measured)

    @cached_property
    def parts(self) -> tuple["MagnitudeResidual", ...]:
        channels, lines = self.block.measured.shape
        at_once = max(1, _DERIVATIVES_AT_ONCE // max(1, lines * len(self._names)))
        if channels <= at_once:
            return (self,)
        blocks = map(self.block.of_channels, slices(channels, at_once))
        return tuple(MagnitudeResidual(self.test, block, self._names) for block in blocks)

    def frfs(self, solution: Solution) -> np.ndarray:
        """The model's FRFs times the channel gains, (channel, line)."""
        return solution.response.frf(self.block.grid) * self.gains(solution.values)[:, None]

    def errors(self, solution: Solution) -> np.ndarray:
        return decibels(self.frfs(solution)) - self.measured_db

    def jacobian(self, solution: Solution, precision: type = np.float64) -> np.ndarray:
        return self.with_gains(self.sensitivity(solution).by_line(precision), solution)

    def weights(self, variance: float) -> np.ndarray:
        return self.block.weights

    def gradient_covariance(self, solution: Solution, jacobian: np.ndarray, variance: float) -> np.ndarray:
        frfs = self.frfs(solution)
        errors = decibels(frfs) - self.measured_db
        return gradient_covariance(jacobian, self.block.weights, errors, np.abs(frfs))

    def blurred(self, spacing: float) -> Residual:
        return BlurredMagnitudeResidual(self, spacing)

    def sensitivity(self, solution: Solution) -> Sensitivity:
        """Derivatives of the model's magnitudes in dB by the scaled parameters, without the gains."""
        return solution.response.sensitivity(self.block.grid).scaled(DB_PER_NEPER * solution.slope)

    def with_gains(self, jacobian: np.ndarray, solution: Solution) -> np.ndarray:
        """Add, in place, the derivatives of the channels' gains."""
        relative = self.gains.gradient(solution.values) / self.gains(solution.values)[:, None]
        if relative.any():
            jacobian += (relative * (DB_PER_NEPER * solution.slope))[:, None, :]
        return jacobian


class BlurredMagnitudeResidual(Residual):
    """Weighted means of those errors over frequency windows, (channel, window)."""

    def __init__(self, magnitudes: MagnitudeResidual, spacing: float) -> None:
        self.test = magnitudes.test
        self._magnitudes = magnitudes
        self._windows = bell_windows(magnitudes.block.grid.frequency_hz, spacing)
        self._weights = magnitudes.block.weights @ self._windows.matrix.T
        self._to_mean = np.divide(
            1.0, self._weights, out=np.zeros_like(self._weights), where=self._weights > 0
        )

    def errors(self, solution: Solution) -> np.ndarray:
        weighted = self._magnitudes.errors(solution) * self._magnitudes.block.weights
        return (self._windows.matrix @ weighted.T).T * self._to_mean

    def jacobian(self, solution: Solution, precision: type = np.float64) -> np.ndarray:
        sums = self._magnitudes.sensitivity(solution).by_window(self._windows, self._magnitudes.block.weights)
        return self._magnitudes.with_gains(sums * self._to_mean[:, :, None], solution)

    def weights(self, variance: float) -> np.ndarray:
        return self._weights
