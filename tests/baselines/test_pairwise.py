import numpy as np
import pytest
from scipy import sparse

import graphstar
from graphstar.baselines.pairwise import similarity
from graphstar.baselines.space import Space
from graphstar.core.similarity import MEASURES, similarities


@pytest.mark.parametrize("measure", MEASURES)
def test_all_pairs_are_those_of_the_deciding_function_to_the_bit(measure):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}x" for n in random.integers(60, size=row % 9)) for row in range(600)]
    found = graphstar.cluster(texts, measure=measure)
    wanted = similarities(found.linked.vectors, *np.triu_indices(600, 1), measure)
    assert np.array_equal(Space(found).pairs, wanted)


def test_jaccard_is_at_most_dice_which_is_at_most_cosine():
    rows = sparse.random_array((40, 12), density=0.4, rng=np.random.default_rng(1))
    jaccard, dice, cosine = (similarity(rows, measure=m) for m in ("jaccard", "dice", "cosine"))
    assert (jaccard <= dice).all() and (dice <= cosine).all() and (dice < cosine).any()


def test_shapes_follow_the_arguments():
    rows = np.array([[1, 0], [1, 1], [0, 0]])
    assert similarity(rows, sparse.csr_array(rows[:2]), measure="inner").shape == (3, 2)
    assert similarity([1, 0], rows).tolist() == pytest.approx([1, 0.5**0.5, 0])
    assert similarity([1, 0], [-1, 0]) == -1


@pytest.mark.parametrize(
    ("arguments", "measure", "message"),
    [
        (([1, 2], [1, 2, 3]), "dice", "2 dimensions with 3"),
        (([1, np.nan], [1, 2]), "dice", "NaN"),
        (([[1, 2], [3]],), "dice", "equally long"),
        ((["a", "b"],), "dice", "real numbers"),
        (([1], [1]), "euclid", "inner, cosine, dice, jaccard"),
    ],
)
def test_bad_input(arguments, measure, message):
    with pytest.raises(graphstar.InputError, match=message):
        similarity(*arguments, measure=measure)
