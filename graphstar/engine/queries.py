"""Turns queries into what the rankings take, by a search index that is kept beside each state."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from graphstar.core.growable import TermRows
from graphstar.document import Document
from graphstar.engine.state import State
from graphstar.pipeline.encoding import Embedder
from graphstar.search.queries import QueryMaker
from graphstar.search.ranking import Query, Searcher
from graphstar.store.reader import Reader


@dataclass
class _Kept:
    """A state's searcher, with what it was made for."""

    searcher: Searcher
    counts: TermRows
    rows: tuple[int, int]  # how many there were, and how many of them were alive
    literal: tuple[int, bool] | None = None  # a version, and whether it has given terms


_kept: WeakKeyDictionary[State, _Kept] = WeakKeyDictionary()


def searcher_of(state: State) -> Searcher:
    """What ranks the rows that a state has now, whether or not they have been committed."""
    cover, kept = state.cover, _kept.get(state)
    # Rows are only appended and never come back to life, so two counts tell of any change.
    rows = cover.cells.size, int(cover.copies.values.sum())
    if kept is None or kept.searcher.cover is not cover or kept.counts is not state.counts:
        kept = _kept[state] = _Kept(Searcher(cover, state.counts), state.counts, rows)
    elif kept.rows != rows:
        kept.searcher.refresh()
        kept.rows = rows
    return kept.searcher


def query_maker(state: State, stored: Reader) -> QueryMaker:
    """What reads queries, with its ``searcher``, for a state that shows what is stored."""
    searcher, settings = searcher_of(state), stored.header.settings
    kept, binary = _kept[state], settings.weighting == "binary"
    if kept.literal is None or kept.literal[0] != stored.header.version:
        kept.literal = stored.header.version, stored.has_given_terms()
    return QueryMaker(searcher, settings.analyzer, state.vocabulary, binary, kept.literal[1])


def plain_texts(queries: Sequence[Document]) -> list[Document]:
    """The queries that bring neither terms nor a vector, and so are for a model to embed."""
    return [query for query in queries if query.vector is None and query.terms is None]


def make_queries(
    state: State, queries: Sequence[Document], stored: Reader, embedder: Embedder
) -> list[Query]:
    """Each query's terms and vector."""
    texts = embedder.embedded(plain_texts(queries), stored.header.settings)
    embedded = {one.id: one for one in texts}
    maker = query_maker(state, stored)
    return [maker.make(embedded.get(query.id, query)) for query in queries]
