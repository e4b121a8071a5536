"""Chooses how broad topics are, from the documents alone."""

from typing import NamedTuple

import numpy as np

from graphstar.core.similarity import Vectors
from graphstar.parallel import in_threads
from graphstar.topics.centroids import squared_sums
from graphstar.topics.communities import Network, communities


class Kind(NamedTuple):
    """The settings for one kind of vector; docs/topic-method.md gives their reasons."""

    sharpness: int  # the power of similarity that weighs a link
    reach: float  # how much cohesion rewards size: 0 not at all, 1 for every pair
    emphasis: float  # the power of cohesion beside coverage
    unrelated: float  # a similarity that unrelated documents seldom pass


TERMS = Kind(sharpness=2, reach=0.6, emphasis=0.5, unrelated=0.08)
EMBEDDINGS = Kind(sharpness=6, reach=0.1, emphasis=0.25, unrelated=0.25)

_BROADEST = 0.35
_STEP = 2**0.5
_TOLERANCE = 0.01
_WEAK_MODULARITY = 0.4
_RUNS = 8


class Pieces(NamedTuple):
    """Small groups of documents: their links, the sums of their unit vectors, and their sizes."""

    network: Network
    sums: Vectors
    sizes: np.ndarray


def best_resolution(pieces: Pieces, finest: float, background: float, kind: Kind) -> float:
    """The resolution whose communities best keep links inside and hold documents that are alike.

    Resolutions that score nearly as well are averaged in, so that a close race causes no jump.
    """
    steps = np.log(finest / _BROADEST) // np.log(_STEP)
    resolutions = _BROADEST * _STEP ** np.arange(steps, -1, -1)

    def score(labels: np.ndarray) -> float:
        cohesion = max(_cohesion(pieces, labels, background, kind.reach), 1e-9)
        return pieces.network.coverage(labels) * cohesion**kind.emphasis

    scores = np.array(list(in_threads(score, _ladder(pieces.network, resolutions))))
    weights = (scores / scores.max()) ** (1 / _TOLERANCE)
    return float(np.exp(np.average(np.log(resolutions), weights=weights)))


def consensus(network: Network, resolution: float) -> np.ndarray:
    """Communities made from the groups that stay together in several runs near ``resolution``."""
    cores = np.zeros(len(network.volumes), np.int64)
    for seed, nudge in enumerate(np.geomspace(0.8, 1.25, _RUNS)):
        labels = _ladder(network, resolution * np.array([4, 2, nudge]), seed)[-1]
        cores = np.unique(cores * len(cores) + labels, return_inverse=True)[1]
    return communities(network, resolution, cores.astype(np.int32))


def is_arbitrary(pieces: Pieces, labels: np.ndarray, background: float) -> bool:
    """Whether the labels only slice one cloud: they cut many links and add little likeness."""
    shares = np.bincount(labels, pieces.network.volumes) / pieces.network.volumes.sum()
    modularity = pieces.network.coverage(labels) - np.square(shares).sum()
    return modularity < _WEAK_MODULARITY and _cohesion(pieces, labels, background, 0) < background / 4


def _ladder(network: Network, resolutions: np.ndarray, seed: int = 0) -> list[np.ndarray]:
    """Communities at falling resolutions, each found from the one before."""
    rungs = [communities(network, resolutions[0], seed=seed)]
    for resolution in resolutions[1:]:
        rungs.append(communities(network, resolution, rungs[-1], seed))
    return rungs


def _cohesion(pieces: Pieces, labels: np.ndarray, background: float, reach: float) -> float:
    """The mean of a document's similarity to its fellows, less ``background``, times their number
    to the power ``reach``."""
    sizes = np.bincount(labels, pieces.sizes)
    fellows = sizes - 1
    alike = (squared_sums(pieces.sums, labels) - sizes) / np.maximum(sizes * fellows, 1)
    excess = np.where(fellows > 0, alike - background, 0)
    return float(np.average(excess * fellows**reach, weights=sizes))
