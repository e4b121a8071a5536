from math import fsum, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from graphstar.core.similarity import (
    MEASURES,
    as_vectors,
    check_threshold,
    inner_products,
    similarities,
    squared_norms,
)
from graphstar.errors import InputError

both_kinds = pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
finite = st.floats(width=32, allow_nan=False, allow_infinity=False)


@both_kinds
@pytest.mark.parametrize(
    ("x", "y", "inner", "dice", "cosine", "jaccard"),
    [
        ((1, 0, 1, 1, 1), (1, 1, 0, 1, 0), 2, 4 / 7, 2 / sqrt(12), 2 / 5),
        ((2, 0, 1, 3, 2), (1, 0, 2, 1, 5), 17, 34 / 49, 17 / sqrt(558), 17 / 32),
    ],
)
def test_worked_values(kind, x, y, inner, dice, cosine, jaccard):
    vectors, a, b = as_vectors(kind(np.array([x, y]))), [0], [1]
    assert inner_products(vectors, np.array(a), np.array(b)) == [inner]
    for measure, value in {"dice": dice, "cosine": cosine, "jaccard": jaccard}.items():
        assert similarities(vectors, a, b, measure) == pytest.approx([value], abs=1e-12)


@both_kinds
@given(arrays(np.float32, st.tuples(st.just(2), st.integers(1, 11)), elements=finite))
def test_any_float32_rows_agree_with_the_definitions(kind, matrix):
    x, y = matrix.astype(float)
    p, xx, yy = fsum(x * y), fsum(x * x), fsum(y * y)
    expected = (p / sqrt(xx * yy), 2 * p / (xx + yy), p / (xx + yy - p)) if p else (0, 0, 0)
    vectors = as_vectors(kind(matrix))
    for measure, value in zip(MEASURES, expected, strict=True):
        there, back, itself = similarities(vectors, [0, 1, 0], [1, 0, 0], measure)
        assert there == back == pytest.approx(value, abs=1e-11)
        assert there == similarities(vectors, [0], [1], measure, squared_norms(vectors))[0]
        assert itself == (1 if xx else 0)


@pytest.mark.parametrize("value", [0, -1, 1.5, float("nan"), "high", None])
def test_a_bad_threshold_is_refused_with_the_range(value):
    with pytest.raises(InputError, match=r"\(0, 1\]"):
        check_threshold(value)


@both_kinds
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e39])
def test_a_value_that_float32_cannot_hold_names_its_row(kind, value):
    with pytest.raises(InputError, match="Row 1 "):
        as_vectors(kind(np.array([[1, 0], [1, value]])))


@pytest.mark.parametrize("X", [[1, 2], [[1], [1, 2]], [["a"]], [[1j]], np.ones((2, 2, 2))])
def test_what_is_no_real_matrix_is_refused(X):
    with pytest.raises(InputError, match="Vectors must"):
        as_vectors(X)


def test_an_unknown_measure_lists_the_known():
    with pytest.raises(InputError, match="cosine, dice, jaccard"):
        similarities(np.ones((1, 1), np.float32), [0], [0], "euclid")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_unsorted_and_repeated_columns_are_summed_in_a_copy(dtype):
    X = sparse.csr_array((np.array([1, 2, 3], dtype), [2, 0, 2], [0, 3]), shape=(1, 3))
    vectors = as_vectors(X)
    assert (vectors.indices.tolist(), vectors.data.tolist()) == ([0, 2], [2, 4])
    assert (X.indices.tolist(), X.data.tolist()) == ([2, 0, 2], [1, 2, 3])
