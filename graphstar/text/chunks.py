"""Counts many texts at once by analysing each distinct chunk of them only once.

A kernel cuts the UTF-8 bytes at ASCII signs that no word can hold. It knows no other token rule, so
the counts are those that the analyzer gives for the whole texts.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from graphstar.keytable import factorize
from graphstar.text.tokens import WORD_JOINERS, WORD_SIGNS

_SEPARATOR, _JOINER, _WORD = range(3)
_KINDS = np.array([_WORD * (byte > 127 or chr(byte).isalnum()) for byte in range(256)], np.uint8)
_KINDS[list(WORD_SIGNS.encode())] = _WORD
_KINDS[list(WORD_JOINERS.encode())] = _JOINER


def count_chunks(
    texts: Sequence[str], keys_of: Callable[[str], Sequence[int]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The CSR pointers, ascending keys and counts of texts whose chunks give ``keys_of(chunk)``."""
    chunks, text_by_chunk = _distinct_chunks(texts)
    found = list(map(keys_of, chunks))
    lengths = np.fromiter(map(len, found), np.int32, len(found))
    keys, columns = np.unique(
        np.fromiter(chain.from_iterable(found), np.int64), return_inverse=True
    )
    chunk_by_term = _occurrences(np.append(0, lengths.cumsum()), columns, len(keys))
    # Transposing twice sorts every row in linear time.
    counts = (text_by_chunk @ chunk_by_term).tocsc().tocsr()
    return counts.indptr, keys[counts.indices], counts.data


def _distinct_chunks(texts: Sequence[str]) -> tuple[list[str], csr_array]:
    """The distinct chunks, told apart by a 64-bit hash, and their occurrences in each text."""
    encoded = [text.encode("utf-8", "replace") for text in texts]
    ends = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(texts)) + 1)
    data = b" ".join([*encoded, b" "])
    hashes, bounds = np.empty(len(data) // 2, np.int64), np.empty((len(data) // 2, 2), np.int32)
    total = _cut(np.frombuffer(data, np.uint8), _KINDS, hashes, bounds)
    distinct, numbers = factorize(hashes[:total])
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = np.arange(total)
    starts, stops = bounds[examples].T.tolist()
    chunks = [data[start:stop].decode() for start, stop in zip(starts, stops, strict=True)]
    indptr = np.append(0, bounds[:total, 0].searchsorted(ends.astype(np.int32)))
    return chunks, _occurrences(indptr, numbers, len(chunks))


def _occurrences(indptr: np.ndarray, columns: np.ndarray, width: int) -> csr_array:
    ones = np.ones(len(columns), np.float32)
    indices = columns.astype(np.int32, copy=False)
    return csr_array((ones, indices, indptr.astype(np.int32)), shape=(len(indptr) - 1, width))


@njit(cache=True, nogil=True)
def _cut(data: np.ndarray, kinds: np.ndarray, hashes: np.ndarray, bounds: np.ndarray) -> int:
    """Fill in each chunk's hash and bounds, and return their number. ``data`` ends in a space."""
    total = at = 0
    while at < len(data):
        if kinds[data[at]] == _WORD:
            bounds[total, 0] = at
            mixed = 0
            while kinds[data[at]] == _WORD or (
                kinds[data[at]] == _JOINER and kinds[data[at + 1]] == _WORD
            ):
                mixed = (mixed ^ (mixed >> 29 & 0x7FFFFFFFF) ^ data[at]) * -7046029254386353131
                at += 1
            hashes[total] = mixed
            bounds[total, 1] = at
            total += 1
        at += 1
    return total
