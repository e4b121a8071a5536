"""What Neo4j holds of each document, as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphstar.layers import LAYERS
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.grouping import SECONDS_A_DAY
from graphstar.store.properties import Properties
from graphstar.text.counts import term_matrix
from graphstar.topics.lineage import NO_GROUP

TERM_BYTES, KEY_BYTES = 12, 8


class DocumentArrays(NamedTuple):
    """All that the graph, the cover and the topics are computed from, with a row for each document.

    ``digests`` has two columns: the hash of what makes the vector, and that of the whole record.
    """

    corpus: Corpus
    digests: np.ndarray
    days: np.ndarray
    paths: np.ndarray

    @classmethod
    def unpack(cls, records: Iterable[Iterable[Any]], dimensions: int) -> DocumentArrays:
        """From each id, ``_terms``, ``_vector``, two digests, time, path and topic."""
        ids, lengths, numbers, times = [], [0], [], []
        keys, counts, dense = bytearray(), bytearray(), bytearray()
        for key, terms, vector, content, digest, time, path, topic in records:
            terms = terms or b""
            length = len(terms) // TERM_BYTES
            ids.append(key)
            lengths.append(length)
            keys += terms[: length * KEY_BYTES]
            counts += terms[length * KEY_BYTES :]
            dense += vector or bytes(4 * dimensions)
            times.append(time)
            whole = isinstance(path, list) and len(path) == len(LAYERS)
            numbers.append((content or 0, digest or 0, *(path if whole else bare_path(topic))))
        table = np.array(numbers, np.int64).reshape(-1, 2 + len(LAYERS))
        corpus = Corpus(
            ids,
            term_matrix(
                np.cumsum(lengths), np.frombuffer(keys, "<i8"), np.frombuffer(counts, "<f4")
            ),
            np.frombuffer(dense, "<f4").reshape(len(ids), dimensions),
        )
        days = np.array(times, float) / SECONDS_A_DAY
        return cls(corpus, table[:, :2], days, table[:, 2:].astype(np.int32))

    def take(self, rows: np.ndarray) -> DocumentArrays:
        """Only some rows."""
        return DocumentArrays(self.corpus.take(rows), *(column[rows] for column in self[1:]))

    def then(self, other: DocumentArrays) -> DocumentArrays:
        """These rows followed by the other's."""
        return DocumentArrays(
            self.corpus.then(other.corpus),
            np.vstack([self.digests, other.digests]),
            np.append(self.days, other.days),
            np.vstack([self.paths, other.paths]),
        )


def bare_path(topic: int | None) -> tuple[int, int, int]:
    """The path of a document of which at most the topic is known, as before there was a tree.

    >>> bare_path(7)
    (-1, 7, -1)
    """
    return NO_GROUP, NO_GROUP if topic is None else topic, NO_GROUP


def pack(
    counts: csr_array, dense: np.ndarray | None, rows: np.ndarray
) -> Iterator[tuple[bytes, bytes | None]]:
    """Some rows' ``_terms`` and ``_vector``: int64 keys, then float32 counts; and float32 values.

    >>> [len(terms) for terms, _ in pack(term_matrix([0, 2], [7, 9], [1, 1]), None, np.arange(1))]
    [24]
    """
    keys, values = counts.indices.astype("<i8", copy=False), counts.data
    bounds = counts.indptr[rows].tolist(), counts.indptr[rows + 1].tolist()
    for row, start, end in zip(rows.tolist(), *bounds, strict=True):
        terms = keys[start:end].tobytes() + values[start:end].tobytes()
        yield terms, None if dense is None else dense[row].tobytes() or None


def to_properties(corpus: Corpus) -> list[Properties]:
    """Each row's id, terms and vector, as judgements and deliveries keep them."""
    parts = zip(
        corpus.ids, pack(corpus.counts, corpus.dense, np.arange(len(corpus.ids))), strict=True
    )
    return [{"id": key, "_terms": terms, "_vector": vector} for key, (terms, vector) in parts]


def to_corpus(records: Sequence[Properties], dimensions: int) -> Corpus:
    """The inverse of ``to_properties``."""
    rows = ((record["id"], record["_terms"], record["_vector"], *[None] * 5) for record in records)
    return DocumentArrays.unpack(rows, dimensions).corpus
