"""Where the topics' disks go: the more two differ in content, the farther apart."""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from graphstar.map.content import plane
from graphstar.map.packing import nudge, pack

ASPECT = 1.4
# The share of the map's ellipse that the disks and their margins would like to fill.
FILL = 0.72
ROUNDS = 80


def place_topics(cosines: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Centers for disks of these radii, none overlapping, in a landscape round the origin.

    Cosines of text crowd near zero, so only their order is used: the k-th most similar pair wants
    the k-th shortest distance among points spread evenly over an ellipse. Stress majorisation
    moves the disks towards those distances, and they are pushed apart as it goes.
    """
    count = len(radii)
    spaced = radii * 1.04 + 0.12 * np.sqrt(np.mean(radii**2))
    if count < 3:
        return np.array([[-1.0, 0], [1, 0]])[:count] * spaced[:, None] * (count - 1)
    width = np.sqrt(np.sum(spaced**2) / FILL * ASPECT)
    random = np.random.default_rng(0)
    reach, turn = np.sqrt(random.random((2, 2048)) ** [[1], [2]]) * [[width], [2 * np.pi]]
    even = np.sort(pdist(np.column_stack([np.cos(turn), np.sin(turn) / ASPECT]) * reach[:, None]))
    ranks = _ranks(-squareform(cosines, checks=False))
    wanted = squareform(even[(ranks * len(even)).astype(int)]).astype(np.float32)

    points = plane(wanted - wanted.mean(axis=0)).astype(float) * width * np.sqrt(count) / 2
    points += random.normal(0, width / 100, points.shape)
    wanted = np.maximum(wanted, spaced[:, None] + spaced, dtype=np.float32)
    weights = _weights(wanted, radii)
    pulls = weights * wanted
    for step in range(ROUNDS):
        ratios = pulls / (cdist(points, points).astype(np.float32) + 1e-6)
        single = points.astype(np.float32)
        moved = weights @ single + ratios.sum(axis=1)[:, None] * single - ratios @ single
        points += 0.9 * (moved - points)
        if step >= ROUNDS // 3:
            nudge(points, spaced, 8)
    points = pack(points, spaced)
    points -= np.average(points, axis=0, weights=radii**2)
    axes = np.linalg.eigh((points.T * radii) @ points).eigenvectors[:, ::-1]
    points = points @ axes
    return points * np.where(points[0] > 0, -1, 1)


def rank_correlation(points: np.ndarray, cosines: np.ndarray) -> float | None:
    """Spearman's correlation between pairs' distances and 1 - cosine; None if either is constant."""
    if len(points) < 3:
        return None
    near, alike = _ranks(-pdist(points)), _ranks(squareform(cosines, checks=False))
    return float(np.corrcoef(near, alike)[0, 1]) if np.ptp(near) and np.ptp(alike) else None


def _weights(wanted: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Each disk's shares of attention, with more for its near and its large fellows."""
    weights = (radii / wanted).astype(np.float32)
    np.fill_diagonal(weights, 0)
    return weights / weights.sum(axis=1, keepdims=True)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks scaled into (0, 1); equal values share their mean."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[which] / len(values)
