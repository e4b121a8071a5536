import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from graphstar.core import dense_join, sparse_join
from graphstar.core.adjacency import adjacency
from graphstar.core.join import join
from graphstar.core.similarity import MEASURES, TOLERANCE, as_vectors, similarities
from graphstar.errors import EdgeBudgetError
from graphstar.parallel import CORES
from graphstar.text.counts import term_matrix

both_kinds = pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])

values = st.sampled_from([0, 0, 0, 1, 1, 2, 3, -1, 2.0**-100, 2.0**100]) | st.floats(
    -4, 4, width=32
)
matrices = arrays(np.float32, st.tuples(st.integers(0, 24), st.integers(1, 12)), elements=values)


def all_pairs(vectors, measure="cosine"):
    a, b = np.triu_indices(vectors.shape[0], 1)
    return a, b, similarities(vectors, a, b, measure)


def assert_exact(vectors, threshold, measure, pairs):
    weight = pairs[2]
    wanted = (weight >= threshold - TOLERANCE) & (weight > 0)
    edges = join(vectors, threshold, measure)
    order = np.lexsort((edges.b, edges.a))
    for found, column in zip(edges, pairs, strict=True):
        np.testing.assert_array_equal(found[order], column[wanted])


def zipf_rows(count, length, seed=0):
    """Weighted terms, a few of them in most rows."""
    rng = np.random.default_rng(seed)
    terms = rng.zipf(1.3, count * length) % 3000
    weights = np.log(2 + terms) * rng.uniform(0.5, 2, len(terms))
    return as_vectors(sparse.coo_array((weights, (np.arange(count).repeat(length), terms))))


@both_kinds
@given(matrices, st.sampled_from(MEASURES), st.floats(1e-9, 1))
def test_edges_equal_brute_force(kind, matrix, measure, threshold):
    vectors = as_vectors(kind(matrix))
    assert_exact(vectors, threshold, measure, all_pairs(vectors, measure))


@both_kinds
@given(matrices, st.sampled_from(MEASURES), st.data())
def test_pairs_at_the_threshold_and_at_the_end_of_its_tolerance(kind, matrix, measure, data):
    vectors = as_vectors(kind(matrix))
    pairs = all_pairs(vectors, measure)
    weight = data.draw(st.sampled_from([*pairs[2][pairs[2] > 0], 1.0]))
    for above in (0, TOLERANCE - 1e-13, TOLERANCE + 1e-13):
        assert_exact(vectors, min(weight + above, 1), measure, pairs)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("length", [5, 80])
@pytest.mark.parametrize("negative_share", [0, 0.3])
@pytest.mark.parametrize("tile", [100, 4096])
def test_sparse_rows_over_many_tiles(monkeypatch, measure, length, negative_share, tile):
    monkeypatch.setattr(sparse_join, "_BUSY_TILE", tile)
    monkeypatch.setattr(sparse_join, "_QUIET_TILE", tile)
    vectors = zipf_rows(650, length)
    vectors.data[np.random.default_rng(1).random(vectors.nnz) < negative_share] *= -1
    pairs = all_pairs(vectors, measure)
    for weight in np.quantile(pairs[2], [0.7, 0.99, 0.9999], method="nearest"):
        assert_exact(vectors, min(weight + TOLERANCE, 1), measure, pairs)


def test_a_block_with_more_edges_than_one_batch():
    vectors = as_vectors(sparse.csr_array(np.random.default_rng(0).uniform(1, 2, (1200, 3))))
    edges = join(vectors, 0.5)
    assert len(set(zip(edges.a, edges.b, strict=True))) == len(edges.a) == 1200 * 1199 // 2


@pytest.mark.parametrize("rank", [2, 40])
def test_dense_rows_under_the_principal_component_bound(rank):
    """With rank 2 nothing is left beyond the leading components, so the bound has no room."""
    rng = np.random.default_rng(0)
    spectrum = rng.normal(size=(2100, rank)) / np.arange(1, rank + 1)
    vectors = as_vectors(spectrum @ np.linalg.qr(rng.normal(size=(40, 40))).Q[:rank])
    vectors[::50] = 0
    pairs = all_pairs(vectors)
    kernel = dense_join.DenseJoin(vectors, (vectors.astype(float) ** 2).sum(axis=1), 0.99)
    assert kernel.heads.shape[1] < 20
    for weight in np.quantile(pairs[2], [0.99, 0.997, 0.9999], method="nearest"):
        assert_exact(vectors, min(weight + TOLERANCE, 1), "cosine", pairs)


def test_long_rows_lose_no_edge_to_float32_rounding():
    vectors = as_vectors(sparse.csr_array(np.full((3, 300_000), 0.1)))
    assert join(vectors, 1.0).weight.tolist() == [1, 1, 1]


def test_dice_through_the_inverted_index():
    documents = [[1, 2, 5], [1, 2, 4, 5], [6], [3, 6], [3, 4, 6]]
    indptr = np.cumsum([0, *map(len, documents)])
    vectors = term_matrix(indptr, np.concatenate(documents) << 58, np.ones(indptr[-1]))
    found = {
        (a + 1, b + 1): weight for a, b, weight in zip(*join(vectors, 0.01, "dice"), strict=True)
    }
    assert found == pytest.approx(
        {(1, 2): 6 / 7, (2, 5): 2 / 7, (3, 4): 2 / 3, (3, 5): 2 / 4, (4, 5): 4 / 5}
    )


def test_stored_zeros_link_nothing():
    vectors = term_matrix([0, 2, 4, 5], [1, 2, 1, 3, 1], [0, 1, 0, 1, 0])
    assert len(join(vectors, 1e-9).a) == 0


@both_kinds
def test_the_budget_is_the_most_edges_allowed(kind):
    vectors = as_vectors(kind(np.ones((200, 2))))
    assert join(vectors, 1.0, max_edges=19_900).weight.tolist() == [1] * 19_900
    with pytest.raises(EdgeBudgetError):
        join(vectors, 1.0, max_edges=19_899)


@both_kinds
def test_blocks_full_of_edges_stop_in_bounded_memory(kind):
    vectors = as_vectors(kind(np.random.default_rng(0).uniform(1, 2, (30_000, 2))))
    join(vectors[:9], 0.5)
    tracemalloc.start()
    with pytest.raises(EdgeBudgetError):
        join(vectors, 0.5, max_edges=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # All the edges would take 7 GB.
    assert peak < 20e6 * (CORES + 1)


@given(st.sets(st.frozensets(st.integers(0, 9), min_size=2, max_size=2)), st.randoms())
def test_the_adjacency_is_symmetric_and_sorted(pairs, random):
    a, b = np.array([random.sample(sorted(pair), 2) for pair in pairs], int).reshape(-1, 2).T
    weight = np.arange(1.0, len(a) + 1)
    matrix = np.zeros((10, 10))
    matrix[a, b] = matrix[b, a] = weight
    expected = sparse.csr_array(matrix)
    np.testing.assert_equal(
        adjacency(10, a, b, weight), (expected.indptr, expected.indices, expected.data)
    )
