"""Best-cluster E (Aslam, Pelekhov and Rus, section 2.3): how near a method comes to each label."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

GROUPS_AT_ONCE = 512


def e_measure(precision: Any, recall: Any) -> Any:
    """One minus their harmonic mean: 0 is perfect, and 1 is nothing found.

    >>> round(float(e_measure(0.77, 0.54)), 2)
    0.37
    """
    return 1 - 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)


class BestClusters(NamedTuple):
    """The precision and recall of each label's best group, and how many groups were tried."""

    precision: np.ndarray
    recall: np.ndarray
    tried: int

    @property
    def e(self) -> np.ndarray:
        """Each label's E."""
        return e_measure(self.precision, self.recall)

    def summary(self) -> dict[str, float]:
        """Mean p and r, their E as in the paper's Figure 3, and the mean of the labels' own E."""
        p, r = float(self.precision.mean()), float(self.recall.mean())
        return {"p": p, "r": r, "E": float(e_measure(p, r)), "mean_E": float(self.e.mean())}


def best_clusters(truth: sparse.csr_array, groups: Iterable[np.ndarray]) -> BestClusters:
    """For each label, the group of lowest E; among equals, the first.

    ``truth`` has a 1 where a document (row) has a label (column). Groups are arrays of rows, and
    may overlap or come from many runs. Memory does not grow with their number.
    """
    sizes, labels = truth.sum(axis=0), np.arange(truth.shape[1])
    precision, recall, tried = np.zeros(len(sizes)), np.zeros(len(sizes)), 0
    remaining = (group for group in groups if len(group))
    while batch := list(islice(remaining, GROUPS_AT_ONCE)):
        lengths, rows = np.array(list(map(len, batch))), np.concatenate(batch)
        arrays = np.ones(len(rows), np.int32), rows, np.append(0, lengths.cumsum())
        shared = (sparse.csr_array(arrays, shape=(len(batch), truth.shape[0])) @ truth).toarray()
        best = (shared / (lengths[:, None] + sizes)).argmax(axis=0)
        p, r = shared[best, labels] / lengths[best], shared[best, labels] / np.maximum(sizes, 1)
        better = e_measure(p, r) < e_measure(precision, recall) - 1e-12
        precision[better], recall[better] = p[better], r[better]
        tried += len(batch)
    return BestClusters(precision, recall, tried)
