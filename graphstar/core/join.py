"""The exact threshold join: every pair of rows that are similar enough."""

from contextlib import closing

import numpy as np

from graphstar.core.graph import Edges
from graphstar.core.scheduler import run_blocks
from graphstar.core.similarity import Vectors, least_similarity, similarities, squared_norms
from graphstar.core.unit import unit_rows
from graphstar.errors import EdgeBudgetError
from graphstar.parallel import spans


def _block(shared, rows):
    vectors, unit, norms, least, measure = shared
    scores = unit[rows] @ unit[: rows.stop].T
    b, a = (
        (scores > least - 1e-4).nonzero()
        if isinstance(unit, np.ndarray)
        else (scores > max(least - 1e-4, 0)).nonzero()
    )
    b = b + rows.start
    a, b = a[a < b], b[a < b]
    weight = similarities(vectors, a, b, measure, norms)
    keep = weight >= least
    return Edges(a[keep].astype(np.int32), b[keep].astype(np.int32), weight[keep])


def join(
    vectors: Vectors,
    threshold: float,
    measure: str = "cosine",
    max_edges: int | None = None,
    scheduler: str | None = None,
) -> Edges:
    """Every pair ``a < b`` whose similarity is positive and reaches the threshold."""
    norms = squared_norms(vectors)
    shared = vectors, unit_rows(vectors, norms), norms, least_similarity(threshold), measure
    parts = [Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
    found = 0
    with closing(run_blocks(_block, shared, spans(len(norms), 256), scheduler)) as results:
        for part in results:
            parts.append(part)
            found += len(part.a)
            if max_edges is not None and found > max_edges:
                raise EdgeBudgetError(threshold, found, max_edges, None)
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))
