"""How groups of documents differ in content."""

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors, squared_norms
from graphstar.core.unit import unit_rows


def unit(vectors: Vectors) -> Vectors:
    """Rows of length 1, over only the columns in use."""
    return unit_rows(vectors, squared_norms(vectors))


def centroid_cosines(rows: Vectors, starts: np.ndarray) -> np.ndarray:
    """The cosine between the centroids of each two consecutive groups of unit rows."""
    count = rows.shape[0]
    members = np.ones(count, np.float32), np.arange(count), starts
    sums = sparse.csr_array(members, shape=(len(starts) - 1, count)) @ rows
    if isinstance(sums, np.ndarray):
        products = sums @ sums.T
    else:
        # The few terms that most groups hold would take nearly all of a sparse product's time.
        by_use = np.argsort(-np.bincount(sums.indices, minlength=sums.shape[1]), kind="stable")
        common, rare = sums[:, by_use[:2048]].toarray(), sums[:, by_use[2048:]]
        products = common @ common.T + (rare @ rare.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    return products / lengths / lengths[:, None]


def plane(rows: Vectors) -> np.ndarray:
    """Roughly, the coordinates of three or more rows on their two principal axes."""
    points = np.random.default_rng(0).standard_normal((rows.shape[0], 2), np.float32)
    columns = rows.T
    for _ in range(6):
        points = rows @ (columns @ (points - points.mean(axis=0)))
        points = np.linalg.qr(points - points.mean(axis=0)).Q
    return points
