"""At every commit of big work, with small updates in between, the cover is the offline one."""

import itertools
import random

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphstar
from graphstar.engine import graph_changes
from graphstar.store import changeset
from tests.faults.scenarios import SIZE, picture, populate, query, records, small_batches, stepping
from tests.faults.victims import ROUNDS

NODES = """MATCH (d:StarDocument {collection: $collection})
RETURN d.id, d.degree, d.center, d.star, [(d)-[:DUPLICATE_OF]->(o) | o.id],
  [(d)-[r:SIMILAR]->(o) | [o.id, r.weight]]"""
EDGES = "MATCH (:StarDocument {collection: $collection})-[r:SIMILAR]->() RETURN elementId(r)"
HEADER = "MATCH (c:StarCollection {name: $collection}) RETURN c.state, c.threshold, c._token"
MARKS = ("id", "degree", "center", "star", "similarity")
FIRST = 30


def stored_graph(collection):
    """The documents' graph, copies included, after checking its marks against the definition."""
    nodes = query(collection, NODES)
    [(state, threshold, _)] = query(collection, HEADER)
    assert state == "ready"
    members = {key: [key] for key, *_, carriers, _ in nodes if not carriers}
    for key, *_, carriers, _ in nodes:
        members.get(carriers[0], []).append(key) if carriers else None
    graph = nx.Graph()
    graph.add_nodes_from(key for key, *_ in nodes)
    for key, *_, edges in nodes:
        graph.add_edges_from(itertools.combinations(members.get(key, ()), 2), weight=1.0)
        for other, weight in edges:
            assert weight >= threshold - 1e-6
            graph.add_edges_from(itertools.product(members[key], members[other]), weight=weight)
    centers = set()
    for key in sorted(graph, key=lambda key: (-graph.degree(key), key)):
        if centers.isdisjoint(graph[key]):
            centers.add(key)
    for key, degree, center, star, *_ in nodes:
        homes = [
            (-graph[key][other]["weight"], other) for other in centers.intersection(graph[key])
        ]
        assert (degree, center) == (graph.degree(key), key in centers)
        assert star == (key if center else min(homes)[1])
    return graph


def text(seed):
    """From so few words that copies are common, and more so under binary weights."""
    draw = random.Random(seed % 45)
    return " ".join(f"w{draw.randrange(9)}x" for _ in range(draw.randrange(5)))


def given_records(numbers, edition=0):
    return [{"id": f"d{n}", "text": text(n + 7 * edition)} for n in numbers]


WORK = {
    "doubling": lambda c: c.add(given_records(range(25, 2 * FIRST + 15), 1), confirm=True),
    "sync": lambda c: c.add(given_records(range(8, 40), 2), sync=True, confirm=True),
    "halving": lambda c: c.remove(f"d{n}" for n in range(0, FIRST, 2)),
    "lower": lambda c: c.rebuild(threshold=0.3),
    "binary": lambda c: c.rebuild(threshold=0.7, weighting="binary", measure="jaccard"),
    "recount": lambda c: c.rebuild(stop_words=["w1x", "w2x"]),
    "level": lambda c: c.refresh_topics(level=3),
}
SMALL = st.none() | st.tuples(st.integers(0, 2 * FIRST), st.none() | st.integers(0, 44))


@pytest.mark.parametrize("name", WORK)
def test_small_updates_between_the_steps(name, connect, monkeypatch):
    monkeypatch.setattr(graph_changes, "ALWAYS_REFIT", 0)

    @settings(max_examples=1 + int(ROUNDS or 0) // 20, database=None)
    @given(st.lists(SMALL, min_size=12, max_size=12), st.randoms(use_true_random=False))
    def check(updates, draw):
        # The simplest example, which Hypothesis tries first, would have no update at all.
        shuffled = random.Random(name)
        updates = [
            one or (shuffled.randrange(40), shuffled.choice([None, 3, 12])) for one in updates
        ]
        with connect() as big, connect(big.name) as eager, connect(big.name) as lagging:
            big.add(given_records(range(FIRST)), threshold=0.5, language="none")
            big.rename_topic(1, "Named")
            for other in (eager, lagging):
                other.search("w0x")
            tokens, said = set(), {}

            def between(step):
                token = step == "committed" and query(big, HEADER)[0][2]
                if not (token and token not in tokens and eager.status()["unfinished"]):
                    return
                stored_graph(big)
                assert eager.verify().problems == []
                if updates and draw.random() < 0.8:
                    number, seed = updates.pop()
                    key, writer = f"d{number}", eager if len(updates) % 4 else lagging
                    said[key] = None if seed is None else text(seed)
                    record = {"id": key, "text": said[key]}
                    writer.remove([key]) if seed is None else writer.add([record], confirm=True)
                    stored_graph(big)
                tokens.update([token, query(big, HEADER)[0][2]])

            with small_batches(30 if name == "level" else 120), stepping(between):
                WORK[name](big)
            assert len(tokens) > 2, "the work took no steps"
            rows = picture(big).rows
            held = {row["id"]: row["text"] or "" for row in rows}
            assert {key: held.get(key) for key in said} == said
            # The others have followed by the log alone, and must have come to the same state.
            for other in (eager, lagging):
                state = other._client.compute(other._client.state)
                places = [place._asdict() for place in state.placements(list(held))]
                assert [[p[m] for m in MARKS] for p in places] == [
                    [r[m] for m in MARKS] for r in rows
                ]

    check()


def test_a_refit_never_takes_away_an_edge_that_stays(collection, connect):
    populate(collection)
    collection.add(records(range(SIZE, SIZE + 80), edition=1), refit=False)
    graphs = [stored_graph(collection)]

    def look(step):
        if step == "committed":
            graphs.append(stored_graph(collection))

    with small_batches(800), stepping(look):
        collection.rebuild(threshold=0.6)
    staying = [edge for edge in graphs[0].edges if graphs[-1].has_edge(*edge)]
    assert len({graph.size() for graph in graphs}) > 3
    assert staying and all(graph.has_edge(*edge) for graph in graphs for edge in staying)
    fresh = graphstar.cluster(
        records(range(SIZE)) + records(range(SIZE, SIZE + 80), edition=1), threshold=0.6
    )
    expected = sorted([row[name] for name in MARKS] for row in fresh.rows())
    assert [[row[name] for name in MARKS] for row in collection.export()] == expected


def test_rebuilding_an_unchanged_collection_writes_no_edge_and_no_document(collection, monkeypatch):
    collection.add(records(range(SIZE)))
    before, written, sections = query(collection, EDGES), [], changeset.ChangeSet.sections
    monkeypatch.setattr(
        changeset.ChangeSet,
        "sections",
        lambda *both: written.append(sections(*both)) or written[-1],
    )
    assert collection.rebuild().refitted
    assert written
    assert [
        name for one in written for name in one if name in ("keys", "topics") and one[name]
    ] == []
    assert query(collection, EDGES) == before
