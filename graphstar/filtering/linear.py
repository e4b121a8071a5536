"""A linear support vector machine over term vectors or dense ones."""

from threading import Lock
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors
from graphstar.core.unit import unit_rows
from graphstar.keytable import KeyTable
from graphstar.search.scoring import unit_scales

# LIBLINEAR draws from one random generator for the whole process.
_training = Lock()


class LinearModel(NamedTuple):
    """The weights and bias of a linear classifier.

    For dense vectors there is a weight for each dimension. For term vectors there is one for each
    of the ``terms`` seen in training, and a last weight of 0 for all other terms.
    """

    terms: KeyTable | None
    weights: np.ndarray
    bias: float

    @classmethod
    def fit(cls, vectors: Vectors, relevant: np.ndarray, costs: np.ndarray | None = None) -> Self:
        """Train LIBLINEAR's classifier on the unit vectors, with its usual settings."""
        from sklearn.svm import LinearSVC

        model = LinearSVC(random_state=0, max_iter=10_000)
        with _training:
            model.fit(unit_rows(vectors), relevant, costs)
        if isinstance(vectors, np.ndarray):
            return cls(None, model.coef_[0], float(model.intercept_[0]))
        terms = KeyTable()
        terms.intern(vectors.indices)
        return cls(terms, np.append(model.coef_[0], 0), float(model.intercept_[0]))

    def scores(self, vectors: Vectors) -> np.ndarray:
        """Each row's decision value. The boundary lies at 0, and the margins at -1 and 1."""
        if isinstance(vectors, np.ndarray):
            sums = (vectors * self.weights).sum(axis=1)  # BLAS would round by the batch
        else:
            rows = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
            sums = np.bincount(rows, self.contributions(vectors), vectors.shape[0])
        return sums * unit_scales(vectors) + self.bias

    def contributions(self, vectors: sparse.csr_array) -> np.ndarray:
        """What each stored term weight adds to its row's score, before scaling."""
        assert self.terms is not None
        return vectors.data * self.weights[self.terms.find(vectors.indices)]
