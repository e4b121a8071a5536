"""Chooses how broad topics are, from the documents alone."""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphstar.core.similarity import Vectors
from graphstar.parallel import in_threads
from graphstar.topics.centroids import squared_sums
from graphstar.topics.communities import Network, communities, renumbered
from graphstar.topics.space import EMBEDDINGS, Kind

_BROADEST = 0.35
_STEP = 2**0.5
_TOLERANCE = 0.01
_CLEAR_MODULARITY = 0.6  # of the most that groups of these sizes could have
_LEAST_KEPT = 0.5
_RUNS = 8
_SPLIT_STEPS = 8
_PART_COST = 0.01


class Pieces(NamedTuple):
    """Small groups of documents that stand in for them, and how their groupings are judged."""

    network: Network
    sums: Vectors
    sizes: np.ndarray
    background: float
    kind: Kind

    def likeness(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's documents, and the mean similarity of two of them above the background."""
        sizes = np.bincount(labels, self.sizes)
        mean = (squared_sums(self.sums, labels) - sizes) / np.maximum(sizes * (sizes - 1), 1)
        return sizes, np.where(sizes > 1, mean - self.background, 0)

    def scores(self, labels: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """How well ``labels`` divide each parent: the links kept times a power of the cohesion.

        Fewer groups keep more links. Cohesion sums, over documents, their group's likeness times a
        power of its size, so it falls when unlike groups are joined. Groups that cut
        most links are only chance resemblances, and lose to any others.
        """
        sizes, likeness = self.likeness(labels)
        parent = np.empty(len(sizes), np.int32)
        parent[labels] = parents
        cohesion = np.bincount(parent, sizes * likeness * (sizes - 1) ** self.kind.reach)
        kept = np.bincount(parents, self.network.kept(labels))
        sound = kept >= _LEAST_KEPT * np.bincount(parents, self.network.volumes)
        return np.where(sound, kept, kept / 1000) * np.maximum(cohesion, 1e-9) ** self.kind.emphasis


def natural_groups(pieces: Pieces, resolution: float) -> tuple[np.ndarray, float]:
    """The pieces' topics, and the resolution at which they hold together."""
    labels = consensus(pieces.network, resolution)
    if pieces.kind is EMBEDDINGS and _is_arbitrary(pieces, labels):
        return communities(pieces.network, 0, labels), _BROADEST
    return _split(pieces, labels, resolution), resolution


def best_resolution(pieces: Pieces, finest: float) -> float:
    """The resolution, ``finest`` at most, that suits the whole set.

    Those that score nearly as well are averaged in, so that a close race causes no jump.
    """
    steps = np.log(finest / _BROADEST) // np.log(_STEP)
    resolutions = _BROADEST * _STEP ** np.arange(steps, -1, -1)
    score = partial(pieces.scores, parents=np.zeros(len(pieces.sizes), np.int32))
    scores = np.concatenate(list(in_threads(score, _ladder(pieces.network, resolutions))))
    weights = (scores / scores.max()) ** (1 / _TOLERANCE)
    return float(np.exp(np.average(np.log(resolutions), weights=weights)))


def consensus(network: Network, resolution: float) -> np.ndarray:
    """Communities made from the groups that stay together in several runs near ``resolution``."""
    nudges = np.geomspace(0.8, 1.25, _RUNS)

    def run(seed: int) -> np.ndarray:
        return _ladder(network, resolution * np.array([4, 2, nudges[seed]]), seed)[-1]

    runs = np.column_stack(list(in_threads(run, range(_RUNS))))
    cores = np.unique(runs, axis=0, return_inverse=True)[1]
    return communities(network, resolution, cores.ravel().astype(np.int32))


def _is_arbitrary(pieces: Pieces, labels: np.ndarray) -> bool:
    """Whether the labels only slice one cloud: they cut many links and add little likeness."""
    volumes = pieces.network.volumes
    chance = np.square(np.bincount(labels, volumes) / volumes.sum()).sum()
    modularity = pieces.network.kept(labels).sum() / volumes.sum() - chance
    sizes, likeness = pieces.likeness(labels)
    added = np.average(likeness, weights=sizes)
    return bool(modularity < _CLEAR_MODULARITY * (1 - chance) and added < pieces.background / 4)


def _split(pieces: Pieces, labels: np.ndarray, resolution: float) -> np.ndarray:
    """Let each group take its own best resolution, since one lumps small stories together."""
    resolutions = resolution * _STEP ** np.arange(_SPLIT_STEPS, 0, -1)
    rungs = [labels, *reversed(_ladder(pieces.network.within(labels), resolutions))]

    def scores(parts: np.ndarray) -> np.ndarray:
        counts = np.bincount(labels[np.unique(parts, return_index=True)[1]])
        return pieces.scores(parts, labels) * (1 - _PART_COST) ** counts

    rung = np.argmax(list(in_threads(scores, rungs)), axis=0)[labels]
    return renumbered(np.choose(rung, rungs) * len(rungs) + rung)


def _ladder(network: Network, resolutions: np.ndarray, seed: int = 0) -> list[np.ndarray]:
    """Communities at falling resolutions, each found from the one before."""
    rungs = [communities(network, resolutions[0], seed=seed)]
    for resolution in resolutions[1:]:
        rungs.append(communities(network, resolution, rungs[-1], seed))
    return rungs
