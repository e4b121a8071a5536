"""Documents as arrays: their ids, raw term counts and dense vectors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_digest

from graphstar.core.similarity import Vectors
from graphstar.document import Document
from graphstar.errors import DocumentsError
from graphstar.files.values import brief
from graphstar.interface import another_collection, option
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.progress import counted, log
from graphstar.text.counts import count_terms
from graphstar.text.weights import Vocabulary, weigh

# Beyond these lengths float32 products overflow or vanish, and the kernels would miss candidates.
SHORTEST, LONGEST = 1e-15, 1e15


class Corpus(NamedTuple):
    """A row for each document. ``dense`` has no columns under TF-IDF."""

    ids: list[str]
    counts: sparse.csr_array
    dense: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[Document], settings: Settings, dimensions: int = 0) -> Corpus:
        """From documents that ``admitted`` has passed and that have been embedded if need be."""
        counts = count_terms(documents, settings.analyzer)
        dense = np.empty((len(documents), dimensions), np.float32)
        if settings.dense and documents:
            dense = _stack(documents, dimensions)
        return cls([document.id for document in documents], counts, dense)

    def take(self, rows: np.ndarray) -> Corpus:
        """Only some rows."""
        return Corpus([self.ids[row] for row in rows.tolist()], self.counts[rows], self.dense[rows])

    def then(self, other: Corpus) -> Corpus:
        """These rows followed by the other's."""
        if not (self.ids and other.ids):
            return self if self.ids else other
        counts = sparse.vstack([self.counts, other.counts], format="csr")
        return Corpus(self.ids + other.ids, counts, np.vstack([self.dense, other.dense]))

    def differs(self, other: Corpus) -> np.ndarray:
        """Which rows have other terms, or another dense vector, than those of the other."""
        has_other_terms = np.diff((self.counts != other.counts).indptr) > 0
        return has_other_terms | (self.dense != other.dense).any(axis=1)

    def vectors(self, settings: Settings, vocabulary: Vocabulary) -> Vectors:
        """The vectors whose similarities decide the edges."""
        if self.dense.shape[1]:
            return self.dense
        return weigh(self.counts, vocabulary, binary=settings.weighting == "binary")


def id_hashes(ids: Sequence[str]) -> np.ndarray:
    """A 64-bit hash of each id. Samples are drawn by these hashes, so order plays no part."""
    digests = b"".join([xxh3_64_digest(key.encode()) for key in ids])
    return np.frombuffer(digests, "<i8").astype(np.int64)


def admitted(documents: list[Document], settings: Settings) -> list[Document]:
    """The documents, if the model can use them. Under a text model a vector is just a field."""
    if settings.model == VECTORS:
        for document in documents:
            if document.vector is None:
                raise _unsuited(
                    document,
                    "no vector, and the model here is the documents' own vectors. "
                    f"Give each one, or use {option('model', 'tfidf')} for all",
                )
        return documents
    return [
        document
        if document.vector is None and not (settings.embeds and document.terms)
        else _for_text_model(document, settings)
        for document in documents
    ]


def _for_text_model(document: Document, settings: Settings) -> Document:
    if not document.content and (settings.embeds or document.terms is None):
        raise _unsuited(
            document,
            f"no text, which the model {settings.model!r} needs. "
            f"Keep documents of another model in {another_collection()}",
        )
    if document.vector is None:
        return document
    fields = document.fields | {"vector": document.vector.tolist()}
    return replace(document, vector=None, fields=fields)


def _stack(documents: Sequence[Document], dimensions: int) -> np.ndarray:
    rows = [np.asarray(document.vector) for document in documents]
    dimensions = dimensions or len(rows[0])
    for document, row in zip(documents, rows, strict=True):
        if len(row) != dimensions:
            raise _unsuited(
                document,
                f"a vector of {len(row)} dimensions, and the others have {dimensions}. "
                "Use one model for all",
            )
    dense = np.array(rows, np.float32)
    peaks = np.maximum(dense.max(axis=1), -dense.min(axis=1))
    usable = (peaks == 0) | ((peaks >= SHORTEST) & (peaks <= LONGEST))
    if not usable.all():
        raise _unsuited(
            documents[usable.argmin()],
            f"a vector whose largest value is not between {SHORTEST:g} and {LONGEST:g}. Scale it",
        )
    return dense


def _unsuited(document: Document, what: str) -> DocumentsError:
    return DocumentsError(f"Document {brief(document.id)} has {what}.", [document.id])


def report_empty(count: int) -> None:
    """Say how many documents had nothing to compare."""
    if count:
        log.warning(f"{counted(count, 'document')} with no terms: kept, and linked to nothing.")
