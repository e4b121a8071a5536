"""The steps from a ranking to the hits that a search returns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral
from typing import NamedTuple

import numpy as np

from graphstar.engine.queries import query_maker
from graphstar.engine.state import State
from graphstar.errors import InputError
from graphstar.files.values import brief
from graphstar.interface import option
from graphstar.layers import TOPIC
from graphstar.pipeline.clustering import Clustering
from graphstar.pipeline.linking import link
from graphstar.pipeline.listing import ALL, at_most
from graphstar.results import Hit
from graphstar.search.methods import STARS, check_method
from graphstar.search.ranking import Query
from graphstar.store.reader import Reader
from graphstar.text.selection import Moment, Selection, Where
from graphstar.topics.labels import label_groups

ORGANIZED_HITS = 50
LABEL_SAMPLE = 40
# Reading candidates finds a common value soonest, and scanning the collection a rare one.
CANDIDATE_BATCHES = (50, 200, 750)


class Ranked(NamedTuple):
    """A hit whose document has not been read yet."""

    id: str
    score: float
    star: str
    path: list[int]
    row: int


@dataclass
class Search:
    """How to rank and which hits to keep."""

    limit: int
    method: str
    stars: int
    diverse: bool
    organize: bool
    selection: Selection
    _scanned: dict[str, set[str]] = field(default_factory=dict)  # selected ids, by commit

    @classmethod
    def check(
        cls,
        limit: int | None,
        usual: int,
        *,
        method: str = "auto",
        stars: int = STARS,
        diverse: bool = False,
        organize: bool = False,
        where: Where = None,
        since: Moment = None,
    ) -> Search:
        """From the arguments of ``Collection.search``, and the ``usual`` limit."""
        method = check_method(method)
        if not (isinstance(stars, Integral) and stars > 0):
            raise InputError(
                f"{option('stars')} must be a whole number above 0, not {brief(stars)}."
            )
        if limit is None:
            limit = ALL if method == "best-star" else ORGANIZED_HITS if organize else usual
        return cls(at_most(limit), method, stars, diverse, organize, Selection.parse(where, since))

    def best(self, state: State, query: Query, stored: Reader, without: int = -1) -> list[Ranked]:
        """The best of the wanted hits, ``without`` one row."""
        found: Iterator[Ranked] = (
            r for r in self._ranked(state, query, stored) if r.row != without
        )
        found = self._selected(found, stored) if self.selection else found
        best = list(islice(_one_per_star(found) if self.diverse else found, self.limit))
        if not best and self.selection.wanted:
            self._scan(stored)  # It refuses a field that no document has.
        return best

    def hits(self, state: State, best: list[Ranked], stored: Reader) -> list[Hit]:
        """The hits with their documents, organised if that was asked for."""
        documents = stored.documents([found.id for found in best])
        hits = [
            Hit(
                found.id,
                found.score,
                rank,
                found.star,
                found.path[TOPIC],
                document,
                None,
                found.path,
            )
            for rank, (found, document) in enumerate(zip(best, documents, strict=True), 1)
        ]
        return _organized(state, hits) if self.organize and hits else hits

    def _ranked(self, state: State, query: Query, stored: Reader) -> Iterator[Ranked]:
        searcher = query_maker(state, stored).searcher
        for rows, scores, stars in searcher.rank(query, self.method, self.stars, self.limit + 1):
            # The shortest decimals that tell float32 scores apart.
            shown = map(float, scores.astype(str))
            columns = state.names(stars), state.paths(rows).tolist(), rows.tolist()
            yield from map(Ranked, state.names(rows), shown, *columns, strict=True)

    def _selected(self, ranked: Iterator[Ranked], stored: Reader) -> Iterator[Ranked]:
        for size in CANDIDATE_BATCHES:
            batch = list(islice(ranked, size))
            for one, document in zip(batch, stored.documents([r.id for r in batch]), strict=True):
                if self.selection.matches(document, one.star, one.path):
                    yield one
            if len(batch) < size:
                return
        wanted = self._scan(stored)
        yield from (one for one in ranked if one.id in wanted)

    def _scan(self, stored: Reader) -> set[str]:
        if (token := stored.header.token) not in self._scanned:
            self._scanned = {token: {place["id"] for place in stored.selected(self.selection)}}
        return self._scanned[token]


def cluster_hits(state: State, hits: list[Hit]) -> Clustering:
    """Those of the hits that are still stored, as a clustering of their own.

    Weights and threshold are fitted to the hits, so that what they all share does not count.
    """
    documents = {hit.id: hit.document for hit in hits}
    rows = state.rows(sorted(documents))
    corpus = state.arrays(rows[rows >= 0]).corpus
    settings = replace(state.settings, threshold=None, max_edges=len(rows) ** 2)
    found = [documents[key] for key in corpus.ids]
    return Clustering(found, settings, corpus, link(corpus, settings), np.arange(len(found)))


def _organized(state: State, hits: list[Hit]) -> list[Hit]:
    """The hits in their own home stars, labelled, with the star of the best hit first."""
    clustering = cluster_hits(state, hits)
    ids = clustering.corpus.ids
    star_of = {key: ids[home] for key, home in zip(ids, clustering.cover.home, strict=True)}
    groups: dict[str, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(star_of[hit.id], []).append(hit)
    samples = [[hit.document for hit in group[:LABEL_SAMPLE]] for group in groups.values()]
    labels = label_groups(samples, state.settings.analyzer, state.vocabulary)
    return [
        replace(hit, star=star, label=label)
        for (star, group), label in zip(groups.items(), labels, strict=True)
        for hit in group
    ]


def _one_per_star(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    seen = set()
    for one in ranked:
        if one.star not in seen:
            seen.add(one.star)
            yield one
