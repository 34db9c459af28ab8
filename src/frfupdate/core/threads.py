"""Pieces of one stage's work, on several cores.

The pieces must not depend on the number of cores. Then no result does, as it would with the threads of BLAS.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow
from threadpoolctl import threadpool_limits

MOST_THREADS = 8  # the work on a large model is bound by memory, and gains little from more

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


def results_ahead(
    function: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int
) -> Iterator[Result]:
    """The results in their order. While one is used, so many threads work on the next few."""
    if cores() == 1:
        yield from map(function, pieces)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            pending.append(pool.submit(function, piece))
            if len(pending) >= 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _results(function: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
    if len(pieces) <= 1:
        return map(function, pieces)
    return results_ahead(function, pieces, min(cores(), len(pieces), MOST_THREADS))
