"""Chooses the unjudged documents that the default filter learns from.

A user judges few documents, and often none as irrelevant. So the closest unjudged neighbours of the
relevant ones are presumed relevant, and a sample of what is no neighbour of theirs is presumed
irrelevant.
"""

from typing import NamedTuple

import numpy as np

from graphstar.core.online import NO_ROWS, OnlineCover
from graphstar.filtering.judgements import Judgements
from graphstar.filtering.steady import steady_cosines
from graphstar.search.scoring import centroid, index_of, links

NEIGHBOURS, CANDIDATES, BACKGROUND = 10, 200, 1000


class Presumed(NamedTuple):
    """The rows of a cover that are presumed relevant, and those that are presumed irrelevant."""

    near: np.ndarray
    far: np.ndarray


def presume(
    judged: Judgements, cover: OnlineCover, unjudged: np.ndarray, seeds: np.ndarray = NO_ROWS
) -> Presumed:
    """Choose among the ``unjudged`` rows of the cover, which come in a shuffled order.

    ``seeds`` holds further rows that are presumed relevant, such as a query's best hits.

    >>> cover, vectors = OnlineCover(0.9, dimensions=2), np.float32([[1, 0], [9, 1], [0, 1]])
    >>> _ = cover.update(NO_ROWS, ["a", "b", "c"], vectors)
    >>> presume(Judgements(vectors[:1], np.array([True]), 1), cover, np.array([1, 2]))
    Presumed(near=array([1]), far=array([2]))
    """
    if not len(unjudged):
        return Presumed(NO_ROWS, NO_ROWS)
    stored, examples = cover.index.matrix(), index_of(judged.vectors)

    def votes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The summed similarity of each row's relevant neighbours, and of its irrelevant ones."""
        a, b, similarity = links(examples, stored[rows], cover.threshold, cover.measure)
        sides = judged.relevant[b], ~judged.relevant[b]
        pro, contra = (np.bincount(a, similarity * side, len(rows)) for side in sides)
        return pro, contra

    middle = centroid(judged.vectors[np.flatnonzero(judged.relevant)])
    closeness = steady_cosines(cover.index, middle)[0][cover.group(unjudged)]
    close = unjudged[np.argsort(-closeness, kind="stable")[:CANDIDATES]]
    near = close[np.greater(*votes(close))][:NEIGHBOURS]
    sample = unjudged[: 2 * BACKGROUND]
    apart = votes(sample)[0] == 0
    if len(seeds):
        seeds = seeds[np.greater_equal(*votes(seeds))]
        apart[links(index_of(stored[seeds]), stored[sample], cover.threshold).a] = False
    return Presumed(np.append(near, seeds[~np.isin(seeds, near)]), sample[apart][:BACKGROUND])
