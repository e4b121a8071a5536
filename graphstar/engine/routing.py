"""Keeps each profile's filter and deliveries in memory, and puts batches of documents to them."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphstar.core.online import NO_ROWS
from graphstar.core.similarity import squared_norms
from graphstar.document import Document
from graphstar.engine.comparison import corpus_of
from graphstar.engine.plan import Plan
from graphstar.engine.queries import query_maker
from graphstar.engine.state import State
from graphstar.filtering.classic import CentroidFilter, StarFilter
from graphstar.filtering.judgements import Judgements, Verdicts
from graphstar.filtering.learned import LearnedFilter
from graphstar.filtering.methods import DEFAULT, STAR
from graphstar.filtering.reasons import Filter, reason
from graphstar.filtering.repeats import DeliveredMatches
from graphstar.filtering.star import CoverPosition, standings, stored_standing
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.results import Match
from graphstar.search.lexical import Terms
from graphstar.search.ranking import Query
from graphstar.store.arrays import to_corpus, to_properties
from graphstar.store.changeset import ChangeSet
from graphstar.store.profiles import KEPT_DELIVERIES, QUERY, Profile, ProfileChange
from graphstar.store.reader import Reader

# A filter learns from the collection too, so it is trained again when that has grown this much.
GROWTH = 1.25


class Trained(NamedTuple):
    """A profile's filter, with the ``ids`` of the judgements that it was trained on."""

    token: str
    rows: int  # of the state
    ids: list[str]
    filter: Filter | None  # none while nothing is judged relevant


class Incoming:
    """Arriving documents, of which the first ``held`` are in the collection."""

    def __init__(self, state: State, corpus: Corpus, held: int) -> None:
        self.state, self.corpus = state, corpus
        self.rows = state.rows(corpus.ids[:held])
        self.vectors = corpus.vectors(state.settings, state.vocabulary)

    def standings(self, places: np.ndarray) -> list[CoverPosition]:
        """Where the documents at some ascending places stand, or would."""
        cover, outside = self.state.cover, places[places >= len(self.rows)]
        held = [stored_standing(cover, row) for row in self.rows[places[places < len(self.rows)]]]
        ids = [self.corpus.ids[place] for place in outside]
        return held + standings(cover, ids, self.vectors[outside])

    @cached_property
    def others(self) -> np.ndarray:
        """The collection's distinct rows, less these documents unless they are most of it."""
        cover, rows = self.state.cover, self.state.distinct()
        rest = rows[~np.isin(cover.group(rows), cover.group(self.rows))]
        return rest if 2 * len(rest) >= len(rows) else rows


class Router:
    """The filters and deliveries for one state, and so for one fit.

    Each is kept with the token of its profile, which tells when it is out of date.
    """

    def __init__(self, trained: dict[str, Trained]) -> None:
        self.trained = trained
        self.leads: dict[str, tuple[str, DeliveredMatches]] = {}

    def plan(
        self,
        state: State,
        documents: list[Document],
        profiles: list[Profile],
        stored: Reader,
        embedder: Embedder,
        *,
        deliver: bool,
    ) -> tuple[Plan | None, list[Match]]:
        """The plan that records the matches, if there are any to ``deliver``, and the matches."""
        batch = Incoming(state, *corpus_of(state, stored.header, documents, embedder))
        change = ChangeSet(stored.header.after_profile_change())
        matches: list[Match] = []
        order = {document.id: place for place, document in enumerate(documents)}
        names, analyzer = {profile.name for profile in profiles}, stored.header.settings.analyzer
        for gone in self.trained.keys() - names:
            del self.trained[gone]
            self.leads.pop(gone, None)
        for profile in profiles:
            trained = self._trained(profile, batch, stored)
            if trained.filter is None:
                continue
            scores, accepted, evidence = _decide(trained.filter, trained.ids, batch)
            places = np.flatnonzero(accepted)
            found = []
            for place, standing in zip(places.tolist(), batch.standings(places), strict=True):
                key, score = batch.corpus.ids[place], round(float(scores[place]), 6)
                example = trained.ids[evidence[place]] if evidence[place] >= 0 else None
                document, vector = documents[order[key]], batch.vectors[place : place + 1]
                why = reason(trained.filter, document, vector, score, example, analyzer)
                star = standing.home(state.cover, key)
                found.append(Match(key, profile.name, score, why, star, None))
            if found:
                arrival = np.argsort([order[match.id] for match in found])
                corpus, found = batch.corpus.take(places[arrival]), [found[i] for i in arrival]
                leads = self._leads(state, profile, stored)
                found = _flag_repeats(state, leads, found, corpus)
                token = change.header.token if deliver else profile.routed_token
                self.leads[profile.name] = token, leads
                if deliver:
                    change.profiles.append(_delivery(profile, found, corpus, token))
                matches += found
        matches.sort(key=lambda match: order[match.id])
        return Plan(change, state) if change.profiles else None, matches

    def _trained(self, profile: Profile, batch: Incoming, stored: Reader) -> Trained:
        known, rows = self.trained.get(profile.name), batch.state.hashes.size
        if not (known and known.token == profile.judged_token and rows <= GROWTH * known.rows):
            known = Trained(profile.judged_token, rows, *_train(profile, batch, stored))
            self.trained[profile.name] = known
        return known

    def _leads(self, state: State, profile: Profile, stored: Reader) -> DeliveredMatches:
        """Take a profile's earlier deliveries out of memory, or else read them."""
        seen, leads = self.leads.pop(profile.name, (None, None))
        if (
            leads is not None
            and seen == profile.routed_token
            and len(leads.ids) <= GROWTH * KEPT_DELIVERIES
        ):
            return leads
        records = stored.deliveries(profile.name)
        held, stars = to_corpus(records, stored.header.dimensions), [r["star"] for r in records]
        return DeliveredMatches(held.ids, stars, held.vectors(state.settings, state.vocabulary))


