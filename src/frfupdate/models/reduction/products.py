"""Products of (equation, vector) arrays, by blocks of equations, which several cores can share."""

import numpy as np
from scipy import sparse

from frfupdate.core.threads import in_parallel, slices, sum_in_parallel

_EQUATIONS_AT_ONCE = 4096  # so that a block of a few dozen vectors stays in the processor's cache


def inner(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left' right."""
    return sum_in_parallel(lambda rows: left[rows].T @ right[rows], _blocks(left))


def combined(vectors: np.ndarray, coefficients: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """vectors @ coefficients."""
    product = np.empty((len(vectors), coefficients.shape[1])) if out is None else out
    in_parallel(lambda rows: np.matmul(vectors[rows], coefficients, out=product[rows]), _blocks(vectors))
    return product


def subtract_combined(target: np.ndarray, vectors: np.ndarray, coefficients: np.ndarray) -> None:
    """target -= vectors @ coefficients."""

    def subtract(rows: slice) -> None:
        target[rows] -= vectors[rows] @ coefficients

    in_parallel(subtract, _blocks(vectors))


def applied(matrix: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """matrix @ vectors."""
    vectors = np.ascontiguousarray(vectors)
    product = np.empty(vectors.shape)

    def apply(rows: slice) -> None:
        product[rows] = _view(matrix, rows) @ vectors

    in_parallel(apply, _blocks(vectors))
    return product


def projection(matrix: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """vectors' matrix vectors, from those equations alone that the matrix touches."""
    touched = np.flatnonzero(np.diff(matrix.indptr))
    blocks = [touched[block] for block in _blocks(touched)]
    return sum_in_parallel(lambda rows: vectors[rows].T @ (matrix[rows] @ vectors), blocks)


def _blocks(vectors: np.ndarray) -> list[slice]:
    return slices(len(vectors), _EQUATIONS_AT_ONCE)


def _view(matrix: sparse.csr_array, rows: slice) -> sparse.csr_array:
    """matrix[rows], without the copy that both slicing and the constructor would make."""
    starts = matrix.indptr[rows.start : rows.stop + 1]
    view = sparse.csr_array((len(starts) - 1, matrix.shape[1]))
    view.data = matrix.data[starts[0] : starts[-1]]
    view.indices = matrix.indices[starts[0] : starts[-1]]
    view.indptr = starts - starts[0]
    return view
