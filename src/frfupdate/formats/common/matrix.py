"""A matrix as its file holds it, and the checks that every format shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from frfupdate.core.labels import Labels
from frfupdate.errors import InputError
from frfupdate.formats.common.text import some

MAX_EQUATIONS = 20_000_000
# Relative to the diagonal. Exports with six digits stay well below it.
MAX_ASYMMETRY = 1e-5
# So many entries fit in the processor's cache.
_PIECE = 65536

# Says where the entry with a given index stands in its file.
Place = Callable[[int], str]


@dataclass(frozen=True, eq=False)
class Matrix:
    """A matrix in its file's units, with what the file says about it."""

    values: sparse.coo_array  # with both triangles, no repeats and no zeros
    labels: Labels | None = None  # of the rows, if the file itself has them
    held: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # rows that the file marks so
    mirrored: bool = False  # built from one triangle, and so known to be symmetric
    may_be_cut: bool = False  # the file has no count that would show missing equations at its end


class _Entries(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def only(self, chosen: np.ndarray) -> "_Entries":
        return _Entries(self.rows[chosen], self.columns[chosen], self.values[chosen])


def check_size(place: str, *shape: int) -> None:
    """Refuse a stated size before any memory is taken for it."""
    if not all(0 < size <= MAX_EQUATIONS for size in shape):
        raise InputError(
            f"{place}: claims a size of {' x '.join(map(str, shape))}, outside the limits of 1 to "
            f"{MAX_EQUATIONS:,} equations; export it again"
        )


def choose(place: str, names: list[str], wanted: str | None) -> str:
    """The name of the wanted matrix in a file, in any letter case, or of its only one."""
    found = [name for name in names if wanted is None or name.upper() == wanted.strip().upper()]
    if len(found) == 1:
        return found[0]
    if not names:
        raise InputError(f"{place}: holds no matrix; export it again")
    if wanted and found:
        raise InputError(f"{place}: holds {len(found)} matrices called {wanted}; export each to its own file")
    problem = f"has no matrix {wanted!r}" if wanted else "holds several matrices"
    raise InputError(
        f"{place}: {problem}; choose from {some(names, 40)} with `matrix` in the study or --matrix"
    )


def from_entries(
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    shape: tuple[int, int],
    symmetric: bool,
    place: Place,
) -> sparse.coo_array:
    """Check a file's entries, whose indices count from 0, and build the whole matrix.

    In a symmetric matrix a pair may be given in either triangle, or in both if the two agree.
    """
    _check_range(rows, shape[0], "row", place)
    _check_range(columns, shape[1], "column", place)
    if not np.isfinite(values).all():
        entry = int(np.isfinite(values).argmin())
        raise InputError(f"{place(entry)}: the value is not finite; export the matrix again")
    if symmetric and shape[0] != shape[1]:
        raise InputError(
            f"{place(0)}: a symmetric matrix cannot be {shape[0]} x {shape[1]}; correct the header"
        )
    entries = _Entries(rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False), values)
    _check_no_repeats(entries, place)
    if symmetric and has_both_triangles(entries.rows, entries.columns):
        entries = _lower_triangle(entries, shape[0], place)
    if not entries.values.all():
        entries = entries.only(entries.values != 0)
    if symmetric:
        entries = _with_mirror_images(entries)
    return sparse.coo_array((entries.values, (entries.rows, entries.columns)), shape=shape)


def mirrored(triangle: sparse.csr_array) -> sparse.csr_array:
    """The symmetric matrix of which that is one triangle, with the diagonal."""
    whole = sparse.csr_array(triangle + triangle.T)
    rows = np.repeat(np.arange(whole.shape[0], dtype=whole.indices.dtype), np.diff(whole.indptr))
    whole.data[whole.indices == rows] /= 2
    return whole


def has_both_triangles(rows: np.ndarray, columns: np.ndarray) -> bool:
    """Whether there are entries both below and above the diagonal."""
    return bool((rows > columns).any() and (rows < columns).any())


