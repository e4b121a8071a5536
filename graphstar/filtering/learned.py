"""The default filter: a linear classifier, taught by the judgements and by presumptions.

Presumptions weigh little, and vanish as the judgements fill the collection.
"""

from typing import NamedTuple

import numpy as np

from graphstar.core.duplicates import fingerprints
from graphstar.core.online import OnlineCover
from graphstar.core.similarity import Vectors, stack
from graphstar.filtering.judgements import Judgements, Verdicts
from graphstar.filtering.linear import LinearModel
from graphstar.filtering.presumptions import presume
from graphstar.filtering.steady import steady_cosines
from graphstar.search.scoring import blocks, index_of
from graphstar.text.counts import term_matrix

JUDGED_COST, NEIGHBOUR_COST, BACKGROUND_COST = 3.0, 0.3, 100.0
# An empty document is irrelevant. Without that, a small collection teaches "accept everything".
EMPTY_COST = 10.0
# New relevant documents fall short of the margin, and the more so the fewer were judged.
# So the cut lies below 0: between these values for all training documents presumed, and all judged.
TERM_CUTS, DENSE_CUTS = (-0.7, -0.3), (-0.45, -0.25)
FOLDS = 5
NO_FOLD = -1


class Classifier(NamedTuple):
    """A linear model, and the value above which it accepts."""

    linear: LinearModel
    cut: float


class LinearFilter:
    """A classifier trained on judgements, at least one of them relevant, and on presumptions.

    ``near`` holds the vectors that are presumed relevant, and ``far`` those presumed irrelevant.
    A presumption must not decide about its own document. So they are dealt into folds, and such a
    document is scored by a classifier that is trained, when first needed, without its fold.

    >>> judged = Judgements(np.float32([[1, 0]]), np.array([True]), 1)
    >>> found = LinearFilter(judged, np.float32([[9, 1]]), np.float32([[0, 1], [-1, 1]]))
    >>> found.decide(np.float32([[5, 1], [-1, 5]])).accepted.tolist()
    [True, False]
    """

    def __init__(self, judged: Judgements, near: Vectors, far: Vectors) -> None:
        self.judged, self.index = judged, index_of(judged.vectors)
        self._presumed = near, far
        self._prints = fingerprints(near), fingerprints(far)
        self._classifiers: dict[int, Classifier] = {}

    def decide(self, vectors: Vectors) -> Verdicts:
        """Accept what scores above 0. The evidence is the most similar relevant example.

        The closer a document is to an irrelevant example that is nearer still, the less it gains
        from the lowered cut, so that a rejected document and its rewrites stay rejected.
        """
        folds, relevant = self._folds(vectors), self.judged.relevant
        scores, cuts = np.zeros((2, len(folds)))
        for fold in np.unique(folds).tolist():
            rows, (linear, cut) = np.flatnonzero(folds == fold), self._without(fold)
            scores[rows], cuts[rows] = linear.scores(vectors[rows]) - cut, cut
        evidence = np.full(len(scores), -1)
        hopeful = np.flatnonzero(scores > 0)
        for span in blocks(len(hopeful), len(relevant)):
            rows = hopeful[span]
            closeness = steady_cosines(self.index, vectors[rows])
            against = closeness.max(axis=1) * ~relevant[closeness.argmax(axis=1)]
            scores[rows] += np.minimum(cuts[rows], 0) * against**2
            evidence[rows] = np.where(relevant, closeness, -1).argmax(axis=1)
        return Verdicts(scores, scores > 0, evidence)

    def contributions(self, vector: Vectors) -> np.ndarray:
        """What each term of one row adds to its score, before scaling."""
        return self._without(int(self._folds(vector)[0])).linear.contributions(vector)

    def _folds(self, vectors: Vectors) -> np.ndarray:
        prints = fingerprints(vectors)
        return np.where(np.isin(prints, np.concatenate(self._prints)), prints % FOLDS, NO_FOLD)

    def _without(self, fold: int) -> Classifier:
        if fold not in self._classifiers:
            near, far = (
                vectors[np.flatnonzero(prints % FOLDS != fold)]
                for vectors, prints in zip(self._presumed, self._prints, strict=True)
            )
            self._classifiers[fold] = _train(self.judged, near, far)
        return self._classifiers[fold]


class LearnedFilter(LinearFilter):
    """The default filter, with presumptions chosen among a cover's shuffled ``unjudged`` rows."""

    def __init__(self, judged: Judgements, cover: OnlineCover, unjudged: np.ndarray) -> None:
        near, far = presume(judged, cover, unjudged)
        stored = cover.index.matrix()
        super().__init__(judged, stored[near], stored[far])


def _train(judged: Judgements, near: Vectors, far: Vectors) -> Classifier:
    parts = [judged.vectors, near, far, _empty_like(judged.vectors)]
    sizes = [part.shape[0] for part in parts]
    costs = [JUDGED_COST, NEIGHBOUR_COST, min(BACKGROUND_COST / max(far.shape[0], 1), 1)]
    relevant = np.append(judged.relevant, np.repeat([True, False, False], sizes[1:]))
    linear = LinearModel.fit(stack(parts), relevant, np.repeat([*costs, EMPTY_COST], sizes))
    total_costs = np.multiply(costs, sizes[:3])
    cuts = DENSE_CUTS if isinstance(judged.vectors, np.ndarray) else TERM_CUTS
    cut = np.interp(total_costs[0] / total_costs.sum(), [0, 1], cuts)
    return Classifier(linear, max(float(cut), linear.bias + 0.01))


def _empty_like(vectors: Vectors) -> Vectors:
    if isinstance(vectors, np.ndarray):
        return np.zeros((1, vectors.shape[1]), np.float32)
    return term_matrix([0, 0], [], [])
