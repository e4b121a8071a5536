"""``StarClustering`` and ``similarity_graph``."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphstar


@parametrize_with_checks([graphstar.StarClustering()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.coo_array])
def test_the_graph_equals_brute_force(kind):
    X = np.random.default_rng(0).integers(0, 3, (150, 5)).astype(float)
    X[7] = 0
    cosines = cosine_similarity(X) - 2 * np.eye(len(X))
    graph = graphstar.similarity_graph(kind(X), threshold=0.5)
    assert graph.format == "csr" and graph.has_canonical_format
    assert np.allclose(graph.toarray(), np.where(cosines >= 0.5 - 1e-6, cosines, 0), atol=1e-9)


def test_ties_go_to_the_smaller_row():
    angles = np.radians([60, 30, 0, 90, 30])
    model = graphstar.StarClustering(threshold=0.8).fit(np.c_[np.cos(angles), np.sin(angles)])
    assert model.cluster_centers_indices_.tolist() == [0, 2]
    assert (model.labels_.tolist(), model.degrees_.tolist()) == ([0, 0, 1, 0, 0], [3, 3, 2, 1, 3])
    assert model.stars_ == [[0], [0, 1], [1], [0], [0, 1]]


@pytest.mark.parametrize("threshold", [0, -1, 1.5, float("nan"), "high"])
def test_a_bad_threshold_is_refused(threshold):
    with pytest.raises(ValueError, match=r"\(0, 1\]"):
        graphstar.StarClustering(threshold).fit([[1.0]])
    with pytest.raises(ValueError, match=r"\(0, 1\]"):
        graphstar.similarity_graph([[1.0]], threshold)
