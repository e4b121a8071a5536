"""A snapshot holds nothing of removed documents, and yet serves as the state that it came from."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphstar.core.duplicates import fingerprints
from graphstar.core.growable import entries
from graphstar.core.online import NO_ROWS
from graphstar.document import Document
from graphstar.engine import snapshot
from graphstar.engine.erasure import erased
from graphstar.engine.queries import searcher_of
from graphstar.engine.state import State
from graphstar.pipeline.corpus import Corpus, id_hashes
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.search.lexical import Terms
from graphstar.search.ranking import Query
from graphstar.store.arrays import DocumentArrays

both_kinds = pytest.mark.parametrize("dense", [False, True], ids=["terms", "dense"])
UID = "erasure"


def chosen(dense):
    return Settings(threshold=0.4, model=VECTORS) if dense else Settings(threshold=0.15)


def arrays(contents, dense):
    """From ids and numbers. A number decides the content: 0 is none, and equal ones are copies."""
    documents, numbers = [], []
    for key, number in contents.items():
        draw = np.random.default_rng(number)
        names = [f"own{number}", *(f"t{term}" for term in draw.choice(8, 4, replace=False))]
        terms = dict(zip(names, draw.uniform(1, 9, 5).tolist(), strict=True)) if number else {}
        vector = draw.normal(size=6).astype(np.float32) * bool(number)
        documents.append(Document(key, terms=terms, vector=vector if dense else None))
        numbers.append(draw.integers(2**62, size=3))
    table, paths = np.reshape(numbers, (-1, 3)), np.ones((len(documents), 3), np.int32)
    corpus = Corpus.of(documents, chosen(dense), 6 * dense)
    return DocumentArrays(corpus, table[:, :2], table[:, 2] / 1e14, paths)


def built(count, dense):
    return State.build(arrays({f"d{n}": n for n in range(count)}, dense), chosen(dense))[0]


def update(state, removed, added, dense):
    rows = state.rows(sorted({*removed, *added}))
    return state.update(rows[rows >= 0], arrays(added, dense), math.inf)


def saved(state):
    snapshot.save(state, UID)
    return snapshot.snapshot_path(UID).read_bytes()


def traces(state, key):
    """The bytes that tell of one document, by their kind."""
    rows, cover = state.rows([key]), state.cover
    counts, vector = state.counts.matrix()[rows], state.vectors(rows)
    found = {
        "id": [np.frombuffer(key.encode(), f"S{len(key)}")],
        "hash": id_hashes([key]),
        "digests": state.digests.buffer[rows[0]],
        "date": state.days.buffer[rows],
        "own term": np.setdiff1d(counts.indices, state.vocabulary.keys),
        "counts": counts.data,
        "vector": vector[0] if isinstance(vector, np.ndarray) else vector.data,
        "fingerprint": fingerprints(vector),
        "norm": cover.index.norms.buffer[rows],
        "edges": entries(cover.adjacency, rows).weight,
    }
    if not isinstance(vector, np.ndarray):
        found["postings"] = np.float32(vector.data / np.sqrt(found["norm"]))
    return {kind: [value.tobytes() for value in values] for kind, values in found.items()}


def kinds_in(data, marks):
    return {kind for kind, values in marks.items() if any(value in data for value in values)}


@both_kinds
@pytest.mark.parametrize("replaced", [False, True], ids=["removed", "replaced"])
def test_no_byte_tells_of_a_document_that_is_gone(dense, replaced):
    state = built(30, dense)
    update(state, [], {"the-secret-one": 99}, dense)
    for number in range(100, 130):  # Lists outgrow their room, and leave copies of it behind.
        update(state, [], {f"d{number}": number}, dense)
    marks = traces(state, "the-secret-one")
    assert kinds_in(saved(state), marks) == set(marks)
    update(state, ["the-secret-one"], {"the-secret-one": 98} if replaced else {}, dense)
    before = pickle.dumps(state)
    assert kinds_in(saved(state), marks) == ({"id", "hash"} if replaced else set())
    assert pickle.dumps(state) == before


@both_kinds
def test_a_vector_stays_only_while_a_copy_shares_it(dense):
    state = built(30, dense)
    update(state, [], {"the-secret-one": 99, "copy": 99}, dense)
    marks = traces(state, "the-secret-one")
    update(state, ["the-secret-one"], {}, dense)
    assert kinds_in(saved(state), marks) & {"id", "hash", "vector"} == {"vector"}
    state = snapshot.load(UID)
    update(state, ["copy"], {}, dense)
    assert kinds_in(saved(state), marks) == set()


def test_a_state_with_no_dead_row_is_not_copied():
    state = built(5, False)
    assert erased(state) is state


def plain(value):
    if isinstance(value, tuple):
        return [plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def view(state, dense):
    """All that can be asked of a state: its documents, its cover, and some searches."""
    living, asked = state.cover.living(), arrays({"query": 3}, dense).corpus
    held, searcher = state.arrays(living), searcher_of(state)
    terms = Terms(asked.counts.indices, asked.counts.data)
    query = Query(terms, asked.vectors(state.settings, state.vocabulary))
    counts = held.corpus.counts
    return plain((
        (held.corpus.ids, counts.indptr, counts.indices, counts.data, held.corpus.dense, *held[1:]),
        (state.placements([f"d{n}" for n in range(12)]), state.distinct(), state.cover.edge_count),
        *(tuple(searcher.rank(query, way)) for way in ("auto", "cosine", "stairs", "best-star")),
    ))  # fmt: skip


IDS = st.integers(0, 11).map("d{}".format)
STEPS = st.tuples(st.sets(IDS, max_size=8), st.dictionaries(IDS, st.integers(0, 9), max_size=4))


@both_kinds
@settings(max_examples=20)
@given(steps=st.lists(STEPS, min_size=2, max_size=6))
def test_a_state_that_is_saved_and_loaded_at_every_step_behaves_like_the_live_one(dense, steps):
    live, loaded = built(8, dense), built(8, dense)
    for removed, added in steps:
        changes = [plain(update(state, removed, added, dense)) for state in (live, loaded)]
        assert changes[0] == changes[1]
        snapshot.save(loaded, UID)
        loaded = snapshot.load(UID)
        assert view(loaded, dense) == view(live, dense)


def test_a_snapshot_that_is_not_mapped_leaves_its_file_free(monkeypatch):
    monkeypatch.setattr(snapshot, "MAPPED", False)
    live = built(8, False)
    size = len(saved(live))
    loaded = snapshot.load(UID)
    with snapshot.snapshot_path(UID).open("r+b") as file:  # A mapping would show this.
        file.write(bytes(size))
    for state in (live, loaded):
        state.update(NO_ROWS, arrays({"d9": 9}, False), math.inf)
    assert view(loaded, False) == view(live, False)
    assert snapshot.load(UID) is None