def check_diagonal(rows: np.ndarray, columns: np.ndarray, size: int, place: Place) -> None:
    """Refuse an entry without its diagonals. With no count to check, that is what shows a cut file."""
    has_diagonal = np.zeros(size, bool)
    has_diagonal[rows[rows == columns]] = True
    is_supported = has_diagonal[rows] & has_diagonal[columns]
    if not is_supported.all():
        raise InputError(
            f"{place(int(is_supported.argmin()))}: this entry's row or column has no diagonal entry; the "
            "file is cut short, or the model has Lagrange multipliers, so export it again without them"
        )


def _check_range(indices: np.ndarray, size: int, name: str, place: Place) -> None:
    if len(indices) and (indices.min() < 0 or indices.max() >= size):
        entry = int(((indices < 0) | (indices >= size)).argmax())
        raise InputError(f"{place(entry)}: the {name} lies outside 1 to {size}; export the matrix again")


def _check_no_repeats(entries: _Entries, place: Place) -> None:
    # Most exports are in order, and need no sorting.
    if _is_strictly_sorted(entries.rows, entries.columns) or _is_strictly_sorted(
        entries.columns, entries.rows
    ):
        return
    positions = _position_keys(entries.rows, entries.columns)
    ordered = np.sort(positions)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeats):
        first, second = np.flatnonzero(positions == repeats[0])[:2].tolist()
        raise InputError(
            f"{place(second)}: repeats the row and column of {place(first)}; remove the repeat or, if "
            "they are parts to be added, export the assembled matrix (in SciPy, after sum_duplicates)"
        )


def _is_strictly_sorted(major: np.ndarray, minor: np.ndarray) -> bool:
    if not (major[1:] >= major[:-1]).all():
        return False
    return bool(((major[1:] > major[:-1]) | (minor[1:] > minor[:-1])).all())


def _position_keys(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """Two 32-bit indices in one number, which sorts by the first and then by the second."""
    return major.astype(np.int64) << 32 | minor


def _lower_triangle(entries: _Entries, size: int, place: Place) -> _Entries:
    """Move every entry below the diagonal. Where a pair is given twice, check it and keep the first."""
    values = entries.values
    rows = np.maximum(entries.rows, entries.columns)
    columns = np.minimum(entries.rows, entries.columns)
    positions = _position_keys(columns, rows)
    order = np.argsort(positions, kind="stable")
    pairs = np.flatnonzero(np.diff(positions[order]) == 0)
    firsts = order[pairs]
    seconds = order[pairs + 1]

    on_diagonal = rows == columns
    root_diagonal = np.sqrt(np.abs(np.bincount(rows[on_diagonal], values[on_diagonal], size)))
    scale = np.maximum(root_diagonal[rows[firsts]] * root_diagonal[columns[firsts]], np.abs(values[firsts]))
    differs = np.abs(values[firsts] - values[seconds]) > MAX_ASYMMETRY * scale
    if differs.any():
        first = int(firsts[differs.argmax()])
        second = int(seconds[differs.argmax()])
        raise InputError(
            f"{place(second)}: {values[second]:.9g} differs from its mirror image {values[first]:.9g} "
            f"({place(first)}), so the matrix is not symmetric; export a symmetric one"
        )
    keep = np.ones(len(values), bool)
    keep[seconds] = False
    return _Entries(rows, columns, values).only(keep)


def _with_mirror_images(triangle: _Entries) -> _Entries:
    off_diagonal = triangle.rows != triangle.columns
    return _Entries(
        rows=_join(triangle.rows, triangle.columns, off_diagonal),
        columns=_join(triangle.columns, triangle.rows, off_diagonal),
        values=_join(triangle.values, triangle.values, off_diagonal),
    )


def _join(first: np.ndarray, second: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`first`, then the chosen of `second`. In pieces it takes a third of the time and no spare copy."""
    joined = np.empty(len(first) + np.count_nonzero(chosen), first.dtype)
    end = len(first)
    joined[:end] = first
    for start in range(0, len(second), _PIECE):
        piece = second[start : start + _PIECE][chosen[start : start + _PIECE]]
        joined[end : end + len(piece)] = piece
        end += len(piece)
    return joined
