"""Real shapes of any scale, with their covariance, and how those of two setups become one."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from frfupdate.modal.identification import IMAGINARY_BY_NOISE

_SHRINKAGE = 0.15  # of a covariance towards its diagonal, since few batches may leave it singular
_LEAST_STD = 0.002  # of the shape's rms
_VAGUE_SCALE = (
    0.35  # the relative standard deviation from which a setup's part is left out; 0 is 3 of them off
)
_SCALING_STEPS = 3


class Shape(NamedTuple):
    """A mode's shape at some of a test's DOFs."""

    rows: np.ndarray  # the positions of those DOFs
    values: np.ndarray
    covariance: np.ndarray

    def at(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At those ascending DOFs, with its covariance. The largest entry is 1, and unknown ones are NaN."""
        own = np.searchsorted(rows, self.rows)
        largest = self.values[np.abs(self.values).argmax()]
        values, covariance = np.full(len(rows), np.nan), np.zeros((len(rows), len(rows)))
        values[own], covariance[np.ix_(own, own)] = self.values / largest, self.covariance / largest**2
        return values, covariance

    def where(self, kept: np.ndarray) -> "Shape":
        """At the DOFs of a mask."""
        return Shape(self.rows[kept], self.values[kept], self.covariance[np.ix_(kept, kept)])

    def turn_from(self, other: "Shape") -> tuple[float, float]:
        """1 - MAC at the shared DOFs, and about as much of it as their noise gives."""
        _, own, theirs = np.intersect1d(self.rows, other.rows, return_indices=True)
        if not len(own):
            return 0.0, 0.0
        first, second = self.values[own], other.values[theirs]
        lengths = np.array([first @ first, second @ second]) + 1e-150
        noises = [self.covariance[own, own].sum(), other.covariance[theirs, theirs].sum()]
        return 1 - (first @ second) ** 2 / lengths.prod(), float(np.sum(noises / lengths))

    def joined(self, other: "Shape") -> "Shape":
        """The generalized least-squares estimate from both, given that φ = α ψ at the shared DOFs.

        Where those hardly move, α is unknown, and the other shape is left out.
        """
        _, own, theirs = np.intersect1d(self.rows, other.rows, return_indices=True)
        target, shared = self.values[own], other.values[theirs]
        factor = np.linalg.norm(target) / (np.linalg.norm(shared) + 1e-300)
        for _ in range(_SCALING_STEPS):
            errors = self.covariance[np.ix_(own, own)] + factor**2 * other.covariance[np.ix_(theirs, theirs)]
            weighted = np.linalg.solve(errors, shared)
            factor = weighted @ target / (weighted @ shared + 1e-300)
        misfit = target - factor * shared
        excess = max(1.0, misfit @ np.linalg.solve(errors, misfit) / max(len(own) - 1, 1))
        if (_VAGUE_SCALE * factor) ** 2 * (weighted @ shared) <= excess:
            return self

        values = np.concatenate([self.values, factor * other.values])
        free_scale = np.outer(other.values, other.values)
        covariance = linalg.block_diag(self.covariance, factor**2 * (excess * other.covariance + free_scale))
        theirs = theirs + len(self.rows)
        coupling = covariance[own] - covariance[theirs]
        gain = np.linalg.solve(coupling[:, own] - coupling[:, theirs], coupling).T
        kept = np.delete(np.arange(len(values)), theirs)
        return Shape(
            np.concatenate([self.rows, other.rows])[kept],
            (values - gain @ misfit)[kept],
            (covariance - gain @ coupling)[np.ix_(kept, kept)],
        )


def real_shape(values: np.ndarray, covariance: np.ndarray, scales: np.ndarray) -> tuple[Shape, float]:
    """The real part at the phase that makes the imaginary part most likely, and the share that it lacks.

    `scales` make the channels' units alike. That share counts only what noise does not explain.
    """
    values = values / scales
    covariance = covariance / np.outer(scales, scales)
    floor = _SHRINKAGE * covariance.diagonal() + _LEAST_STD**2 * np.mean(np.abs(values) ** 2)
    covariance = (1 - _SHRINKAGE) * covariance + np.diag(floor)
    weighted = np.linalg.solve(covariance, values)
    turn = np.exp(-0.5j * np.angle(values @ weighted))
    values, weighted = values * turn, weighted * turn
    # An imaginary part beyond its noise is an error of the real mode, and the real part has its like.
    excess = max(0.0, 1 - IMAGINARY_BY_NOISE * len(values) / (abs(values.imag @ weighted.imag) + 1e-300))
    covariance += excess * np.diag(values.imag**2)
    lacking = excess * np.sum(values.imag**2) / np.sum(np.abs(values) ** 2)
    shape = Shape(np.arange(len(values)), values.real * scales, covariance * np.outer(scales, scales))
    return shape, float(lacking)
