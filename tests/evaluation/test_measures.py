import numpy as np
import pytest

import graphstar
from graphstar.core.satellites import expected, lower_bound
from graphstar.evaluation import best_cluster
from graphstar.evaluation.best_cluster import best_clusters, e_measure
from graphstar.evaluation.detection import detection_curve, detection_rates
from graphstar.evaluation.online import growth, stream
from graphstar.evaluation.study import label_matrix


def test_the_papers_satellites():
    assert lower_bound(0.75, 0.85) == pytest.approx(0.2891, abs=5e-5)
    assert expected(0.75, 0.85, 0.7) == pytest.approx(0.7810, abs=5e-5)


def test_e_of_the_papers_mean_precisions_and_recalls():
    p, r = np.array([[0.77, 0.78, 0.83, 0.84], [0.54, 0.51, 0.44, 0.41]])
    # The paper prints p, r and E to two decimals each.
    assert e_measure(p, r) == pytest.approx([0.37, 0.39, 0.43, 0.45], abs=0.007)
    assert (e_measure(1.0, 1.0), e_measure(0.0, 0.0)) == (0, 1)


def test_e_of_the_means_is_not_the_mean_of_e():
    truth = label_matrix([["a"], ["a"], ["a"], ["a", "b"], [], []])
    found = best_clusters(truth, map(np.array, ([0, 1], [3, 4, 5], [4])))
    assert (found.precision.tolist(), found.recall.tolist()) == ([1, 1 / 3], [1 / 2, 1])
    wanted = {"p": 2 / 3, "r": 3 / 4, "E": 5 / 17, "mean_E": 5 / 12}
    assert found.summary() == pytest.approx(wanted)


def test_best_clusters_equal_a_search_through_sets(monkeypatch):
    monkeypatch.setattr(best_cluster, "GROUPS_AT_ONCE", 7)
    random = np.random.default_rng(0)
    labels = [list(random.choice(list("abcde"), row % 3, replace=False)) for row in range(50)]
    groups = [random.choice(50, size, replace=False) for size in range(1, 40)]
    classes = [{row for row in range(50) if name in labels[row]} for name in "abcde"]
    wanted = [min(1 - 2 * len(c & set(g)) / (len(c) + len(g)) for g in groups) for c in classes]
    assert best_clusters(label_matrix(labels), groups).e == pytest.approx(wanted)


def test_detection_rates_and_cost():
    rates = detection_rates(list("aabacb"), [1, 0, 0, 1, 1, 1])
    assert rates[:2] == pytest.approx((1 / 3, 2 / 3))
    assert rates.cost == pytest.approx(1 / 3 + 4.9 * 2 / 3)
    assert detection_rates([], []).cost == 0


def test_each_point_of_the_detection_curve_is_that_of_its_flags():
    labels, novelty = list("aabacb"), np.array([1, 0.2, 0.6, 0.6, 0.9, 0.1])
    curve = detection_curve(labels, novelty)
    assert [point.threshold for point in curve] == [0.1, 0.2, 0.6, 0.9, 1, np.inf]
    for point in curve:
        assert point[:2] == detection_rates(labels, novelty >= point.threshold)[:2]


@pytest.mark.parametrize("novelty", [[1], [1, np.nan]])
def test_detection_needs_a_score_for_each_label(novelty):
    with pytest.raises(graphstar.InputError, match="each of 2 labels"):
        detection_curve(["a", "b"], novelty)


def test_broken_stars_are_the_centers_that_each_offline_cover_loses():
    vectors = np.random.default_rng(1).normal(size=(60, 4)).astype(np.float32)
    vectors[50:] = vectors[:10]
    order, before, broken = np.random.default_rng(3).permutation(60), set(), []
    for count in range(1, 61):
        records = [{"id": f"{row:02}", "vector": vectors[row]} for row in order[:count]]
        found = graphstar.cluster(records, threshold=0.7)
        centers = {int(found.corpus.ids[row]) for row in np.flatnonzero(found.cover.center)}
        broken.append(len(before - centers))
        before = centers
    run = stream([f"{row:02}" for row in range(60)], vectors, 0.7, steps=3, seed=3)
    assert [point.broken for point in run.checkpoints] == np.cumsum(broken)[19::20].tolist()
    assert run.checkpoints[-1].edges == len(found.linked.edges.a)
    assert set(run.centers) == before and sum(broken) > 10


def test_growth_is_the_power():
    x = np.arange(1, 11)
    assert growth(x, 5 * x**1.5) == pytest.approx(1.5)
    assert growth(x, 0 * x) is None
