"""Puts batches of documents to the profiles' filters, and plans the deliveries."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.core.online import NO_ROWS
from graphstar.document import Document
from graphstar.engine.comparison import corpus_of
from graphstar.engine.state import State
from graphstar.engine.training import Trained, Trainer, fit_digest
from graphstar.filtering.classic import StarFilter
from graphstar.filtering.judgements import Verdicts
from graphstar.filtering.reasons import Filter, reason
from graphstar.filtering.repeats import DeliveredMatches
from graphstar.filtering.star import CoverPosition, standings, stored_standing
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.results import Match
from graphstar.store.arrays import to_corpus, to_properties
from graphstar.store.header import Header
from graphstar.store.profiles import KEPT_DELIVERIES, Profile, ProfileChange
from graphstar.store.reader import Reader

# Leads that no longer count stay in memory until they make up this share of those that do.
SPARE_LEADS = 0.25


class Routed(NamedTuple):
    """A batch's matches, and the changes that would deliver them."""

    matches: list[Match]
    changes: list[ProfileChange]


class Incoming:
    """Arriving documents, with the ``state`` and ``header`` of the collection that they meet.

    In ``corpus``, those that the collection holds come first, and have ``rows``.
    """

    def __init__(
        self, state: State, header: Header, documents: Sequence[Document], embedder: Embedder
    ) -> None:
        self.state, self.header, self.documents = state, header, documents
        self.order = {document.id: place for place, document in enumerate(documents)}
        self.corpus, held = corpus_of(state, header, documents, embedder)
        self.rows = state.rows(self.corpus.ids[:held])
        self.vectors = self.corpus.vectors(state.settings, state.vocabulary)

    def standings(self, places: np.ndarray) -> list[CoverPosition]:
        """Where the documents at some ascending places stand, or would."""
        cover, outside = self.state.cover, places[places >= len(self.rows)]
        held = [stored_standing(cover, row) for row in self.rows[places[places < len(self.rows)]]]
        ids = [self.corpus.ids[place] for place in outside]
        return held + standings(cover, ids, self.vectors[outside])


class Router:
    """Keeps a collection's filters and deliveries in memory.

    Each is kept under what it was made from, so nothing is wrong after a plan is thrown away.
    """

    def __init__(self) -> None:
        self._trainer = Trainer()
        self._leads: dict[str, tuple[tuple[str, str], DeliveredMatches]] = {}

    def route(
        self,
        batch: Incoming,
        profiles: list[Profile],
        stored: Reader,
        unsent: Sequence[ProfileChange] = (),
    ) -> Routed:
        """The matches in the order of the batch, and changes under the token of its header.

        ``unsent`` are the changes of a dry run's earlier batches, which count as delivered.
        """
        state, token, fit = batch.state, batch.header.token, fit_digest(batch.state)
        routed = Routed([], [])
        for gone in self._leads.keys() - {profile.name for profile in profiles}:
            del self._leads[gone]
        all_trained = self._trainer.train(profiles, fit, state, batch.header, stored)
        for before, trained in zip(profiles, all_trained, strict=True):
            change, (found, corpus) = ProfileChange(trained.profile), _matches(trained, batch)
            if found:
                leads = self._take_leads(before, unsent, fit, batch, stored)
                found = _flag_repeats(state, leads, found, corpus)
                change = _delivery(trained.profile, found, corpus, token)
                self._leads[before.name] = (token, fit), leads
                routed.matches.extend(found)
            if change.profile != before:
                routed.changes.append(replace(change, before=before))
        routed.matches.sort(key=lambda match: batch.order[match.id])
        return routed

    def _take_leads(
        self,
        profile: Profile,
        unsent: Sequence[ProfileChange],
        fit: str,
        batch: Incoming,
        stored: Reader,
    ) -> DeliveredMatches:
        """Take a profile's earlier deliveries out of memory, or else read them."""
        own = [one for one in unsent if one.profile.name == profile.name and _has_matches(one)]
        token = (own[-1].profile if own else profile).routed_token
        seen, leads = self._leads.pop(profile.name, (None, None))
        if leads and seen == (token, fit) and len(leads.ids) <= (1 + SPARE_LEADS) * KEPT_DELIVERIES:
            return leads
        records = stored.deliveries(profile.name) + [new for one in own for new in one.deliveries]
        records, state = records[-KEPT_DELIVERIES:], batch.state
        held, stars = to_corpus(records, batch.header.dimensions), [r["star"] for r in records]
        return DeliveredMatches(held.ids, stars, held.vectors(state.settings, state.vocabulary))


def _has_matches(change: ProfileChange) -> bool:
    return change.before is not None and change.profile.matched > change.before.matched


def _matches(trained: Trained, batch: Incoming) -> tuple[list[Match], Corpus]:
    """What a filter accepts, in the order of arrival, and those documents' arrays."""
    if trained.filter is None:
        return [], batch.corpus.take(NO_ROWS)
    scores, accepted, evidence = _decide(trained.filter, trained.ids, batch)
    places, analyzer, found = np.flatnonzero(accepted), batch.header.settings.analyzer, []
    for place, standing in zip(places.tolist(), batch.standings(places), strict=True):
        key, score = batch.corpus.ids[place], round(float(scores[place]), 6)
        example = trained.ids[evidence[place]] if evidence[place] >= 0 else None
        document, vector = batch.documents[batch.order[key]], batch.vectors[place : place + 1]
        why = reason(trained.filter, document, vector, score, example, analyzer)
        star = standing.home(batch.state.cover, key)
        found.append(Match(key, trained.profile.name, score, why, star, None))
    arrival = np.argsort([batch.order[match.id] for match in found])
    return [found[i] for i in arrival], batch.corpus.take(places[arrival])


def _flag_repeats(
    state: State, leads: DeliveredMatches, found: list[Match], corpus: Corpus
) -> list[Match]:
    """The matches, each with the lead that it repeats. The others join the ``leads``."""
    vectors, stars = corpus.vectors(state.settings, state.vocabulary), [m.star for m in found]
    now = _homes_now(state, leads)
    repeated = leads.sift(corpus.ids, stars, vectors, state.cover, now, KEPT_DELIVERIES)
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
