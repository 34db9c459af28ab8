"""What a model is compared with. The search and the intervals know residuals by this interface alone."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from frfupdate.models.model import Response


class Solution(NamedTuple):
    """One test's model at one set of values."""

    response: Response
    values: np.ndarray
    slope: np.ndarray  # d(value) / d(scaled parameter), shape (p,)


class Residual(ABC):
    """The differences between one test and its model, with their noise.

    Its cost is the weighted sum of the robust loss of the errors. `variance` is the rise in the whole cost
    that one standard deviation stands for, so an error of known deviation weighs variance / deviation².
    """

    test: int  # the position of its test in the problem

    @abstractmethod
    def errors(self, solution: Solution) -> np.ndarray:
        """Model less measurement, in an array of any shape."""

    @abstractmethod
    def jacobian(self, solution: Solution, precision: type = np.float64) -> np.ndarray:
        """Derivatives of the errors by the scaled parameters, along an added last axis."""

    @abstractmethod
    def weights(self, variance: float) -> np.ndarray:
        """Each error's weight."""

    def gradient_covariance(self, solution: Solution, jacobian: np.ndarray, variance: float) -> np.ndarray:
        """Covariance of half the cost's gradient: s² J' W J for independent errors. May overwrite J."""
        rows = jacobian.reshape(-1, jacobian.shape[-1])
        return variance * (rows.T * self.weights(variance).ravel()) @ rows

    @property
    def parts(self) -> tuple["Residual", ...]:
        """The same errors in the same order, in parts whose derivatives are small enough to hold."""
        return (self,)

    def blurred(self, spacing: float) -> "Residual":
        """A smoothed form with fewer local minima, if there is one. `spacing` is relative to frequency."""
        return self
