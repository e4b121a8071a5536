"""The paper's five filters, built from a profile's judgements."""

import numpy as np

from graphstar.core.online import OnlineCover
from graphstar.core.similarity import Vectors
from graphstar.filtering.centroids import (
    Centroids,
    example_graph,
    least_cosine,
    one_group,
    star_groups,
)
from graphstar.filtering.judgements import Judgements, Verdicts
from graphstar.filtering.star import CoverPosition, star_rule
from graphstar.filtering.steady import steady_cosines
from graphstar.search.scoring import blocks, index_of, links


class CentroidFilter:
    """The filter CENT or CLUS. A moving one also learns from judgements made after training.

    With no ``threshold``, CENT takes the lowest score in training, as in the paper. CLUS takes the
    ``fallback``. So does CENT if its examples are all alike, since it would match only copies.
    """

    def __init__(
        self, judged: Judgements, method: str, threshold: float | None, fallback: float
    ) -> None:
        moving, self.by_star = method.startswith("moving"), method.endswith("clus")
        self.examples = np.flatnonzero(judged.relevant)
        count = int(self.examples.searchsorted(judged.founding)) or len(self.examples)
        self.examples = self.examples if moving else self.examples[:count]
        vectors = judged.vectors[self.examples]
        self.index, taught, later = index_of(vectors), vectors[:count], vectors[count:]
        self.threshold = threshold or fallback
        group = one_group(count)
        if self.by_star:
            group = star_groups(example_graph(taught, self.threshold), whole=moving)
        self.centroids = Centroids.of(taught, group, len(self.examples))
        if not (self.by_star or threshold):
            least = least_cosine(self.centroids, self.index, taught)
            self.threshold = least if least < 0.999 else fallback
        for span in blocks(later.shape[0], len(self.examples)):
            table, arrivals = steady_cosines(self.index, later[span]), count + np.r_[span]
            self.centroids.filter(
                table, self.threshold if self.by_star else -1, arrivals, insist=True
            )

    def decide(self, vectors: Vectors) -> Verdicts:
        """Decide on each vector. The evidence is the example that names the closest group."""
        parts = [
            self.centroids.filter(steady_cosines(self.index, vectors[span]), self.threshold)
            for span in blocks(vectors.shape[0], len(self.examples))
        ]
        scores, accepted, groups = map(np.concatenate, zip(*parts, strict=True))
        return Verdicts(scores, accepted, self.examples[groups])


class StarFilter:
    """The filter STAR. A judged document counts as a neighbour even if it is not stored."""

    def __init__(self, judged: Judgements) -> None:
        self.index, self.votes = index_of(judged.vectors), np.where(judged.relevant, 1, -1)

    def decide(
        self, vectors: Vectors, standings: list[CoverPosition], cover: OnlineCover, rows: np.ndarray
    ) -> Verdicts:
        """Decide on each vector. The evidence is the center that decided, if one did.

        ``rows`` holds each example's row in the cover, or -1 if the example is not stored.
        """
        held = np.flatnonzero(rows >= 0)
        example_of = dict(zip(cover.carrier(rows[held]).tolist(), held.tolist(), strict=True))
        a, b, _ = links(self.index, vectors, cover.threshold, cover.measure)
        count = len(standings)
        verdicts = Verdicts(np.zeros(count), np.zeros(count, bool), np.full(count, -1))
        starts = a.searchsorted(np.arange(count + 1))
        for i, standing in enumerate(standings):
            centers = [example_of[row] for row in standing.centers.tolist() if row in example_of]
            neighbours = self.votes[b[starts[i] : starts[i + 1]]]
            verdicts.scores[i], verdicts.accepted[i] = star_rule(self.votes[centers], neighbours)
            verdicts.evidence[i] = centers[0] if centers else -1
        return verdicts
