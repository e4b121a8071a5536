import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstar.errors import InputError
from graphstar.evaluation.agreement import ari, bcubed, nmi


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-2, 5)), min_size=1, max_size=30))
def test_bcubed_equals_its_definition_over_pairs(documents):
    truth, found = map(np.array, zip(*documents, strict=True))
    same_class, same_group = truth[:, None] == truth, found[:, None] == found
    right = (same_class & same_group).sum(axis=1)
    precision = np.mean(right / same_group.sum(axis=1))
    recall = np.mean(right / same_class.sum(axis=1))
    f1 = 2 * precision * recall / (precision + recall)
    assert bcubed(truth, found) == pytest.approx((precision, recall, f1))


def test_equal_partitions_score_one_whatever_their_names():
    truth, found = ["x", "y", "x", "z"], [7, -1, 7, 3]
    assert (bcubed(truth, found).f1, nmi(truth, found), ari(truth, found)) == pytest.approx(
        (1,) * 3
    )


def test_a_class_split_in_two():
    truth, found = [0, 0, 1, 1], [0, 0, 1, 2]
    assert bcubed(truth, found) == pytest.approx((1, 3 / 4, 6 / 7))
    assert nmi(truth, found) == pytest.approx(math.log(2) / (1.25 * math.log(2)))
    assert ari(truth, found) == pytest.approx(4 / 7)


@pytest.mark.parametrize("measure", [bcubed, nmi, ari])
@pytest.mark.parametrize(("truth", "found"), [([], []), ([1, 2], [1])])
def test_missing_labels_are_refused(measure, truth, found):
    with pytest.raises(InputError, match="one of each for every document"):
        measure(truth, found)
