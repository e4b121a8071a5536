"""Answering queries."""

from collections.abc import Callable, Sequence
from typing import Any

from graphstar.document import Document
from graphstar.engine.hits import Ranked, Search
from graphstar.engine.queries import make_queries, plain_texts
from graphstar.engine.state import State
from graphstar.errors import InputError
from graphstar.files.layout import Layout
from graphstar.interface import either
from graphstar.operations.arguments import as_key, as_query, no_document
from graphstar.operations.client import Client
from graphstar.operations.embedding import embed_ahead
from graphstar.parallel import spans
from graphstar.progress import progress
from graphstar.results import Hit
from graphstar.search.lexical import Terms
from graphstar.search.methods import BY_WORDS
from graphstar.search.ranking import Query
from graphstar.store.reader import Reader

type Finish[Result] = Callable[[State, list[Ranked], Reader], Result]

HITS, RUN_HITS = 10, 1000
QUERIES_AT_ONCE = 32  # so that writers do not wait for a whole file of queries


def search(
    client: Client, query: Any, like: Any, limit: int | None, options: dict[str, Any]
) -> list[Hit]:
    """The hits of one query, or the documents most ``like`` a stored one."""
    how = Search.check(limit, HITS, **options)
    if (query is None) == (like is None):
        raise InputError(f"Give a query or {either('`like`', '--like ID')}: one of the two.")
    if like is None:
        return _answer(client, [as_query(query)], how, how.hits)[0]
    key = as_key(like)
    return client.compute(lambda stored: _like(client.state(stored), key, how, stored))


def search_many(
    client: Client, source: Any, layout: Layout | None, limit: int | None, options: dict[str, Any]
) -> dict[str, list[Hit]]:
    """The hits of each query in an input."""
    how = Search.check(limit, HITS, **options)
    return _answer_all(client, source, layout, how, how.hits)


def search_run(
    client: Client, source: Any, layout: Layout | None, limit: int | None, options: dict[str, Any]
) -> dict[str, dict[str, float]]:
    """The ids and scores of each query's hits, with no documents read."""
    how = Search.check(limit, RUN_HITS, **options)
    if how.organize:
        raise InputError("A run is a plain ranking, and cannot be organised.")
    return _answer_all(
        client, source, layout, how, lambda _, best, __: {r.id: r.score for r in best}
    )


def _answer_all[Result](
    client: Client, source: Any, layout: Layout | None, how: Search, finish: Finish[Result]
) -> dict[str, Result]:
    from graphstar.text.records import read_documents  # one query needs none of the readers

    queries, answers = read_documents(source, layout or Layout()), []
    with progress("Searching", len(queries)) as advance:
        for span in spans(len(queries), QUERIES_AT_ONCE):
            answers += _answer(client, queries[span], how, finish)
            advance(len(queries[span]))
    return {query.id: answer for query, answer in zip(queries, answers, strict=True)}


def _answer[Result](
    client: Client, queries: Sequence[Document], how: Search, finish: Finish[Result]
) -> list[Result]:
    embedder = embed_ahead(client, lambda _: plain_texts(queries))

    def work(stored: Reader) -> list[Result]:
        state = client.state(stored)
        if not stored.header.documents:
            return [finish(state, [], stored) for _ in queries]
        made = make_queries(state, queries, stored, embedder)
        return [finish(state, how.best(state, query, stored), stored) for query in made]

    return client.compute(work)


def _like(state: State, key: str, how: Search, stored: Reader) -> list[Hit]:
    rows = state.rows([key])
    if rows[0] < 0:
        raise no_document(key, stored)
    counts = state.counts.matrix()[rows]
    terms = Terms(counts.indices, counts.data) if how.method in BY_WORDS else None
    best = how.best(state, Query(terms, state.vectors(rows)), stored, without=int(rows[0]))
    return how.hits(state, best, stored)
