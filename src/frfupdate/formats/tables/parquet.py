"""A user's Parquet file as a table, so that it meets the same checks as CSV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from frfupdate.errors import InputError
from frfupdate.formats.tables.limits import Limit
from frfupdate.formats.tables.table import Table

MAX_CELLS = 200_000_000


def is_parquet(start: bytes) -> bool:
    """Whether a file begins as Parquet does."""
    return start.startswith(b"PAR1")


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turns Arrow's errors into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{path}: is not a readable Parquet table ({' '.join(str(error).split())[:200]}); write it again"
        ) from None


def read_parquet_rows(path: Path, limit: Limit | None = None) -> Table:
    """Read every cell as text. A row's number stands for its line."""
    with refusing_damage(path), pq.ParquetFile(path) as file:
        if limit:
            about = file.metadata
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limit.check(path, about.num_rows, about.num_rows * about.num_columns, size)
        if not 0 < file.metadata.num_rows * file.metadata.num_columns <= MAX_CELLS:
            raise InputError(f"{path}: must hold between 1 and {MAX_CELLS:,} cells; split or export it again")
        return table_of_arrow(path, file.read(use_threads=False))


def table_of_arrow(path: Path, data: pa.Table) -> Table:
    """The same, from rows that were read."""
    data.validate(full=True)
    names = tuple(name.strip() for name in data.column_names)
    # Arrow prints the shortest text that gives each number back exactly.
    by_column = pa.concat_arrays(
        [pc.cast(column, pa.large_string()).combine_chunks() for column in data.columns]
    )
    rows = np.arange(len(data))
    width = len(names)
    row_by_row = (rows[:, None] + len(data) * np.arange(width)).ravel()
    return Table(
        path=path,
        header=tuple(name.lower() for name in names),
        lines=rows + 1,
        cells=by_column.take(row_by_row).fill_null(""),
        starts=rows * width,
        counts=np.full(len(data), width),
        names=names,
    )
