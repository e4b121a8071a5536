"""Containers that grow in amortised constant time and are made of flat arrays alone.

Flat arrays can be handed to kernels, and saved and memory-mapped without conversion.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from graphstar.core.graph import Edges
from graphstar.kernels import kernel
from graphstar.keytable import KeyTable
from graphstar.text.counts import term_matrix

START, END, LIMIT, WANTED = range(4)  # the columns of Lists.bounds


class Column:
    """An array with room to grow; ``values`` is the part in use."""

    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self.buffer = np.zeros((0, *width), dtype)
        self.size = 0

    @property
    def values(self) -> np.ndarray:
        """The part of the buffer that is in use."""
        return self.buffer[: self.size]

    def resize(self, size: int) -> None:
        """Grow to ``size``, filling with zeros. A column never shrinks."""
        if size > len(self.buffer):
            larger = np.zeros((size + size // 4 + 16, *self.buffer.shape[1:]), self.buffer.dtype)
            larger[: self.size] = self.values
            self.buffer = larger
        self.size = max(size, self.size)

    def extend(self, values: np.ndarray) -> None:
        """Append values at the end."""
        start = self.size
        self.resize(start + len(values))
        self.buffer[start : self.size] = values


class Directory:
    """Maps 64-bit keys to non-negative integers; an absent key gives -1."""

    def __init__(self) -> None:
        self.table = KeyTable()
        self.entries = Column(np.int32)
        self.entries.extend(np.array([-1]))

    def get(self, keys: np.ndarray) -> np.ndarray:
        """The value of each key, or -1 for a key that is absent."""
        return self.entries.buffer[self.table.find(keys) + 1]

    def put(self, keys: np.ndarray, values: np.ndarray) -> None:
        """Set the value of each key. If a key is given twice, its last value stays."""
        positions = self.table.intern(keys) + 1
        self.entries.resize(self.table.size + 1)
        self.entries.buffer[positions] = values


class Strings:
    """A list of strings, stored as UTF-8, whose bytes sort in the order of the code points."""

    def __init__(self) -> None:
        self.offsets = Column(np.int64)
        self.offsets.resize(1)
        self.letters = Column(np.uint8)

    def extend(self, strings: Sequence[str]) -> None:
        """Append strings at the end."""
        encoded = [string.encode() for string in strings]
        self.offsets.extend(self.letters.size + np.cumsum([*map(len, encoded)], dtype=np.int64))
        self.letters.extend(np.frombuffer(b"".join(encoded), np.uint8))

    def take(self, rows: np.ndarray) -> list[str]:
        """The strings at these positions."""
        letters, offsets = self.letters.buffer.data, self.offsets.buffer
        bounds = zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True)
        return [str(letters[start:end], "utf-8") for start, end in bounds]


class TermRows:
    """A sparse matrix with a column for each term key, to which rows can be appended."""

    def __init__(self) -> None:
        self.indptr = Column(np.int64)
        self.indptr.resize(1)
        self.keys = Column(np.int64)
        self.data = Column(np.float32)

    def extend(self, rows: csr_array) -> None:
        """Append rows at the end."""
        self.indptr.extend(self.keys.size + rows.indptr[1:].astype(np.int64))
        self.keys.extend(rows.indices)
        self.data.extend(rows.data)

    def matrix(self) -> csr_array:
        """All rows, without a copy."""
        return term_matrix(self.indptr.values, self.keys.values, self.data.values)


class Lists:
    """A growing list of (target, value) pairs for each row.

    All lists share one pool. A list that outgrows its room is moved to the end of the pool.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self.bounds = Column(np.int64, 4)
        self.targets = Column(np.int32)
        self.values = Column(dtype)

    def append(self, count: int, rows: np.ndarray, targets: np.ndarray, values: np.ndarray) -> None:
        """Grow to ``count`` lists, then append each pair to its row's, in order."""
        self.bounds.resize(count)
        used = self.targets.size
        needed = used + _reserve(self.bounds.buffer, rows)
        self.targets.resize(needed)
        self.values.resize(needed)
        pool = self.targets.buffer, self.values.buffer
        _append(self.bounds.buffer, *pool, used, rows, targets, values)


def entries(lists: Lists, owners: np.ndarray) -> Edges:
    """The entries of the lists of ``owners``, as (position in ``owners``, target, value)."""
    starts, ends = lists.bounds.buffer[owners, START], lists.bounds.buffer[owners, END]
    lengths = ends - starts
    at = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    which = np.repeat(np.arange(len(owners)), lengths)
    return Edges(which, lists.targets.buffer[at], lists.values.buffer[at])


@kernel()
def _reserve(bounds: np.ndarray, rows: np.ndarray) -> int:
    """Note a new capacity for each list that ``rows`` would overfill; return their sum."""
    for row in rows:
        bounds[row, WANTED] -= 1
    total = 0
    for row in rows:
        if bounds[row, WANTED] < 0:
            end = bounds[row, END] - bounds[row, WANTED]
            length = end - bounds[row, START]
            bounds[row, WANTED] = length + length // 4 + 1 if end > bounds[row, LIMIT] else 0
            total += bounds[row, WANTED]
    return total


@kernel()
def _append(
    bounds: np.ndarray,
    pool_targets: np.ndarray,
    pool_values: np.ndarray,
    used: int,
    rows: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray,
) -> None:
    for i, row in enumerate(rows):
        if bounds[row, WANTED]:
            start, length = bounds[row, START], bounds[row, END] - bounds[row, START]
            for j in range(length):
                pool_targets[used + j] = pool_targets[start + j]
                pool_values[used + j] = pool_values[start + j]
            bounds[row, START], bounds[row, END] = used, used + length
            used += bounds[row, WANTED]
            bounds[row, LIMIT], bounds[row, WANTED] = used, 0
        pool_targets[bounds[row, END]] = targets[i]
        pool_values[bounds[row, END]] = values[i]
        bounds[row, END] += 1
