"""The offline cover against its definition and RDKit, and the online cover against the offline."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit.ML.Cluster import Butina
from scipy import sparse

from graphstar.core.cover import offline_cover, overlapping_stars
from graphstar.core.duplicates import carriers
from graphstar.core.graph import Edges, Graph
from graphstar.core.join import join
from graphstar.core.online import OnlineCover
from graphstar.core.probe import NoRoomError
from graphstar.core.similarity import MEASURES
from graphstar.text.counts import term_matrix

NOTHING = np.empty(0, np.int64)


def plain_graph(network):
    pairs = np.array(list(network.edges), np.int32).reshape(-1, 2)
    edges = Edges(pairs[:, 0].copy(), pairs[:, 1].copy(), np.full(len(pairs), 0.5))
    return Graph.of(np.arange(len(network), dtype=np.int32), edges)


def as_kind(rows, dense, width=5):
    matrix = np.array(rows, np.float32).reshape(-1, width)
    rows = sparse.csr_array(matrix)
    return matrix if dense else term_matrix(rows.indptr, rows.indices, rows.data)


@given(st.integers(1, 40), st.floats(0, 0.5), st.integers(0, 10_000))
def test_centers_equal_butina(count, density, seed):
    network = nx.gnp_random_graph(count, density, seed)
    # Butina breaks ties towards the highest index, so it sees the rows in reverse.
    distances = 1 - nx.to_numpy_array(network, nodelist=range(count)[::-1]) - np.eye(count)
    lower = distances[np.tril_indices(count, -1)].tolist()
    clusters = Butina.ClusterData(lower, count, 0.5, isDistData=True, reordering=False)
    found = np.flatnonzero(offline_cover(plain_graph(network)).center)
    assert set(found) == {count - 1 - cluster[0] for cluster in clusters}


def test_stars_overlap_and_homes_do_not():
    graph = plain_graph(nx.path_graph(5))
    cover = offline_cover(graph)
    assert overlapping_stars(graph, cover.center) == [[1], [1], [1, 3], [3], [3]]
    assert cover.home.tolist() == [1, 1, 1, 3, 3]


IDS = st.sampled_from(
    ["a", "ab", "b", "B", "c", "d", "e", "é", "\uffff", "😀", "1", "10", "2", "z"]
)
STEP = st.dictionaries(IDS, st.none() | st.tuples(*[st.integers(0, 2)] * 5), max_size=5)


@settings(max_examples=300)
@given(
    st.lists(STEP, max_size=20),
    st.sampled_from([0.3, 0.5, 0.5**0.5, 0.8, 1.0]),
    st.sampled_from(MEASURES),
    st.booleans(),
)
def test_every_step_equals_the_offline_cover(steps, threshold, measure, dense):
    online, rows, held = OnlineCover(threshold, measure, 5 * dense), {}, {}
    for step in steps:
        removed = np.array([rows.pop(key) for key in step if key in rows], np.int64)
        held = {key: vector for key, vector in (held | step).items() if vector is not None}
        new = [key for key in step if key in held]
        change = online.update(removed, new, as_kind([held[key] for key in new], dense))
        rows.update(zip(new, change.added, strict=True))

        ids = sorted(held)
        vectors = as_kind([held[key] for key in ids], dense)
        # No duplicate is held once here, so this also checks that doing so changes nothing.
        edges = join(vectors, threshold, measure)
        expected = offline_cover(Graph.of(np.arange(len(ids), dtype=np.int32), edges))
        marks = online.marks(np.array([rows[key] for key in ids], np.int64))
        assert marks.degree.tolist() == expected.degree.tolist()
        assert marks.center.tolist() == expected.center.tolist()
        assert online.ids.take(marks.home) == [ids[home] for home in expected.home]
        assert marks.similarity.tolist() == expected.similarity.tolist()
        carries = carriers(vectors) == np.arange(len(ids))
        assert online.edge_count == (carries[edges.a] & carries[edges.b]).sum()


@pytest.mark.parametrize(
    "network",
    [
        nx.path_graph(60),
        nx.cycle_graph(61),
        nx.complete_graph(12),
        nx.random_regular_graph(3, 40, 1),
    ],
    ids=["path", "cycle", "clique", "regular"],
)
def test_regular_graphs_reach_the_unique_cover(network):
    vectors = nx.incidence_matrix(network).toarray().astype(np.float32, order="C")
    online = OnlineCover(0.05, dimensions=vectors.shape[1])
    order = np.random.default_rng(0).permutation(len(network))
    for node in order:
        online.update(NOTHING, [f"{node:03}"], vectors[[node]])
    numbered = nx.convert_node_labels_to_integers(network)
    expected = offline_cover(plain_graph(numbered)).center[order]
    assert online.marks(online.living()).center.tolist() == expected.tolist()


def test_a_batch_past_the_budget_is_refused():
    vectors = 1 + np.random.default_rng(0).random((600, 8), np.float32)
    with pytest.raises(NoRoomError):
        OnlineCover(0.5, dimensions=8).update(NOTHING, [str(i) for i in range(600)], vectors, 1000)
