"""STAR: a document's place in the star cover decides (Aslam, Pelekhov and Rus, section 4.1)."""

from typing import NamedTuple

import numpy as np

from graphstar.core.growable import entries
from graphstar.core.online import OnlineCover
from graphstar.core.similarity import Vectors
from graphstar.search.scoring import links

QUORUM = 0.75


class CoverPosition(NamedTuple):
    """A document's place in the cover.

    ``beside`` holds the rows of the centers that are its neighbours, the most similar first, and
    ``center`` says whether it is a center itself.
    """

    beside: np.ndarray
    center: bool

    @property
    def centers(self) -> np.ndarray:
        """The centers of the stars in which the document is a satellite."""
        return self.beside[:0] if self.center else self.beside

    def home(self, cover: OnlineCover, own: str) -> str:
        """The stored star that the document is closest to, or else its ``own`` id."""
        return cover.ids.take(self.beside[:1])[0] if len(self.beside) else own


def stored_standing(cover: OnlineCover, row: int) -> CoverPosition:
    """The place in the cover of a row that is stored."""
    rows = np.array([row])
    marks = cover.marks(rows)
    if marks.center[0]:
        return CoverPosition(rows[:0], True)
    edges = entries(cover.adjacency, cover.group(rows))
    edges = edges.take(cover.copies.buffer[edges.b] > 0)
    carriers = cover.carrier(edges.b)
    central = cover.marks(carriers).center
    centers, distances = carriers[central], (-edges.weight[central]).tolist()
    ranked = sorted(zip(distances, cover.ids.take(centers), centers.tolist(), strict=True))
    return CoverPosition(np.array([center for *_, center in ranked], np.int64), False)


def standings(cover: OnlineCover, ids: list[str], vectors: Vectors) -> list[CoverPosition]:
    """Where each of some documents would stand if it alone were added. The cover stays as it is.

    One becomes a center unless a center beside it ranks higher, as in the paper's update.
    """
    a, groups, weights = links(cover.index, vectors, cover.threshold, cover.measure)
    copies = cover.copies.buffer[groups]
    degrees = np.bincount(a, copies, len(ids))
    a, rows, weights = a[copies > 0], cover.carrier(groups[copies > 0]), weights[copies > 0]
    marks = cover.marks(rows)
    beside: list[list[tuple[float, str, int, int]]] = [[] for _ in ids]
    columns = (column[marks.center].tolist() for column in (a, weights, rows, marks.degree))
    for name, *center in zip(cover.ids.take(rows[marks.center]), *columns, strict=True):
        i, weight, row, degree = center
        beside[i].append((-weight, name, degree + 1, row))
    found = []
    for own, degree, centers in zip(ids, degrees.tolist(), beside, strict=True):
        outranked = any((-other, name) < (-degree, own) for _, name, other, _ in centers)
        found.append(
            CoverPosition(np.array([c[-1] for c in sorted(centers)], np.int64), not outranked)
        )
    return found


def star_rule(centers: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A document's score and verdict, from the votes of its centers and of its neighbours.

    A vote is 1 (relevant), -1 (not) or 0 (unjudged), and further axes stand for profiles. A
    satellite is relevant if all its judged centers are. A center, and a satellite with no judged
    center, needs three quarters of its judged neighbours, and one at least.
    """
    by_centers, by_neighbours = _share(centers), _share(neighbours)
    decided = centers.any(axis=0)
    score = np.where(decided, by_centers, by_neighbours)
    return score, score >= np.where(decided, 1, QUORUM)


def _share(votes: np.ndarray) -> np.ndarray:
    return (votes > 0).sum(axis=0) / np.maximum((votes != 0).sum(axis=0), 1)
