"""The filters CENT and CLUS, static and moving (Aslam, Pelekhov and Rus, section 4.2).

A centroid is never formed. Its cosine with a document is the sum of the members' cosines with that
document, divided by the length of the members' sum. So the same code serves both terms and dense
vectors.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from graphstar.core.budget import MAX_EDGES
from graphstar.core.cover import offline_cover
from graphstar.core.duplicates import carriers
from graphstar.core.graph import Edges, Graph
from graphstar.core.join import join
from graphstar.core.similarity import Vectors, squared_norms
from graphstar.core.unit import unit_rows
from graphstar.filtering.judgements import Verdicts
from graphstar.filtering.steady import steady_cosines
from graphstar.kernels import kernel
from graphstar.search.scoring import Index, blocks

# Cosines are float32 sums here, and a training document must reach a threshold set by itself.
ROUNDING = 1e-5


class Centroids(NamedTuple):
    """Groups of relevant examples, each named by one of its members."""

    group: np.ndarray  # for each example, or -1 while it is in none
    squares: np.ndarray  # for each group, the squared length of its members' sum

    @classmethod
    def of(cls, vectors: Vectors, group: np.ndarray, examples: int) -> Self:
        """Group the examples that have these ``vectors``, with room for ``examples`` in all."""
        members = np.flatnonzero(group >= 0)
        shape = (examples, len(group))
        adding = sparse.csr_array((np.ones(len(members)), (group[members], members)), shape)
        sums = adding @ unit_rows(vectors)
        everyone = np.full(examples, -1, np.int64)
        everyone[: len(group)] = group
        return cls(everyone, np.asarray((sums * sums).sum(axis=1), np.float64))

    def filter(
        self,
        cosines: np.ndarray,
        threshold: float,
        arrivals: np.ndarray | None = None,
        *,
        insist: bool = False,
    ) -> Verdicts:
        """Decide on documents in turn, given their ``cosines`` with all examples.

        ``arrivals`` says which example each document is, or is -1 if it is none. An example that is
        accepted joins the group that it matched, whose centroid moves. With ``insist``, an example
        that is rejected starts a group of its own.
        """
        if arrivals is None:
            arrivals = np.full(len(cosines), -1)
        least = max(threshold - ROUNDING, 1e-9) if threshold >= 0 else threshold
        scores, groups = _filter(cosines, *self, least, arrivals.astype(np.int64), insist)
        return Verdicts(scores, scores >= least, groups)


def least_cosine(centroid: Centroids, index: Index, taught: Vectors) -> float:
    """The paper's threshold for CENT: the lowest score of a training document that has terms."""
    taught = taught[np.flatnonzero(squared_norms(taught))]
    tables = (
        steady_cosines(index, taught[span]) for span in blocks(taught.shape[0], index.norms.size)
    )
    return min((float(centroid.filter(table, 1).scores.min()) for table in tables), default=1.0)


def one_group(count: int) -> np.ndarray:
    """CENT's grouping, which puts all examples together."""
    return np.zeros(count, np.int64)


def example_graph(vectors: Vectors, threshold: float) -> Graph:
    """The threshold graph of some examples, with copies held once."""
    carrier = carriers(vectors)
    distinct = np.flatnonzero(carrier == np.arange(len(carrier))).astype(np.int32)
    a, b, weight = join(vectors[distinct], threshold, max_edges=MAX_EDGES)
    return Graph.of(carrier, Edges(distinct[a], distinct[b], weight))


def star_groups(graph: Graph, *, whole: bool) -> np.ndarray:
    """CLUS's grouping: the home stars if ``whole`` is set, and else only their centers."""
    cover = offline_cover(graph)
    return np.where(cover.center | whole, cover.home, -1)


@kernel()
def _filter(
    cosines: np.ndarray,
    group: np.ndarray,
    squares: np.ndarray,
    least: float,
    arrivals: np.ndarray,
    insist: bool,
) -> tuple[np.ndarray, np.ndarray]:
    scores, matched = np.zeros(len(cosines)), np.full(len(cosines), -1)
    sums, names = np.zeros(len(group)), [name for name in range(len(group)) if squares[name] > 0]
    scales = 1 / np.sqrt(np.maximum(squares, 1e-30))
    for i, arrival in enumerate(arrivals):
        line, best, score = cosines[i], -1, 0.0
        for example, name in enumerate(group):
            if name >= 0:
                sums[name] += line[example]
        for name in names:
            if best < 0 or sums[name] * scales[name] > score:
                best, score = name, sums[name] * scales[name]
        scores[i], matched[i] = score, best
        if arrival >= 0 and line[arrival] > 0 and (insist or score >= least):
            if best < 0 or score < least:
                best = arrival
                names.append(best)
            group[arrival] = best
            squares[best] += 2 * sums[best] + line[arrival]
            scales[best] = 1 / np.sqrt(max(squares[best], 1e-30))
        sums[:] = 0
    return scores, matched
