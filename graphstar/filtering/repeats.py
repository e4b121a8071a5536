"""Finds the matches that only repeat a story that has been delivered already."""

from collections import defaultdict

import numpy as np

from graphstar.core.online import OnlineCover
from graphstar.core.similarity import Vectors
from graphstar.parallel import spans
from graphstar.search.scoring import extend, index_of, links

BLOCK = 256


class DeliveredMatches:
    """The matches that were delivered as new, called leads, each with its home star at the time."""

    def __init__(self, ids: list[str], stars: list[str], vectors: Vectors) -> None:
        self.ids, self.stars, self.index = ids, stars, index_of(vectors)

    def sift(
        self,
        ids: list[str],
        stars: list[str],
        vectors: Vectors,
        cover: OnlineCover,
        now: list[str],
        kept: int,
    ) -> list[str | None]:
        """For each match in turn, the id of the lead that it repeats, or ``None``.

        A match that repeats no lead becomes one. A match repeats a lead if they have the same home
        star; ``now`` names the present home star of each lead. It also repeats a lead that is its
        neighbour, which covers the case that the collection stores neither of them. Of the earlier
        leads, only the last ``kept`` count.
        """
        oldest = max(len(self.ids) - kept, 0)
        by_star = dict(zip(now[oldest:][::-1], self.ids[oldest:][::-1], strict=True))
        repeated: list[str | None] = []
        for span in spans(len(ids), BLOCK):
            block, first = vectors[span], len(self.ids)
            near: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
            for offset, index in ((0, self.index), (first, index_of(block))):
                edges = links(index, block, cover.threshold, cover.measure)
                for a, b, weight in zip(*(column.tolist() for column in edges), strict=True):
                    if offset + b >= oldest:
                        near[a].append((-weight, offset + b))
            fresh: dict[int, str] = {}
            for i, (key, star) in enumerate(zip(ids[span], stars[span], strict=True)):
                names = (self.ids[b] if b < first else fresh.get(b) for _, b in sorted(near[i]))
                repeated.append(next(filter(None, names), by_star.get(star)))
                if repeated[-1] is None:
                    fresh[first + i] = by_star[star] = key
                    self.stars.append(star)
            self.ids += fresh.values()
            extend(self.index, block[np.array([*fresh], np.int64) - first])
        return repeated
