"""A basis that is orthonormal in strain energy, with the stiffness and the mass projected on it."""

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from frfupdate.models.eigenproblem import UnsolvableError
from frfupdate.models.reduction.products import applied, combined, inner, subtract_combined

BATCH = 24  # vectors at a time, which bounds the temporary arrays
_SPARE_VECTORS = 256  # of room, so that the storage is seldom copied
# These apply to the eigenvalues of a Gram matrix of vectors of unit length.
_DEPENDENT = 1e-9  # below this, a direction is no new one
_NEGATIVE_ENERGY = 1e-3  # a negative one beyond this is a fault of the model
_ROUND_OFF = 1e-10  # of the largest
_SMALL = 1e-6
_SECOND_TOLERANCE = 0.1
_NOISE_MARGIN = 10  # over the most negative one, which shows the actual round-off


def independent(vectors: np.ndarray, floor: float = 0.0) -> np.ndarray:
    """Orthonormal columns that span the same space. Columns no longer than `floor` are ignored."""
    gram = inner(vectors, vectors)
    lengths = np.sqrt(gram.diagonal())
    scale = np.divide(1.0, lengths, out=np.zeros_like(lengths), where=lengths > floor)
    values, axes = np.linalg.eigh(gram * np.outer(scale, scale))
    kept = values > _DEPENDENT
    return combined(vectors, scale[:, None] * axes[:, kept] / np.sqrt(values[kept]))


class EnergyBasis:
    """A growing basis that is orthonormal with respect to K + shift M. `forces` is that matrix times it."""

    _ARRAYS = 2  # that are kept of each vector

    def __init__(self, stiffness: sparse.csr_array, mass: sparse.csr_array, shift: float) -> None:
        self._full_stiffness = stiffness
        self._full_mass = mass
        self._shift = shift
        self._count = 0
        # Vectors are rows here, so that room for more costs no memory until it is used.
        self._rows = [np.empty((0, stiffness.shape[0])) for _ in range(self._ARRAYS)]

    @property
    def basis(self) -> np.ndarray:
        """(equation, vector)."""
        return self._rows[0][: self._count].T

    @property
    def forces(self) -> np.ndarray:
        """(equation, vector)."""
        return self._rows[1][: self._count].T

    def extend(self, vectors: np.ndarray, tolerance: float = 1e-6) -> int:
        """Add what is new in the vectors, down to that share of each one's length. Returns how many."""
        size = self._count
        count = vectors.shape[1]
        if size + count > len(self._rows[0]):
            for position in range(self._ARRAYS):
                rows = np.empty((2 * size + count + _SPARE_VECTORS, len(vectors)))
                rows[:size] = self._rows[position][:size]
                self._rows[position] = rows
        for start in range(0, count, BATCH):
            self._add(vectors[:, start : start + BATCH], tolerance)
        return self._count - size

    def _add(self, vectors: np.ndarray, tolerance: float) -> None:
        # Gram-Schmidt against the basis, twice, since once leaves round-off that is not orthogonal.
        removed_energy = np.zeros(vectors.shape[1])
        vectors = np.array(vectors, order="C")  # a copy, by rows as a sparse product needs it
        for _ in range(2):
            coefficients = inner(self.forces, vectors)
            subtract_combined(vectors, self.basis, coefficients)
            removed_energy += np.sum(coefficients**2, axis=0)
        forces = applied(self._full_stiffness, vectors)
        inertia = applied(self._full_mass, vectors)
        blas.daxpy(inertia.ravel(), forces.ravel(), a=self._shift)  # in place
        # The eigenvectors of the Gram matrix make what is left orthonormal within itself.
        gram = inner(vectors, forces)
        scale = 1 / np.sqrt(removed_energy + np.abs(gram.diagonal()) + 1e-300)
        values, axes = np.linalg.eigh((gram + gram.T) / 2 * np.outer(scale, scale))
        if len(values) and values[0] < -_NEGATIVE_ENERGY:
            raise UnsolvableError("the model has a negative stiffness; check its matrices and factors")
        # An eigenvalue is known only to the round-off of the largest, which stiff elements amplify.
        noise = max(
            tolerance**2, _ROUND_OFF * values.max(initial=0.0), -_NOISE_MARGIN * values.min(initial=0.0)
        )
        kept = np.flatnonzero(values > noise)[::-1]
        mix = scale[:, None] * axes[:, kept] / np.sqrt(values[kept])
        is_small = values[kept] < _SMALL
        small = vectors @ mix[:, is_small]
        mix = mix[:, ~is_small]
        new = slice(self._count, self._count + mix.shape[1])
        for rows, columns in zip(self._rows, (vectors, forces, inertia), strict=False):
            combined(columns, mix, out=rows[new].T)
        self._count = new.stop
        if is_small.any():
            # Scaling these up has scaled up their round-off too, so they start again at their new length.
            self._add(small, _SECOND_TOLERANCE)


class Subspace(EnergyBasis):
    """Such a basis, with `stiffness` and `mass` projected on it."""

    _ARRAYS = 3

    def __init__(self, stiffness: sparse.csr_array, mass: sparse.csr_array, shift: float) -> None:
        super().__init__(stiffness, mass, shift)
        self.stiffness = np.empty((0, 0))
        self.mass = np.empty((0, 0))

    @property
    def inertia(self) -> np.ndarray:
        """(equation, vector): the full M times the basis."""
        return self._rows[2][: self._count].T

    def unbalanced(self, coordinates: np.ndarray, eigenvalues: np.ndarray | float) -> np.ndarray:
        """The residual forces (K - eigenvalue M) x of vectors that are given in the basis's coordinates."""
        residuals = combined(self.forces, coordinates)
        subtract_combined(residuals, self.inertia, coordinates * (eigenvalues + self._shift))
        return residuals

    def extend(self, vectors: np.ndarray, tolerance: float = 1e-6) -> int:
        """Add what is new in the vectors, and project on it too. Returns how many were added."""
        new = slice(self._count, None)
        added = super().extend(vectors, tolerance)
        mass = inner(self.basis, self.inertia[:, new])
        self.stiffness = _bordered(
            self.stiffness, inner(self.basis, self.forces[:, new]) - self._shift * mass
        )
        self.mass = _bordered(self.mass, mass)
        return added


def _bordered(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A symmetric matrix with further columns, and the matching rows."""
    grown = np.hstack([np.vstack([matrix, columns[: len(matrix)].T]), columns])
    return (grown + grown.T) / 2
