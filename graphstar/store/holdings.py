"""What Neo4j holds of each document, as arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from graphstar.pipeline.corpus import Corpus
from graphstar.store.connection import Transaction
from graphstar.text.counts import term_matrix

TERM_BYTES, KEY_BYTES = 12, 8


class Holdings(NamedTuple):
    """Enough to compute everything else but labels. ``digests`` has two columns."""

    corpus: Corpus
    digests: np.ndarray
    topics: np.ndarray

    @classmethod
    def unpack(cls, records: Iterable[Iterable[Any]], dimensions: int) -> Holdings:
        """From each document's id, ``_terms``, ``_vector``, ``_content``, ``_digest`` and topic."""
        ids, lengths, numbers = [], [0], []
        keys, counts, dense = bytearray(), bytearray(), bytearray()
        for key, terms, vector, content, digest, topic in records:
            terms = terms or b""
            length = len(terms) // TERM_BYTES
            ids.append(key)
            lengths.append(length)
            keys += terms[: length * KEY_BYTES]
            counts += terms[length * KEY_BYTES :]
            dense += vector or bytes(4 * dimensions)
            numbers.append((content or 0, digest or 0, topic or 0))
        table = np.array(numbers, np.int64).reshape(-1, 3)
        corpus = Corpus(
            ids,
            term_matrix(
                np.cumsum(lengths), np.frombuffer(keys, "<i8"), np.frombuffer(counts, "<f4")
            ),
            np.frombuffer(dense, "<f4").reshape(len(ids), dimensions),
        )
        return cls(corpus, table[:, :2], table[:, 2].astype(np.int32))

    def take(self, rows: np.ndarray) -> Holdings:
        return Holdings(self.corpus.take(rows), self.digests[rows], self.topics[rows])

    def then(self, other: Holdings) -> Holdings:
        return Holdings(
            self.corpus.then(other.corpus),
            np.vstack([self.digests, other.digests]),
            np.append(self.topics, other.topics),
        )


def read_holdings(
    transaction: Transaction, dimensions: int, ids: list[str] | None = None
) -> Holdings:
    """Of the whole collection, or of those ``ids`` that exist."""
    if ids is None:
        ids = transaction.column("read/ids")[0]
    return Holdings.unpack(transaction.stream("read/holdings", ids=ids), dimensions)
