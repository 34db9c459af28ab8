"""Whether a large model's work fits in memory, judged before it starts."""

from functools import partial
from pathlib import Path

import numpy as np
import psutil

from frfupdate.core.threads import in_parallel
from frfupdate.errors import StudyError
from frfupdate.models.reduction import factor
from frfupdate.models.reduction.fill import cholesky_entries
from frfupdate.models.system import System

# SuperLU stores a value and, at most, an index for each entry of L and U.
_SUPERLU_ENTRY_BYTES = 12
# PARDISO stores L alone, and orders large meshes better than the minimum degree that is counted here.
_PARDISO_ENTRY_BYTES = 6
# The sums of the terms, and the copies made on the way. The terms themselves are in memory already.
_MATRIX_ENTRY_BYTES = 40
# Each vector of the basis is also held multiplied by K, and some by M too.
_VECTOR_ENTRY_BYTES = 20


def available_bytes() -> int:
    """The free memory, or a container's limit if that is lower."""
    free = psutil.virtual_memory().available
    limit_file = Path("/sys/fs/cgroup/memory.max")
    limit = limit_file.read_text().strip() if limit_file.is_file() else "max"
    return min(free, int(limit)) if limit.isdigit() else free


def require_memory(system: System, factors: np.ndarray, vectors: int) -> None:
    """Stop with a message unless the matrices, their factor and that many vectors fit in memory."""
    matrix_entries = sum(term.matrix.nnz for term in system.terms)
    needed = _MATRIX_ENTRY_BYTES * matrix_entries + _VECTOR_ENTRY_BYTES * vectors * system.size
    available = available_bytes()
    entry_bytes = _PARDISO_ENTRY_BYTES if factor.has_pardiso() else _SUPERLU_ENTRY_BYTES
    # The count takes a little time, so it is left out where even a full factor would fit.
    if needed <= available < needed + entry_bytes * system.size**2:
        needed += entry_bytes * factor_entries(system, factors)
    if needed > available:
        raise StudyError(
            f"the model's {system.size:,} equations need about {needed / 1e9:.1f} GB of memory, and "
            f"{available / 1e9:.1f} GB is free; use a larger machine or a coarser mesh"
        )


def factor_entries(system: System, factors: np.ndarray) -> int:
    """The entries of L and U that SuperLU will make of the shifted stiffness."""
    stiffness, mass = in_parallel(partial(system.combine, factors=factors), ("stiffness", "mass"))
    pattern = stiffness.astype(bool) + mass.astype(bool)
    del stiffness, mass
    blocks = factor.Blocks.of(pattern, system.labels.nodes)
    block_size = 1.0
    if blocks.are_nearly_whole(pattern):
        # A node's equations are eliminated together, so the far smaller graph of the nodes will do.
        pattern = blocks.coupling
        block_size = blocks.entries / pattern.nnz
    return round(2 * block_size * cholesky_entries(pattern, factor.elimination_order(pattern)))
