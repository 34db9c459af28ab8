"""The one sparse factorization that a large model's modes, static responses and derivatives share."""

import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, spilu, splu
from threadpoolctl import threadpool_limits

from frfupdate.core.threads import MOST_THREADS, cores, in_parallel
from frfupdate.errors import StudyError

Solve = Callable[[np.ndarray], np.ndarray]

# Minimum degree ordering. A definite matrix needs no pivoting, which would spoil that order.
_SUPERLU_SETTINGS = {
    "permc_spec": "MMD_AT_PLUS_A",
    "diag_pivot_thresh": 0.0,
    "options": {"SymmetricMode": True},
}
# Whole blocks that add more than this to a matrix show that its directions are truly uncoupled.
_MOST_BLOCK_GROWTH = 1.5
_FEWEST_SHARED_LOADS = 4
_TINY = 1e-300
# Two units in the last place of the diagonal.
_ROUND_OFF = 4e-16

_PARDISO_POSITIVE_DEFINITE = 2
_PARDISO_OUT_OF_MEMORY = -2
# Positions in PARDISO's array `iparm`, and the value that chooses METIS.
_IPARM_OWN_SETTINGS = 1
_IPARM_ORDERING = 2
_METIS = 2
# With this set to the most threads, the factor has the same bits for any number of them.
_IPARM_REPRODUCIBLE = 34


class Blocks(NamedTuple):
    """A matrix's pattern by nodes."""

    membership: sparse.csr_array  # (equation, node)
    coupling: sparse.csr_array  # (node, node)
    entries: int  # of the matrix, if each pair of coupled nodes were a whole block

    @classmethod
    def of(cls, matrix: sparse.csr_array, nodes: np.ndarray) -> "Blocks":
        """Given each equation's node."""
        # The nodes keep the order of their equations, on which the fill depends.
        _, firsts, inverse = np.unique(nodes, return_index=True, return_inverse=True)
        node_of_equation = np.argsort(np.argsort(firsts)).astype(np.int32)[inverse]
        equations = np.arange(len(nodes), dtype=np.int32)
        membership = sparse.csr_array((np.ones(len(nodes), bool), (equations, node_of_equation)))
        pattern = sparse.csr_array((matrix.data != 0, matrix.indices, matrix.indptr), matrix.shape)
        coupling = membership.T.tocsr() @ pattern @ membership
        coupling.sort_indices()
        equations_per_node = np.bincount(node_of_equation)
        return cls(membership, coupling, int(equations_per_node @ (coupling @ equations_per_node)))

    def are_nearly_whole(self, matrix: sparse.csr_array) -> bool:
        """False where a node's directions are truly apart, as in a flat shell."""
        return self.entries < _MOST_BLOCK_GROWTH * matrix.nnz


def whole_blocks(matrix: sparse.csr_array, nodes: np.ndarray) -> sparse.csr_array:
    """The matrix with zeros stored wherever two nodes are coupled in some directions only.

    Entries that cancel on a regular mesh hide from the ordering that a node's equations belong together,
    which doubles the fill. Where directions are truly apart, the matrix is left as it is.
    """
    blocks = Blocks.of(matrix, nodes)
    if blocks.entries <= matrix.nnz or not blocks.are_nearly_whole(matrix):
        return matrix
    rows_of_nodes = blocks.coupling @ blocks.membership.T.tocsr()
    rows_of_nodes.sort_indices()
    pattern = rows_of_nodes[blocks.membership.indices]
    # A sum drops zeros, so numbers too small to change any other entry stand for them.
    filled = matrix + sparse.csr_array((np.full(pattern.nnz, _TINY), pattern.indices, pattern.indptr))
    filled.data[filled.data == _TINY] = 0.0
    return filled


def symmetric_lu(matrix: sparse.csr_array) -> SuperLU:
    """SuperLU's factors of a symmetric, definite matrix."""
    return splu(matrix.T, **_SUPERLU_SETTINGS)


def _superlu(matrix: sparse.csr_array) -> Solve:
    factors = symmetric_lu(matrix)

    def solve(loads: np.ndarray) -> np.ndarray:
        if loads.ndim == 1 or loads.shape[1] < _FEWEST_SHARED_LOADS:
            return factors.solve(loads)
        # No more than two halves, since each reads the whole factor from memory.
        return np.hstack(in_parallel(factors.solve, np.array_split(loads, 2, axis=1)))

    return solve


def elimination_order(matrix: sparse.csr_array) -> np.ndarray:
    """The step at which `symmetric_lu` would eliminate each equation.

    SciPy gives the order only with a factorization. So this makes an incomplete one, of a matrix with the
    same pattern whose entries off the diagonal are so small that all of them are dropped.
    """
    negligible = sparse.csr_array((np.full(matrix.nnz, 1e-30), matrix.indices, matrix.indptr), matrix.shape)
    nearly_identity = negligible + sparse.eye_array(matrix.shape[0], format="csr")
    return spilu(nearly_identity.T, drop_tol=1.0, fill_factor=1, **_SUPERLU_SETTINGS).perm_c


def pardiso(matrix: sparse.csr_array) -> Solve:
    """Intel MKL's Cholesky factorization, from the extra `pardiso`."""
    from pypardiso.pardiso_wrapper import PyPardisoError, PyPardisoSolver

    upper = _upper_triangle(matrix)
    solver = PyPardisoSolver(mtype=_PARDISO_POSITIVE_DEFINITE)
    # The default settings include iterative refinement, which triples the time of a solve.
    solver.set_iparm(_IPARM_OWN_SETTINGS, 1)
    solver.set_iparm(_IPARM_ORDERING, _METIS)
    solver.set_iparm(_IPARM_REPRODUCIBLE, MOST_THREADS)

    def solve(loads: np.ndarray) -> np.ndarray:
        with threadpool_limits(1):  # more would change the last digits of a solve for several loads
            return solver.solve(upper, loads)

    weakref.finalize(solve, solver.free_memory, everything=True)
    try:
        with threadpool_limits(min(cores(), MOST_THREADS)):
            solver.factorize(upper)
    except PyPardisoError as error:
        if error.value == _PARDISO_OUT_OF_MEMORY:
            raise MemoryError from error
        raise ArithmeticError from error
    return solve


def _upper_triangle(matrix: sparse.csr_array) -> sparse.csr_matrix:
    """As `sparse.triu`, which goes through coordinates, and so takes several times the memory."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))
    kept = np.flatnonzero(matrix.indices >= rows)
    starts = np.searchsorted(kept, matrix.indptr)
    return sparse.csr_matrix((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


def has_pardiso() -> bool:
    """Whether the extra `pardiso` is installed."""
    return find_spec("pypardiso") is not None


def factorize(matrix: sparse.csr_array) -> Solve:
    """A function that solves the symmetric system for one or many loads."""
    try:
        if has_pardiso():
            # Where it finds the matrix indefinite, SciPy's factor goes on, so that the fault can be named.
            with suppress(ArithmeticError):
                return pardiso(matrix)
        return _superlu(matrix)
    except MemoryError:
        raise StudyError("the model's factorization does not fit in memory; use a coarser mesh") from None
    except RuntimeError:
        # Exactly singular. Stiffened by round-off it factorizes, and its response shows the mechanism.
        return _superlu(matrix + sparse.diags_array(_ROUND_OFF * matrix.diagonal()))
