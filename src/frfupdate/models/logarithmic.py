"""A model in modal coordinates whose stiffness is interpolated in its logarithm.

A plate's stiffness goes as E t³, which no sum of one term for each parameter can follow. A sum in the
exponent does, and it stays positive however far the parameters go. See Arsigny and others, "Geometric means
in a novel vector space structure on symmetric positive-definite matrices" (2007).
"""

from collections.abc import Sequence

import numpy as np

from frfupdate.models.dense import DenseModel
from frfupdate.models.system import Kind, System


class LogarithmicModel(DenseModel):
    """K = D exp(sum of ln(factor) x matrix) D, where D² is the system's first term, which is diagonal.

    That term's own factor is one, so it adds nothing to the sum. The mass is a plain sum of terms.
    """

    def __init__(self, system: System, names: Sequence[str]) -> None:
        super().__init__(system, names)
        root = np.sqrt(system.terms[0].matrix.diagonal())
        self._scales = np.outer(root, root)
        self._is_stiffness = np.array([term.kind == "stiffness" for term in system.terms])

    def _matrix(self, kind: Kind, factors: np.ndarray) -> np.ndarray:
        if kind != "stiffness":
            return super()._matrix(kind, factors)
        exponents, axes = self._exponent(factors)
        return self._scales * ((axes * np.exp(exponents)) @ axes.T)

    def _derivatives(self, kind: Kind, factors: np.ndarray, rates: np.ndarray) -> np.ndarray:
        if kind != "stiffness":
            return super()._derivatives(kind, factors, rates)
        exponents, axes = self._exponent(factors)
        changes = self._combine(kind, rates / self._of_stiffness(factors)[:, None])
        # The formula of Daleckii and Krein: on the axes, each entry takes a divided difference of exp.
        half_gaps = (exponents[:, None] - exponents) / 2
        sinhc = np.divide(np.sinh(half_gaps), half_gaps, out=np.ones_like(half_gaps), where=half_gaps != 0)
        differences = np.exp((exponents[:, None] + exponents) / 2) * sinhc
        return self._scales * (axes @ (differences * (axes.T @ changes @ axes)) @ axes.T)

    def _exponent(self, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the sum."""
        return np.linalg.eigh(super()._matrix("stiffness", np.log(self._of_stiffness(factors))))

    def _of_stiffness(self, factors: np.ndarray) -> np.ndarray:
        """With one for the other terms' factors, which need not be positive."""
        return np.where(self._is_stiffness, factors, 1.0)


def model_of(system: System, names: Sequence[str]) -> DenseModel:
    """A small system, of either form, as a function of the named parameters."""
    return LogarithmicModel(system, names) if system.logarithmic else DenseModel(system, names)
