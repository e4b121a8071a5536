"""k-means."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from graphstar.baselines.grouping import MISFIT, Grouping
from graphstar.baselines.space import Space


def kmeans(space: Space, *, clusters: int | None = None, seed: int = 0) -> Grouping:
    """Lloyd's algorithm from one k-means++ start. Documents with no terms go to the ragbag."""
    linked = space.clustering.linked
    distinct = np.sort(linked.distinct)
    labels = np.full(space.count, MISFIT)
    if len(distinct):
        model = KMeans(min(clusters or space.usual_clusters, len(distinct)), random_state=seed)
        copies = np.bincount(linked.carrier)[distinct]
        with warnings.catch_warnings():
            # Vectors that differ only in length coincide, and then fewer groups are right.
            warnings.simplefilter("ignore", ConvergenceWarning)
            labels[distinct] = model.fit_predict(space.rows[distinct], sample_weight=copies)
    return Grouping.of(labels[linked.carrier])
