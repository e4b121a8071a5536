"""Sorts an input into what is new, what is edited and what is already there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphstar.collection.state import State
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.settings import Settings
from graphstar.store.header import Header
from graphstar.store.holdings import Holdings
from graphstar.store.nodes import digests
from graphstar.text.document import Document
from graphstar.topics.lineage import NO_TERMS


class VectorsNeededError(Exception):
    """These documents must be embedded, which is too slow to do under the lock."""

    def __init__(self, documents: list[Document], settings: Settings) -> None:
        self.documents, self.settings = documents, settings


class Compared(NamedTuple):
    """Documents with their stored ``rows`` or -1, their two digests, and which are the ``same``."""

    documents: Sequence[Document]
    rows: np.ndarray
    digests: np.ndarray
    same: np.ndarray

    @classmethod
    def of(cls, state: State, documents: Sequence[Document]) -> Compared:
        rows = state.rows([document.id for document in documents])
        new = np.array([digests(document) for document in documents], np.int64).reshape(-1, 2)
        same = np.zeros(new.shape, bool)
        same[rows >= 0] = state.digests.buffer[rows[rows >= 0]] == new[rows >= 0]
        return cls(documents, rows, new, same)


@dataclass
class Sorted:
    """``fresh`` documents need a new vector; ``edited`` ones differ in other fields alone."""

    fresh: list[Document]
    holdings: Holdings  # of the fresh, with their former topics
    known: list[bool]  # which of the fresh replace a document
    outdated: np.ndarray  # the rows of those
    edited: list[Document]
    edited_rows: np.ndarray
    edited_digests: np.ndarray


def sort_out(
    state: State, header: Header, compared: Compared, embedded: Mapping[str, Document]
) -> Sorted:
    """Part the documents by their digests, and count the fresh ones' terms."""
    documents, rows, new, same = compared
    edited = np.flatnonzero(same[:, 0] & ~same[:, 1])
    places = np.flatnonzero(~same[:, 0])
    if len(places) > 1 and all(documents[i].date for i in places.tolist()):
        # Which of two documents opened a story is told by their dates, not by their lines.
        places = np.array(sorted(places.tolist(), key=lambda i: (documents[i].date, i)))
    fresh = [documents[i] for i in places.tolist()]
    settings = header.settings
    if settings.embeds:
        if missing := [document for document in fresh if document.id not in embedded]:
            raise VectorsNeededError(missing, settings)
        fresh = [embedded[document.id] for document in fresh]
    known = rows[places] >= 0
    outdated, topics = rows[places][known], np.full(len(fresh), NO_TERMS, np.int32)
    topics[known] = state.topics(outdated)
    return Sorted(
        fresh=fresh,
        holdings=Holdings(Corpus.of(fresh, settings, header.dimensions), new[places], topics),
        known=known.tolist(),
        outdated=outdated,
        edited=[documents[i] for i in edited.tolist()],
        edited_rows=rows[edited],
        edited_digests=new[edited],
    )
