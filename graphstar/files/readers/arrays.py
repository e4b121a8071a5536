"""Typed columns: Parquet, pandas and Polars frames, and NumPy arrays."""

import io
from collections.abc import Iterable
from os import PathLike
from tokenize import TokenError
from typing import TYPE_CHECKING, Any

import orjson

from graphstar.errors import InputError
from graphstar.fields import JSON, MARK
from graphstar.files.layout import Layout
from graphstar.files.names import listing
from graphstar.files.readers.source import NumberedRecords, Records, check_expansion

if TYPE_CHECKING:
    import numpy as np


def read_parquet(data: bytes, name: str, layout: Layout) -> Records:
    """The rows of a Parquet file.

    >>> import pandas as pd
    >>> data = pd.DataFrame({"text": ["oil"]}).to_parquet()
    >>> list(read_parquet(data, "a.parquet", Layout()).numbered)
    [(1, {'text': 'oil'})]
    """
    return Records(name, "row", _parquet_rows(data, name))


def _parquet_rows(data: bytes, name: str) -> NumberedRecords:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        # In nanoseconds, Spark's and Hive's INT96 times wrap round outside the years 1677 to 2262.
        file = ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_expansion(name, len(data), sum(group.total_byte_size for group in groups))
        marks = {f.name: f.metadata[MARK] for f in file.schema_arrow if MARK in (f.metadata or ())}
        for number, row in enumerate(_rows(file, name, len(data)), 1):
            row.pop("__index_level_0__", None)
            for column, mark in marks.items():
                if row[column] is None:
                    del row[column]
                elif mark == JSON:
                    row[column] = orjson.loads(row[column])
            yield number, row
    except InputError:
        raise
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError(
            f"{name} cannot be read as Parquet: {str(error)[:200].strip()!r}."
        ) from None


def _rows(file: Any, name: str, packed: int) -> Iterable[dict[str, Any]]:
    unpacked = 0
    for batch in file.iter_batches(256):
        # A repeated value is stored once, so the file's own figures do not bound this.
        check_expansion(name, packed, unpacked := unpacked + batch.nbytes)
        names = batch.column_names
        for row in zip(*map(_values, batch.columns), strict=True):
            yield dict(zip(names, row, strict=True))


def _values(column: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):
        # Python's times stop at microseconds.
        return column.cast(pa.timestamp("us", column.type.tz), safe=False).to_pylist()
    nested = pa.types.is_nested(column.type) and hasattr(column.type, "value_type")
    if nested and pa.types.is_floating(column.type.value_type):
        return column.to_numpy(zero_copy_only=False)
    return column.to_pylist()


def read_npy(data: bytes, name: str, layout: Layout) -> Records:
    """A document for each row of a ``.npy`` file.

    >>> import numpy as np
    >>> np.save(file := io.BytesIO(), np.eye(2))
    >>> [record["row"] for _, record in read_npy(file.getvalue(), "a.npy", Layout()).numbered]
    [0, 1]
    """
    return Records(name, "row", enumerate(vector_records(load_matrix(io.BytesIO(data), name)), 1))


def load_matrix(source: Any, name: str) -> np.ndarray:
    """A 2-D array of numbers, from an array or a ``.npy`` file. Pickles are never loaded.

    >>> load_matrix([[1, 0, 0], [0, 1, 0]], "The input").shape
    (2, 3)
    """
    import numpy as np

    try:
        stored = isinstance(source, str | PathLike | io.BytesIO)
        array = np.asarray(np.load(source, allow_pickle=False) if stored else source)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except ValueError, EOFError, MemoryError, SyntaxError, TokenError:
        array = np.empty(0)
    if array.ndim != 2 or array.dtype.kind not in "fiub" or not array.shape[1]:
        raise InputError(f"{name} is not a dense 2-D array of numbers with a row for each vector.")
    return array


def vector_records(array: np.ndarray) -> Iterable[dict[str, Any]]:
    """Records for bare vectors. The field ``row`` leads from a result back to the array.

    >>> list(vector_records(load_matrix([[1, 0]], "The input")))
    [{'vector': array([1, 0]), 'row': 0}]
    """
    return ({"vector": vector, "row": row} for row, vector in enumerate(array))


def frame_records(frame: Any) -> Iterable[dict[Any, Any]]:
    """The rows of an Arrow, Polars or pandas table; a named pandas index counts as a column.

    >>> import pandas as pd
    >>> list(frame_records(pd.DataFrame({"text": ["oil"]})))
    [{'text': 'oil'}]
    """
    if hasattr(frame, "to_pylist"):
        return frame.to_pylist()
    if hasattr(frame, "iter_rows"):
        return frame.iter_rows(named=True)
    if not hasattr(frame, "itertuples"):
        raise InputError(
            f"Cannot read a {type(frame).__name__}. Give a pandas or Polars DataFrame."
        )
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    names = list(frame.columns)
    if len(set(names)) < len(names):
        raise InputError(f"The frame repeats a column name ({listing(names)}). Rename one.")
    return (dict(zip(names, row, strict=True)) for row in frame.itertuples(False, None))
