import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from graphstar.core import duplicates
from graphstar.core.duplicates import carriers, fingerprints
from graphstar.core.similarity import as_vectors
from graphstar.text.counts import term_matrix

shapes = st.tuples(st.integers(0, 30), st.integers(1, 3))
matrices = arrays(np.float32, shapes, elements=st.sampled_from([0, -0.0, 1, 2]))


def first_equal_rows(matrix):
    rows = matrix.tolist()
    return [rows.index(row) if any(row) else number for number, row in enumerate(rows)]


@given(matrices)
def test_a_carrier_is_the_first_equal_row(matrix):
    stored = as_vectors(sparse.csr_array(matrix))
    assert carriers(matrix).tolist() == carriers(stored).tolist() == first_equal_rows(matrix)
    assert fingerprints(matrix).tolist() == fingerprints(stored).tolist()
    assert (fingerprints(matrix) != 0).tolist() == matrix.any(axis=1).tolist()


@given(matrices)
def test_colliding_fingerprints_merge_nothing(matrix):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(duplicates, "fingerprints", lambda rows: rows.any(axis=1).astype(np.int64))
        assert carriers(matrix).tolist() == first_equal_rows(matrix)


def test_many_copies_with_hashed_terms_have_one_carrier():
    copies = 20_000
    vectors = term_matrix(np.arange(copies + 1) * 2, [7, 2**61] * copies, [1, 2] * copies)
    assert carriers(vectors).tolist() == [0] * copies


def test_a_stored_zero_changes_nothing():
    assert carriers(term_matrix([0, 1, 3, 4], [5, 5, 6, 6], [1, 1, 0, 0])).tolist() == [0, 0, 2]
