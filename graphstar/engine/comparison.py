"""Sorts an input into what is new, what is edited and what is already there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.engine.state import State
from graphstar.layers import LAYERS
from graphstar.pipeline.corpus import Corpus, admitted
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.grouping import days_of
from graphstar.store.arrays import DocumentArrays
from graphstar.store.header import Header
from graphstar.store.nodes import digests
from graphstar.topics.lineage import NO_GROUP


class Comparison(NamedTuple):
    """Documents with their stored ``rows`` or -1, their two digests, and which are the ``same``."""

    documents: Sequence[Document]
    rows: np.ndarray
    digests: np.ndarray
    same: np.ndarray

    @classmethod
    def of(cls, state: State, documents: Sequence[Document]) -> Comparison:
        """Compare documents with the stored ones of their ids."""
        rows = state.rows([document.id for document in documents])
        new = np.array([digests(document) for document in documents], np.int64).reshape(-1, 2)
        same = np.zeros(new.shape, bool)
        same[rows >= 0] = state.digests.buffer[rows[rows >= 0]] == new[rows >= 0]
        return cls(documents, rows, new, same)

    def fresh(self) -> list[Document]:
        """The documents that need a new vector."""
        return [self.documents[place] for place in np.flatnonzero(~self.same[:, 0]).tolist()]


class Arrivals(NamedTuple):
    """``fresh`` documents need a new vector; ``edited`` ones differ in other fields alone."""

    fresh: list[Document]
    arrays: DocumentArrays  # of the fresh, with their former paths
    known: list[bool]  # which of the fresh replace a document
    outdated: np.ndarray  # the rows of those
    edited: list[Document]
    edited_rows: np.ndarray
    edited_digests: np.ndarray

    @classmethod
    def of(cls, state: State, header: Header, compared: Comparison, embedder: Embedder) -> Arrivals:
        """Part the documents by their digests, and count the fresh ones' terms."""
        documents, rows, new, same = compared
        edited = np.flatnonzero(same[:, 0] & ~same[:, 1])
        places = np.flatnonzero(~same[:, 0])
        if len(places) > 1 and all(documents[i].date for i in places.tolist()):
            # Which of two documents opened a story is told by their dates, not by their lines.
            places = np.array(sorted(places.tolist(), key=lambda i: (documents[i].date, i)))
        fresh = embedder.embedded([documents[i] for i in places.tolist()], header.settings)
        known = rows[places] >= 0
        outdated = rows[places][known]
        paths = np.full((len(fresh), len(LAYERS)), NO_GROUP, np.int32)
        paths[known] = state.paths(outdated)
        corpus = Corpus.of(fresh, header.settings, header.dimensions)
        return cls(
            fresh=fresh,
            arrays=DocumentArrays(corpus, new[places], days_of(fresh), paths),
            known=known.tolist(),
            outdated=outdated,
            edited=[documents[i] for i in edited.tolist()],
            edited_rows=rows[edited],
            edited_digests=new[edited],
        )


def unstored(state: State, documents: Sequence[Document]) -> list[Document]:
    """Those of some documents from outside whose vectors the collection does not have."""
    return Comparison.of(state, admitted(list(documents), state.settings)).fresh()


def corpus_of(
    state: State, header: Header, documents: Sequence[Document], embedder: Embedder
) -> tuple[Corpus, int]:
    """The documents as arrays, those with stored vectors first, and how many those are."""
    compared = Comparison.of(state, admitted(list(documents), header.settings))
    held = state.arrays(compared.rows[compared.same[:, 0]]).corpus
    return held.then(Arrivals.of(state, header, compared, embedder).arrays.corpus), len(held.ids)
