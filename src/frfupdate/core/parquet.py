"""Our Parquet files: a tidy table whose columns are described, with plain JSON beside it where needed."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from frfupdate.core.columns import COLUMNS, Column

_METADATA_KEY = b"frfupdate"
_BUFFER_BYTES = 2**16
_NUMBERS_AT_ONCE = 2**19


def write_table(
    path: Path, table: pd.DataFrame, metadata: dict[str, Any] | None = None, **own: Column
) -> None:
    """Each column gets a `unit` and a `description`. `own` gives those that mean something else here."""
    arrow = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
    fields = [field.with_metadata(_meaning(field.name, own)._asdict()) for field in arrow.schema]
    schema = pa.schema(fields, {_METADATA_KEY: json.dumps(metadata or {})})
    # A dictionary of measured numbers never pays, and trying one doubles the time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    described = pa.Table.from_arrays(arrow.columns, schema=schema)
    pq.write_table(described, path, use_dictionary=repeating, store_schema=True)


def read_table(path: Path) -> pd.DataFrame:
    table = pq.ParquetFile(path, pre_buffer=False).read().to_pandas(self_destruct=True)
    pa.default_memory_pool().release_unused()  # or Arrow keeps several times the table's size
    return table


def read_numbers(path: Path, columns: list[str] | None = None) -> np.ndarray:
    """(row, column), of columns that have one type. Unlike a table, it is read without a second copy."""
    file = pq.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    names = file.schema_arrow.names if columns is None else columns
    if not names:
        return np.empty((0, 0))
    kind = file.schema_arrow.field(names[0]).type.to_pandas_dtype()
    numbers = np.empty((file.metadata.num_rows, len(names)), kind)
    start = 0
    for batch in file.iter_batches(_NUMBERS_AT_ONCE // len(names) + 1, columns=names, use_threads=False):
        columns_read = [column.to_numpy(zero_copy_only=False) for column in batch.columns]  # null is NaN
        numbers[start : start + len(batch)] = np.array(columns_read).T
        start += len(batch)
    return numbers


def read_complex(path: Path) -> np.ndarray:
    """The columns `real` and `imag`, as one."""
    return read_numbers(path, ["real", "imag"]).view(complex)[:, 0]


def read_groups(path: Path, column: str) -> list[slice]:
    """The rows of each value of that column, by which the table is sorted."""
    values = read_numbers(path, [column])[:, 0]
    starts = np.flatnonzero(np.diff(values, prepend=values[:1] - 1))
    return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(values)])]


def read_labels(path: Path, column: str, rows: list[int]) -> list[Any]:
    """Those rows of a column of text, which is not spelt out for the others."""
    labels = pq.ParquetFile(path, read_dictionary=[column]).read([column], use_threads=False)[column]
    return labels.take(np.array(rows, int)).to_pylist()


def read_columns(path: Path) -> list[str]:
    return pq.read_schema(path).names


def read_metadata(path: Path) -> dict[str, Any]:
    return json.loads(pq.read_schema(path).metadata[_METADATA_KEY])


def is_our_table(path: Path) -> bool:
    """Whether `write_table` wrote the file."""
    try:
        return _METADATA_KEY in (pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False


def _meaning(name: str, own: dict[str, Column]) -> Column:
    """Numbered columns, such as vector_3, share one. A column that a user has added has none."""
    return own.get(name) or COLUMNS.get(re.sub(r"_\d+$", "", name), Column("", ""))
