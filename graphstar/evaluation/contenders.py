"""The methods that are compared: how each runs with no options, and over a sweep of settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from graphstar.baselines import check
from graphstar.baselines.grouping import Grouping
from graphstar.baselines.methods import REPRESENTATIVES, SEED_RULES
from graphstar.baselines.space import Space
from graphstar.core.cover import offline_cover, overlapping_stars
from graphstar.core.graph import Edges, Graph
from graphstar.core.similarity import least_similarity

STAR, PARTITIONING, TOPICS = "star", "partitioning star", "topics"
THRESHOLDS = np.arange(1, 101) / 100
MOST_CLUSTERS = 500


class Contender(NamedTuple):
    """``sweep`` takes the number of labels too; ``needs`` names the similarities that it uses."""

    default: Callable[[Space], Grouping]
    sweep: Callable[[Space, int], Iterator[np.ndarray]]
    needs: Literal["edges", "pairs"] | None = None
    overlaps: bool = False


def graphs(space: Space) -> Iterator[Graph]:
    """Each distinct graph at the ``THRESHOLDS``, all cut from one set of similarities."""
    a, b = np.triu_indices(space.count, 1)
    edges = Edges(a.astype(np.int32), b.astype(np.int32), space.pairs)
    for threshold in THRESHOLDS:
        kept = edges.weight >= least_similarity(threshold)
        if threshold == THRESHOLDS[0] or not kept.all():
            edges = Edges(*(column[kept] for column in edges))
            yield Graph.of(np.arange(space.count, dtype=np.int32), edges)


def _stars(overlap: bool, graph: Graph) -> Grouping:
    cover = offline_cover(graph)
    if not overlap:
        return Grouping.of(cover.home)
    stars = overlapping_stars(graph, cover.center)
    rows = np.repeat(np.arange(len(stars)), list(map(len, stars)))
    return Grouping.of(cover.home, (np.fromiter(chain.from_iterable(stars), int), rows))


def _star(overlap: bool) -> Contender:
    def default(space: Space) -> Grouping:
        linked = space.clustering.linked
        return _stars(overlap, Graph.of(linked.carrier, linked.edges))

    def sweep(space: Space, labels: int) -> Iterator[np.ndarray]:
        return chain.from_iterable(_stars(overlap, graph).groups for graph in graphs(space))

    return Contender(default, sweep, "edges", overlap)


def _topics(space: Space, finer: int = 0) -> Grouping:
    settings = replace(space.clustering.settings, level=space.clustering.settings.level + finer)
    return Grouping.of(replace(space.clustering, settings=settings).topic)


def _topic_levels(space: Space, labels: int) -> Iterator[np.ndarray]:
    return chain.from_iterable(_topics(space, finer).groups for finer in (-4, -2, 2, 4))


def _baseline(method: str, options: dict[str, Any], space: Space) -> Grouping:
    return check(method, options)(space)


def _swept(method: str, option: str | None, /, **options: Any) -> Contender:
    def sweep(space: Space, labels: int) -> Iterator[np.ndarray]:
        for value in _values(option, space, labels):
            yield from _baseline(method, options | {str(option): value}, space).groups

    needs: Literal["edges"] | None = "edges" if method == "louvain" else None
    return Contender(partial(_baseline, method, options), sweep, needs, "overlap" in options)


def _values(option: str | None, space: Space, labels: int) -> list[Any]:
    match option:
        case "clusters":
            counts = np.clip(np.round(labels * np.array([0.5, 1, 1.5, 2, 3, 4])), 1, MOST_CLUSTERS)
            return np.unique(counts).astype(int).tolist()
        case "threshold":
            # By the share of pairs that they link, which suits any model.
            levels = np.quantile(space.pairs, 1 - 0.5 ** np.arange(1, 9))
            return np.unique(levels.round(3).clip(0.01, 1)).tolist()
        case "resolution":
            return [0.5, 2, 4]
    return []


def _linkage(method: str) -> Contender:
    def sweep(space: Space, labels: int) -> Iterator[np.ndarray]:
        return _baseline(method, {}, space).tree().clusters()

    return Contender(
        partial(_baseline, method, {}), sweep, "edges" if method == "single" else "pairs"
    )


CONTENDERS = {
    STAR: _star(overlap=True),
    PARTITIONING: _star(overlap=False),
    TOPICS: Contender(_topics, _topic_levels),
    **{method: _linkage(method) for method in ("single", "complete", "average")},
    "kmeans": _swept("kmeans", "clusters"),
    **{
        f"seeded, {rule}": _swept("seeded", "clusters", seeds=rule)
        for rule in SEED_RULES
        if rule != "synthetic"
    },
    "seeded, overlap": _swept("seeded", "threshold", overlap=True),
    **{
        f"single-pass, {which}": _swept("single-pass", "threshold", representative=which)
        for which in REPRESENTATIVES
    },
    "c3m": _swept("c3m", None),
    "louvain": _swept("louvain", "resolution"),
}
