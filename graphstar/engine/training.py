"""Gives each profile the filter that follows from what is stored, whichever process asks.

A filter depends on the judgements, the fit and, by the default method, the presumed documents.
Those are kept with the profile. While they are out of date, they are chosen from the collection as
it is, so that a dry run comes to the same ones as the delivery that stores them.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64

from graphstar.core.online import NO_ROWS
from graphstar.core.similarity import squared_norms
from graphstar.engine.queries import searcher_of
from graphstar.engine.state import Stamp, State
from graphstar.filtering.classic import CentroidFilter, StarFilter
from graphstar.filtering.judgements import Judgements
from graphstar.filtering.learned import LinearFilter
from graphstar.filtering.methods import DEFAULT, STAR
from graphstar.filtering.presumptions import presume
from graphstar.filtering.reasons import Filter
from graphstar.filtering.steady import SteadySearcher
from graphstar.search.lexical import Terms
from graphstar.search.ranking import Query
from graphstar.store.arrays import to_corpus
from graphstar.store.header import Header
from graphstar.store.profiles import QUERY, Profile
from graphstar.store.reader import Reader

# Presumptions are chosen anew once the collection has grown, or they have dwindled, by this share.
TURNOVER = 0.25


class Trained(NamedTuple):
    """A ``profile`` with presumptions that are up to date, its judged ``ids``, and its filter."""

    profile: Profile
    ids: list[str]
    filter: Filter | None  # none while nothing is judged relevant


@dataclass
class Lesson:
    """A profile's judgements as weighed under one fit, and what was last computed from them."""

    basis: str  # names the judgements and the fit
    ids: list[str]
    judged: Judgements
    query: Query | None
    filter: Filter | None = None
    taught: tuple[bytes, ...] = ()  # the presumptions that the filter has learned from
    chosen: tuple[Stamp, tuple[bytes, bytes]] | None = None  # a commit, and its presumptions

    @classmethod
    def read(
        cls, basis: str, profile: Profile, state: State, header: Header, stored: Reader
    ) -> Self:
        """The judgements are weighed afresh, so they survive a refit."""
        records = stored.judgements(profile.name)
        corpus = to_corpus(records, header.dimensions)
        relevant = np.array([record["relevant"] for record in records], bool)
        founding = sum(record["position"] < profile.founding for record in records)
        vectors, query = corpus.vectors(state.settings, state.vocabulary), None
        if corpus.ids[:1] == [QUERY]:
            counts = corpus.counts[:1]
            query = Query(Terms(counts.indices, counts.data) if counts.nnz else None, vectors[:1])
        return cls(basis, corpus.ids, Judgements(vectors, relevant, founding), query)


class Trainer:
    """Trains filters, and keeps them under all that they depend on.

    Nothing is kept under a state's identity or its row numbers, so a filter outlives a plan that is
    thrown away together with its state.
    """

    def __init__(self) -> None:
        self._lessons: dict[str, Lesson] = {}

    def train(
        self, profiles: list[Profile], fit: str, state: State, header: Header, stored: Reader
    ) -> list[Trained]:
        """The filters for the collection that ``state`` and ``header`` show, under its ``fit``."""
        known = self._lessons
        self._lessons = {one.name: known[one.name] for one in profiles if one.name in known}
        trained = []
        for profile in profiles:
            basis, lesson = f"{profile.judged_token} {fit}", self._lessons.get(profile.name)
            if lesson is None or lesson.basis != basis:
                lesson = Lesson.read(basis, profile, state, header, stored)
                self._lessons[profile.name] = lesson
            trained.append(_trained(profile, lesson, state, header))
        return trained


def _trained(profile: Profile, lesson: Lesson, state: State, header: Header) -> Trained:
    judged = lesson.judged
    if lesson.filter is None and not squared_norms(judged.vectors)[judged.relevant].any():
        return Trained(profile, lesson.ids, None)
    if profile.method == DEFAULT:
        if _is_due(profile, lesson, state, header):
            near, far = _chosen(lesson, state)
            profile = replace(
                profile, basis=lesson.basis, presumed_among=header.documents, near=near, far=far
            )
        rows = _rows(state, profile.near), _rows(state, profile.far)
        taught = tuple(_named(state, part) for part in rows)
        if lesson.filter is None or lesson.taught != taught:
            lesson.filter, lesson.taught = LinearFilter(judged, *map(state.vectors, rows)), taught
    elif lesson.filter is None:
        lesson.filter = (
            StarFilter(judged)
            if profile.method == STAR
            else CentroidFilter(judged, profile.method, profile.threshold, state.cover.threshold)
        )
    return Trained(profile, lesson.ids, lesson.filter)


def fit_digest(state: State) -> str:
    """Names all that decides the vectors of given terms, and which vectors are neighbours."""
    vocabulary, cover = state.vocabulary, state.cover
    facts = vocabulary.documents, state.settings.weighting, float(cover.threshold), cover.measure
    digest = xxh3_64(" ".join(map(str, facts)).encode())
    digest.update(np.ascontiguousarray(vocabulary.keys, "<i8").data)
    digest.update(np.ascontiguousarray(vocabulary.frequencies, "<i4").data)
    return digest.hexdigest()


def _is_due(profile: Profile, lesson: Lesson, state: State, header: Header) -> bool:
    if profile.basis != lesson.basis or header.documents > (1 + TURNOVER) * profile.presumed_among:
        return True
    named = profile.near + profile.far
    return len(_rows(state, named)) < (1 - TURNOVER) * len(_pairs(named))


def _chosen(lesson: Lesson, state: State) -> tuple[bytes, bytes]:
    """The documents to presume relevant and irrelevant now. A commit's are chosen only once."""
    if state.stamp and lesson.chosen and lesson.chosen[0] == state.stamp:
        return lesson.chosen[1]
    cover, distinct, judged = state.cover, state.distinct(), state.rows(lesson.ids)
    unjudged = distinct[~np.isin(cover.group(distinct), cover.group(judged[judged >= 0]))]
    seeds = NO_ROWS
    if lesson.query and len(unjudged):
        seeds = SteadySearcher(searcher_of(state)).surest(lesson.query)
        seeds = seeds[np.isin(cover.group(seeds), cover.group(unjudged))]
    near, far = presume(lesson.judged, cover, unjudged, seeds)
    chosen = _named(state, near), _named(state, far)
    lesson.chosen = (state.stamp, chosen) if state.stamp else None
    return chosen


def _named(state: State, rows: np.ndarray) -> bytes:
    """Some rows as a profile keeps them: by the hashes of each one's id and of its content."""
    pairs = np.column_stack([state.hashes.buffer[rows], state.digests.buffer[rows, 0]])
    return pairs.astype("<i8").tobytes()


def _pairs(named: bytes) -> np.ndarray:
    return np.frombuffer(named, "<i8").reshape(-1, 2)


def _rows(state: State, named: bytes) -> np.ndarray:
    """The rows of those ``named`` documents that have been neither removed nor rewritten."""
    hashes, contents = _pairs(named).T
    rows = state.directory.get(hashes.copy()).astype(np.int64)
    held = rows >= 0
    return rows[held][state.digests.buffer[rows[held], 0] == contents[held]]
