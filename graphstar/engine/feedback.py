"""Plans the change that judgements make to a profile."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphstar.document import Document
from graphstar.engine.comparison import corpus_of
from graphstar.engine.plan import Plan
from graphstar.engine.queries import make_queries, searcher_of
from graphstar.engine.state import State
from graphstar.errors import InputError, NotFoundError
from graphstar.files.values import brief
from graphstar.interface import either
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.progress import counted, log
from graphstar.search.ranking import Query
from graphstar.search.scoring import centroid, unit_scales
from graphstar.store.arrays import to_properties
from graphstar.store.changeset import ChangeSet
from graphstar.store.profiles import QUERY, Profile, ProfileChange
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.counts import term_matrix


class Feedback(NamedTuple):
    """Verdicts by id, the documents that came with them, and the ids whose verdicts are to go."""

    verdicts: dict[str, bool]
    documents: list[Document]
    forgotten: list[str]
    queries: list[Document]  # a new profile's query, if it has one


def plan_feedback(
    state: State, feedback: Feedback, profile: Profile, stored: Reader, embedder: Embedder
) -> tuple[Plan, Profile]:
    """The plan, and the profile as it will be."""
    queries = make_queries(state, feedback.queries, stored, embedder) if feedback.queries else []
    judgements = [_as_judgement(state, query) for query in queries]
    earlier, brought = stored.verdicts(profile.name), {one.id for one in feedback.documents}
    keys = [key for key in feedback.verdicts if key not in brought]
    rows = state.rows(keys)
    for key, row in zip(keys, rows.tolist(), strict=True):
        if row < 0 and key not in earlier:
            raise NotFoundError(
                f"There is no document {brief(key)} in {stored.header.name!r}. To judge one that "
                f"was only routed, name its file with {either('`source`', '--from')}."
            )
    corpus = corpus_of(state, stored.header, feedback.documents, embedder)[0]
    parts = {
        part["id"]: part
        for part in to_properties(corpus.then(state.arrays(rows[rows >= 0]).corpus))
    }
    judgements += [
        parts.get(key, {"id": key}) | {"relevant": verdict}
        for key, verdict in feedback.verdicts.items()
    ]
    if unknown := [key for key in feedback.forgotten if earlier.pop(key, None) is None]:
        log.warning(f"No judgement to forget for {counted(len(unknown), 'id')}: {brief(unknown)}.")
    for position, judgement in enumerate(judgements, profile.position):
        judgement["position"] = position
    verdicts, header = (
        [*(earlier | feedback.verdicts).values()],
        stored.header.after_profile_change(),
    )
    profile = replace(
        profile,
        relevant=sum(verdicts),
        irrelevant=verdicts.count(False),
        position=profile.position + len(judgements),
        judged_token=header.token,
    )
    change = ChangeSet(header, profiles=[ProfileChange(profile, judgements, feedback.forgotten)])
    return Plan(change, state), profile


def _as_judgement(state: State, query: Query) -> Properties:
    """The query as a relevant document. With no model to embed it, its best hits stand in."""
    keys, counts = query.terms or ((), ())
    vector = query.vector
    if vector is None:
        vector = centroid(state.vectors(searcher_of(state).surest(query)))
    if not (vector.any() if isinstance(vector, np.ndarray) else vector.nnz):
        raise InputError("The query has nothing that a document could match. Reword it.")
    dense = vector * unit_scales(vector) if isinstance(vector, np.ndarray) else np.empty((1, 0))
    corpus = Corpus([QUERY], term_matrix([0, len(keys)], keys, counts), dense)
    return to_properties(corpus)[0] | {"relevant": True}
