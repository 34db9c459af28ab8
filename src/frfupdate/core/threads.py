"""Pieces of one stage's work, on several cores.

The pieces must not depend on the number of cores. Then no result does, as it would with the threads of BLAS.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow
from threadpoolctl import threadpool_limits

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def cores() -> int:
    """Those that Snakemake has granted to this job, or else the machine's. Arrow keeps that count."""
    return pyarrow.cpu_count()


def use_cores(count: int) -> None:
    """Give this process so many, and BLAS one thread, whether it is loaded already or not."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    pyarrow.set_cpu_count(count)


def slices(length: int, step: int) -> list[slice]:
    """Consecutive pieces of that length, and the rest. There is always one."""
    return [slice(start, min(start + step, length)) for start in range(0, max(length, 1), step)]


def in_parallel(function: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """The function's result for each piece. Of several errors, that of the first piece is raised."""
    return list(_results(function, pieces))


def sum_in_parallel(function: Callable[[Piece], np.ndarray], pieces: Sequence[Piece]) -> np.ndarray:
    """The sum of those results, added in their order."""
    results = _results(function, pieces)
    return sum(results, next(results))


def _results(function: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
    workers = min(cores(), len(pieces))
    if workers <= 1:
        yield from map(function, pieces)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(function, pieces)
