"""The examples that the lecture notes work by hand."""

from math import sqrt

import numpy as np
import pytest
from scipy import sparse

import graphstar
from graphstar.baselines import c3m, run
from graphstar.baselines.linkage import merges
from graphstar.baselines.pairwise import similarity

MEASURES = ("inner", "dice", "cosine", "jaccard")
BINARY = (1, 0, 1, 1, 1), (1, 1, 0, 1, 0)
WEIGHTED = (2, 0, 1, 3, 2), (1, 0, 2, 1, 5)
AB_AC_AD_BC_BD_CD = np.array([0.3, 0.5, 0.6, 0.4, 0.5, 0.3])
COVERED = [list(map(int, row)) for row in ("100101", "111100", "100011", "000011", "101000")]
D = sparse.csr_array(np.array(COVERED, float))


@pytest.mark.parametrize("form", [list, np.array, lambda row: sparse.coo_array(np.array(row))])
@pytest.mark.parametrize(
    ("pair", "binary", "values"),
    [
        (BINARY, False, (2, 4 / 7, 2 / sqrt(12), 2 / 5)),
        (((3, 0, 2, 7, 1), (5, 4, 0, 2, 0)), True, (2, 4 / 7, 2 / sqrt(12), 2 / 5)),
        (WEIGHTED, False, (17, 34 / 49, 17 / sqrt(558), 17 / 32)),
    ],
)
def test_the_four_measures(form, pair, binary, values):
    found = [similarity(*map(form, pair), measure=name, binary=binary) for name in MEASURES]
    assert found == pytest.approx(values, abs=1e-12)


def test_dice_of_five_documents():
    rows = np.zeros((5, 7))
    for row, terms in zip(rows, ([1, 2, 5], [1, 2, 4, 5], [6], [3, 6], [3, 4, 6]), strict=True):
        row[terms] = 1
    dice = similarity(sparse.csr_array(rows), measure="dice")
    assert (dice[0, 1], dice[1, 4], dice[0, 2]) == pytest.approx((6 / 7, 2 / 7, 0))


def test_single_link_joins_a_and_d_and_then_everything():
    tree = merges(AB_AC_AD_BC_BD_CD, "single")
    assert tree[0, :2].tolist() == [0, 3]
    assert 1 - tree[:, 2] == pytest.approx([0.6, 0.5, 0.5])


def test_complete_link_joins_two_pairs_and_then_everything():
    tree = merges(AB_AC_AD_BC_BD_CD, "complete")
    assert tree[:, :2].tolist() == [[0, 3], [1, 2], [4, 5]]
    assert 1 - tree[:, 2] == pytest.approx([0.6, 0.4, 0.3])


@pytest.mark.parametrize(
    ("method", "threshold", "groups"),
    [
        ("single", 0.6, {"AD", "B", "C"}),
        ("single", 0.5, {"ABCD"}),
        ("complete", 0.5, {"AD", "B", "C"}),
        ("complete", 0.4, {"AD", "BC"}),
        ("complete", 0.3, {"ABCD"}),
        ("average", 0.6, {"AD", "B", "C"}),
        ("average", 0.39, {"ABCD"}),
    ],
)
def test_linkage_of_vectors_with_those_cosines(method, threshold, groups):
    cosines = np.eye(4)
    cosines[np.tril_indices(4, -1)] = AB_AC_AD_BC_BD_CD[[0, 1, 3, 2, 4, 5]]
    vectors = np.linalg.cholesky(cosines)
    found = graphstar.cluster({"id": k, "vector": v} for k, v in zip("ABCD", vectors, strict=True))
    rows = run(found, method, threshold=threshold).groups
    assert {"".join("ABCD"[row] for row in group) for group in rows} == groups


def test_cover_coefficients():
    matrix = (c3m.coverage(D) @ D.T).toarray()
    assert matrix.sum(axis=1) == pytest.approx(1)
    assert matrix.diagonal() == pytest.approx([13 / 36, 9 / 16, 13 / 36, 5 / 12, 3 / 8])
    assert c3m.decoupling(D) == pytest.approx(matrix.diagonal())
    assert matrix.trace() == pytest.approx(2.076, abs=5e-4)


def test_seeds_by_power_with_ties_to_the_smaller_id():
    assert c3m.seed_power(D)[:3] == pytest.approx([299 / 432, 63 / 64, 299 / 432])
    assert c3m.seeds(D).tolist() == [1, 0]


@pytest.mark.parametrize("part", ["terms", "vector"])
def test_c3m_groups(part):
    records = [
        {"id": n, part: row if part == "vector" else {f"t{k}": 1 for k in np.flatnonzero(row)}}
        for n, row in enumerate(COVERED, 1)
    ]
    groups = run(graphstar.cluster(records[::-1]), "c3m").groups
    assert [(group + 1).tolist() for group in groups] == [[2, 5], [1, 3, 4]]
