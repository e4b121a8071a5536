"""Can and Ozkarahan's cover-coefficient clustering, C³M, on binary term vectors.

With α and β the inverse row and column sums of D, document j covers document i to the extent
``c_ij = α_i Σ_k d_ik β_k d_jk``. Only the diagonal and the seeds' columns are ever worked out.
"""

import numpy as np
from scipy import sparse

from graphstar.baselines.grouping import Grouping
from graphstar.baselines.pairwise import INNER, similarity_blocks
from graphstar.baselines.seeded import assign
from graphstar.baselines.space import Space
from graphstar.core.duplicates import carriers


def c3m(space: Space, *, clusters: int | None = None) -> Grouping:
    """The trace of C is the number of seeds, and each document joins the one that covers it most.

    The seeds are the documents of highest power, no two with the same terms. Documents that share
    no term with a seed go to the ragbag.
    """
    terms = space.incidence
    chosen = seeds(terms, clusters)
    blocks = similarity_blocks(coverage(terms), terms[chosen], INNER)
    # Rounded, so that coefficients equal on paper tie, and the more powerful seed wins.
    labels, _ = assign((block.round(12) for block in blocks), 1e-12)
    labels[chosen] = np.arange(len(chosen))
    return Grouping.of(labels[carriers(terms.astype(np.float32))])


def coverage(terms: sparse.csr_array) -> sparse.csr_array:
    """``α_i d_ik β_k``, which gives C when multiplied by the transpose of D."""
    alpha = 1 / np.repeat(sizes := np.diff(terms.indptr), sizes)
    beta = 1 / np.bincount(terms.indices)[terms.indices]
    return sparse.csr_array((alpha * beta, terms.indices, terms.indptr), shape=terms.shape)


def decoupling(terms: sparse.csr_array) -> np.ndarray:
    """The diagonal of C: how far each document is covered by itself alone."""
    return coverage(terms).sum(axis=1)


def seed_power(terms: sparse.csr_array) -> np.ndarray:
    """``c_ii (1 - c_ii) Σ_k d_ik``: high in long documents that are neither odd nor commonplace."""
    own = decoupling(terms)
    return own * (1 - own) * np.diff(terms.indptr)


def seeds(terms: sparse.csr_array, count: int | None = None) -> np.ndarray:
    """The rows of the seeds, by falling power; among equals, the earlier row first."""
    first = carriers(terms.astype(np.float32)) == np.arange(terms.shape[0])
    rows = np.flatnonzero(first & (np.diff(terms.indptr) > 0))
    by_power = rows[np.argsort(-seed_power(terms)[rows].round(10), kind="stable")]
    return by_power[: count or max(1, round(decoupling(terms).sum()))]
