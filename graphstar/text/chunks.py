"""Counts many texts at once by analysing each distinct chunk of them only once.

A kernel cuts the UTF-8 bytes at ASCII signs that no word can hold. It knows no other token rule, so
the counts are those that the analyzer gives for the whole texts.
"""

from collections.abc import Sequence
from itertools import chain, compress
from threading import Lock

import numpy as np
from scipy.sparse import csr_array

from graphstar.kernels import kernel
from graphstar.keytable import KeyTable, factorize
from graphstar.text.tokens import WORD_JOINERS, WORD_SIGNS, Analyzer, term_keys

_SEPARATOR, _JOINER, _WORD = range(3)
_KINDS = np.array([_WORD * (byte > 127 or chr(byte).isalnum()) for byte in range(256)], np.uint8)
_KINDS[list(WORD_SIGNS.encode())] = _WORD
_KINDS[list(WORD_JOINERS.encode())] = _JOINER


class ChunkCounter:
    """Counts blocks of texts, from any number of threads. A 64-bit hash tells chunks apart."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._lock = Lock()
        self._chunks = KeyTable()
        # Chunk number n has the terms _keys[_starts[n] : _starts[n + 1]].
        self._starts = np.zeros(1, np.int64)
        self._keys = np.zeros(0, np.int64)

    def count(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The CSR pointers, ascending keys and counts of the texts' terms."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        ends = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(texts)) + 1)
        data = np.frombuffer(b" ".join([*encoded, b" "]), np.uint8)
        hashes, edges = np.empty(len(data) // 2 + 1, np.int64), np.empty(len(data) + 1, np.int32)
        total = _cut(data, _KINDS, hashes, edges)
        bounds = edges[: 2 * total].reshape(-1, 2)
        distinct, chunks = factorize(hashes[:total])
        examples = np.empty(len(distinct), np.int32)
        examples[chunks] = np.arange(total, dtype=np.int32)
        lengths, keys = self._look_up(distinct, data, bounds[examples])
        keys, columns = np.unique(keys, return_inverse=True)
        rows = np.append(0, bounds[:, 0].searchsorted(ends.astype(np.int32)))
        counts = _tally(rows, chunks, np.append(0, lengths.cumsum()), columns, len(keys))
        return counts.indptr, keys.take(counts.indices), counts.data

    def _look_up(
        self, hashes: np.ndarray, data: np.ndarray, bounds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """How many terms each chunk has, and all their keys in a row."""
        with self._lock:
            numbers = self._chunks.find(hashes)
            new = np.flatnonzero(numbers < 0)
            starts, stops = bounds[new].T
            # Each chunk is cut out with the byte after it, which then becomes a space.
            spelled = data[_ranges(starts, stops - starts + 1)]
            spelled[np.cumsum(stops - starts + 1) - 1] = ord(" ")
            order, lengths, keys = self._analyze(spelled.tobytes().decode().split(" ")[:-1])
            numbers[new[order]] = self._chunks.intern(hashes[new[order]])
            self._starts = np.append(self._starts, len(self._keys) + lengths.cumsum())
            self._keys = np.append(self._keys, keys)
            lengths = self._starts[numbers + 1] - self._starts[numbers]
            return lengths, self._keys[_ranges(self._starts[numbers], lengths)]

    def _analyze(self, chunks: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An order for the chunks, and in that order their numbers of terms and their keys.

        Nearly every chunk is one ASCII word or number, which needs only its stem.
        """
        plain = [
            chunk.isascii()
            and (chunk.isalnum() or chunk.replace(",", "").replace(".", "").isdigit())
            for chunk in chunks
        ]
        order = np.argsort(~np.array(plain, bool), kind="stable")
        stems = self._analyzer.stems(list(compress(chunks, plain)))
        others = [self._analyzer.terms(chunks[i]) for i in order[len(stems) :].tolist()]
        lengths = np.fromiter(chain(map(bool, stems), map(len, others)), np.int64, len(chunks))
        return order, lengths, term_keys(chain(filter(None, stems), *others))


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """``range(start, start + length)`` for each pair, joined."""
    return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())


def _tally(
    rows: np.ndarray, chunks: np.ndarray, starts: np.ndarray, columns: np.ndarray, width: int
) -> csr_array:
    """Texts by columns, from each text's chunks and each chunk's columns."""
    most = np.bincount(chunks, minlength=len(starts) - 1) @ np.diff(starts) + 1
    indptr, indices = np.zeros(len(rows), np.int32), np.empty(most, np.int32)
    counts, seen = np.empty(most, np.float32), np.zeros(width, np.float32)
    _add_up(rows, chunks, starts, columns, seen, indptr, indices, counts)
    matrix = csr_array((counts, indices, indptr), shape=(len(rows) - 1, width))
    # Transposing twice sorts every row in linear time.
    return matrix.tocsc().tocsr()


@kernel()
def _cut(data: np.ndarray, kinds: np.ndarray, hashes: np.ndarray, edges: np.ndarray) -> int:
    """Fill in each chunk's hash, start and stop; return their number. ``data`` ends in a space.

    Every byte writes and none branches, since a word's end cannot be predicted.
    """
    found = mixed = before = 0
    kind = kinds[data[0]]
    for at in range(len(data) - 1):
        after = kinds[data[np.uint64(at + 1)]]
        inside = (kind >> 1) | (kind & before & (after >> 1))
        edges[np.uint64(found)] = at
        found += inside ^ before
        mixed = (
            (mixed ^ (mixed >> 29 & 0x7FFFFFFFF) ^ data[np.uint64(at)]) * -7046029254386353131
        ) & -inside
        hashes[np.uint64(found >> 1)] = mixed
        before, kind = inside, after
    return found >> 1


@kernel()
def _add_up(
    rows: np.ndarray,
    chunks: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    seen: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill in unsorted CSR arrays. ``seen`` holds a zero for each column."""
    filled = 0
    for row in range(len(rows) - 1):
        for at in range(rows[row], rows[row + 1]):
            for term in range(starts[chunks[at]], starts[chunks[at] + 1]):
                indices[filled] = column = columns[term]
                filled += seen[column] == 0
                seen[column] += 1
        for at in range(indptr[row], filled):
            counts[at] = seen[indices[at]]
            seen[indices[at]] = 0
        indptr[row + 1] = filled
