"""TF-IDF: how rare each term is in a collection, and the weights that follow."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from graphstar.parallel import in_threads, spans

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# IDF is smoothed with this many imaginary documents that hold no term. Words that a collection of
# two or three documents has in common then still have weight, and the effect fades as it grows.
_UNSEEN_DOCUMENTS = 8
_BULK_TERMS = 100_000
_BLOCK_TERMS = 1_000_000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """How many of a collection's ``documents`` held each term when it was fitted.

    ``keys`` is ascending int64, and ``frequencies`` is int32.
    """

    keys: np.ndarray
    frequencies: np.ndarray
    documents: int

    @classmethod
    def fit(cls, counts: csr_array) -> Vocabulary:
        """Count the rows that hold each term. Their order does not matter."""
        keys, frequencies = np.unique(counts.indices, return_counts=True)
        return cls(keys.astype(np.int64), frequencies.astype(np.int32), counts.shape[0])

    def idf(self, keys: np.ndarray) -> np.ndarray:
        """``ln((documents + 8) / frequency)``: positive. An unseen term counts as seen once."""
        if len(self.keys):
            places = self.keys[:-1].searchsorted(keys)
            frequencies = np.where(self.keys[places] == keys, self.frequencies[places], 1)
        else:
            frequencies = np.ones(len(keys))
        return np.log((self.documents + _UNSEEN_DOCUMENTS) / frequencies)

    def to_bytes(self) -> bytes:
        """The number of documents, the keys and the frequencies, little-endian."""
        head = np.append(self.documents, self.keys).astype("<i8")
        return head.tobytes() + self.frequencies.astype("<i4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Vocabulary:
        """The inverse of ``to_bytes``."""
        head = np.frombuffer(data, "<i8", 1 + (len(data) - 8) // 12)
        return cls(head[1:], np.frombuffer(data, "<i4", offset=head.nbytes), int(head[0]))


def weigh(counts: csr_array, vocabulary: Vocabulary, binary: bool = False) -> csr_array:
    """``(1 + ln count) * idf`` for each term, or 1 if ``binary``; float32 and not normalised.

    A count below one stands for itself, so every weight is positive. A row's weights are the same
    to the bit whether it is weighed alone or among others.
    """
    from graphstar.text.counts import term_matrix

    weights = np.ones(counts.nnz, np.float32)

    def fill(span: slice) -> None:
        tf = counts.data[span].astype(np.float64)
        tf = np.log(np.maximum(tf, 1)) + np.minimum(tf, 1)
        weights[span] = tf * _idf(vocabulary, counts.indices[span])

    if not binary:
        list(in_threads(fill, spans(len(weights), _BLOCK_TERMS)))
    return term_matrix(counts.indptr, counts.indices, weights)


def _idf(vocabulary: Vocabulary, keys: np.ndarray) -> np.ndarray:
    """``vocabulary.idf(keys)``, searching only once for each key of a long array."""
    if len(keys) < _BULK_TERMS:
        return vocabulary.idf(keys)
    from graphstar.keytable import factorize

    distinct, numbers = factorize(keys)
    return vocabulary.idf(distinct)[numbers]