def _flag_repeats(
    state: State, leads: DeliveredMatches, found: list[Match], corpus: Corpus
) -> list[Match]:
    """The matches, each with the lead that it repeats. The others join the ``leads``."""
    vectors, stars = corpus.vectors(state.settings, state.vocabulary), [m.star for m in found]
    repeated = leads.sift(corpus.ids, stars, vectors, state.cover, _homes_now(state, leads))
    return [replace(match, repeats=lead) for match, lead in zip(found, repeated, strict=True)]


def _delivery(profile: Profile, found: list[Match], corpus: Corpus, token: str) -> ProfileChange:
    """Count the matches, and keep those that repeat nothing."""
    news = np.flatnonzero([not match.repeat for match in found])
    deliveries = [
        part | {"star": found[place].star, "position": profile.delivered + i}
        for i, (place, part) in enumerate(zip(news, to_properties(corpus.take(news)), strict=True))
    ]
    matched, delivered = profile.matched + len(found), profile.delivered + len(news)
    profile = replace(profile, matched=matched, delivered=delivered, routed_token=token)
    return ProfileChange(profile, deliveries=deliveries)


def _train(profile: Profile, batch: Incoming, stored: Reader) -> tuple[list[str], Filter | None]:
    """The judged ids and the filter. The judgements are weighed afresh, so they survive a refit."""
    state, cover = batch.state, batch.state.cover
    records = stored.judgements(profile.name)
    corpus = to_corpus(records, stored.header.dimensions)
    relevant = np.array([record["relevant"] for record in records], bool)
    founding = sum(record["position"] < profile.founding for record in records)
    vectors = corpus.vectors(state.settings, state.vocabulary)
    if not squared_norms(vectors)[relevant].any():
        return corpus.ids, None
    judged = Judgements(vectors, relevant, founding)
    if profile.method == STAR:
        return corpus.ids, StarFilter(judged)
    if profile.method != DEFAULT:
        return corpus.ids, CentroidFilter(
            judged, profile.method, profile.threshold, cover.threshold
        )
    rows, seeds = state.rows(corpus.ids), NO_ROWS
    unjudged = batch.others[~np.isin(cover.group(batch.others), cover.group(rows[rows >= 0]))]
    if corpus.ids[0] == QUERY:
        counts = corpus.counts[:1]
        query = Query(Terms(counts.indices, counts.data) if counts.nnz else None, vectors[:1])
        seeds = query_maker(state, stored).searcher.surest(query)
        seeds = seeds[np.isin(cover.group(seeds), cover.group(unjudged))]
    return corpus.ids, LearnedFilter(judged, cover, unjudged, seeds)


def _decide(by: Filter, judged: list[str], batch: Incoming) -> Verdicts:
    if not isinstance(by, StarFilter):
        return by.decide(batch.vectors)
    everyone = batch.standings(np.arange(len(batch.corpus.ids)))
    return by.decide(batch.vectors, everyone, batch.state.cover, batch.state.rows(judged))


def _homes_now(state: State, leads: DeliveredMatches) -> list[str]:
    """Each lead's home star today: its own if it is stored, or else that of its former center."""
    rows, homes = state.rows(leads.ids), list(leads.stars)
    rows = np.where(rows >= 0, rows, state.rows(leads.stars))
    held = np.flatnonzero(rows >= 0)
    for place, home in zip(held, state.names(state.cover.marks(rows[held]).home), strict=True):
        homes[place] = home
    return homes
