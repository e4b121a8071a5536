"""Chooses how broad topics are, from the documents alone."""

from typing import NamedTuple

import numpy as np

from graphstar.core.similarity import Vectors
from graphstar.parallel import in_threads
from graphstar.topics.centroids import squared_sums
from graphstar.topics.communities import Network, communities


class Kind(NamedTuple):
    """The exponents that suit one kind of vector; docs/topic-method.md gives the reasons."""

    sharpness: int
    reach: float
    emphasis: float
    unrelated: float


TERMS = Kind(sharpness=2, reach=0.5, emphasis=0.35, unrelated=0.08)
EMBEDDINGS = Kind(sharpness=6, reach=0.05, emphasis=0.22, unrelated=0.25)

BROADEST = 0.35
_STEP = 2**0.5
_TOLERANCE = 0.01
_RUNS = 8


class Pieces(NamedTuple):
    """Small groups of documents: their links, the sums of their unit vectors, and their sizes."""

    network: Network
    sums: Vectors
    sizes: np.ndarray


def cohesion(pieces: Pieces, labels: np.ndarray, background: float, reach: float) -> float:
    sizes = np.bincount(labels, pieces.sizes)
    others = sizes - 1
    alike = (squared_sums(pieces.sums, labels) - sizes) / np.maximum(sizes * others, 1)
    return float((sizes * others**reach * (alike - background)).sum() / sizes.sum())


def ladder(pieces: Pieces, finest: float) -> tuple[np.ndarray, list[np.ndarray]]:
    resolutions = BROADEST * _STEP ** np.arange(np.log(finest / BROADEST) // np.log(_STEP), -1, -1)
    rungs = []
    labels = None
    for resolution in resolutions:
        labels = communities(pieces.network, resolution, labels)
        rungs.append(labels)
    return resolutions, rungs


def best_resolution(pieces: Pieces, finest: float, background: float, kind: Kind) -> float:
    resolutions, rungs = ladder(pieces, finest)

    def score(labels: np.ndarray) -> float:
        tightness = max(cohesion(pieces, labels, background, kind.reach), 1e-9)
        return pieces.network.coverage(labels) * tightness**kind.emphasis

    scores = np.array(list(in_threads(score, rungs)))
    weights = (scores / scores.max()) ** (1 / _TOLERANCE)
    return float(np.exp(np.average(np.log(resolutions), weights=weights)))


def consensus(network: Network, resolution: float) -> np.ndarray:
    def run(seed: int) -> np.ndarray:
        labels = None
        for factor in (4, 2, 2 ** (0.6 * seed / (_RUNS - 1) - 0.3)):
            labels = communities(network, factor * resolution, labels, seed)
        return labels

    cores = np.zeros(len(network.volumes), np.int64)
    for labels in in_threads(run, range(_RUNS)):
        cores = np.unique(cores * len(cores) + labels, return_inverse=True)[1]
    return communities(network, resolution, cores.astype(np.int32))
