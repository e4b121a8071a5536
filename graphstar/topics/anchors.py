"""What a named group was when it got its name, which keeps it to its documents and its subject."""

from base64 import b64decode, b64encode
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors, squared_norms
from graphstar.core.unit import inverse_lengths

_TERMS = 200
_SAMPLE = 2000
# Likeness is 1 for a typical document of the group as it was named, and 0 for an outsider.
_STAYS, _ENTERS = 0.3, 0.6
_CORE = 2 / 3


class Anchor(NamedTuple):
    """The digests of a group's ``members``, and its centroid, scaled to give a likeness."""

    members: np.ndarray
    keys: np.ndarray  # of the centroid's terms, ascending; none for a dense one
    weights: np.ndarray
    offset: float

    @classmethod
    def of(cls, members: np.ndarray, inside: Vectors, outside: Vectors) -> Anchor:
        """From the vectors of a group's distinct documents, and of some others.

        >>> rows = np.array([[1, 0], [1, 0.1], [0, 1]], "f")
        >>> (Anchor.of(np.arange(2), rows[:2], rows[2:]).likeness(rows) > 0.5).tolist()
        [True, True, False]
        """
        inside, outside = (rows[:: 1 + rows.shape[0] // _SAMPLE] for rows in (inside, outside))
        count, scale = inside.shape[0], inverse_lengths(squared_norms(inside))
        if isinstance(inside, np.ndarray):
            keys, total = np.empty(0, np.int64), scale @ inside
        else:
            keys, columns = np.unique(inside.indices, return_inverse=True)
            total = np.bincount(columns, inside.data * np.repeat(scale, np.diff(inside.indptr)))
        # The mean similarity of two members; of one, that of a fair neighbour.
        typical = (total @ total - count) / (count * (count - 1)) if count > 1 else 0.5
        if len(keys):
            heaviest = np.sort(np.argsort(-total, kind="stable")[:_TERMS])
            typical *= np.square(total[heaviest]).sum() / (total @ total)
            keys, total = keys[heaviest], total[heaviest]
        plain = cls(np.sort(members), keys, total / max(count, 1), 0)
        floor = plain.likeness(outside).mean() if outside.shape[0] else 0
        spread = max(typical - floor, 0.01)
        return plain._replace(weights=(plain.weights / spread).astype("f"), offset=floor / spread)

    def likeness(self, vectors: Vectors) -> np.ndarray:
        """How like the group's first documents each row is."""
        if not len(self.weights):
            return np.zeros(vectors.shape[0])
        if isinstance(vectors, np.ndarray):
            products = vectors @ self.weights
        else:
            places = self.keys[:-1].searchsorted(vectors.indices)
            shared = vectors.data * self.weights[places] * (self.keys[places] == vectors.indices)
            products = np.diff(np.append(0, shared.cumsum(dtype=float))[vectors.indptr])
        return products * inverse_lengths(squared_norms(vectors)) - self.offset

    def to_text(self) -> str:
        """As it is stored. It holds hashes and numbers, and no words."""
        arrays = self.members, self.keys, self.weights, np.array([self.offset])
        parts = (x.astype(kind).tobytes() for x, kind in zip(arrays, _KINDS, strict=True))
        return b",".join(map(b64encode, parts)).decode()

    @classmethod
    def from_text(cls, text: str) -> Anchor:
        """The inverse of ``to_text``."""
        parts = zip(text.split(","), _KINDS, strict=True)
        members, keys, weights, offset = (np.frombuffer(b64decode(x), kind) for x, kind in parts)
        return cls(members, keys, weights, float(offset[0]))


_KINDS = ("<i8", "<i8", "<f4", "<f4")


def claimed(
    anchor: Anchor,
    vectors: Vectors,
    links: sparse.csr_array,
    fresh: np.ndarray,
    inside: np.ndarray,
    first: np.ndarray,
    unplaced: np.ndarray,
) -> np.ndarray:
    """The rows that a named group holds from now on, of which some are ``inside`` it now.

    Its ``first`` documents stay. A later one stays while it and its neighbours are like those, or
    while its ``fresh`` group is mostly the group's own. So another subject cannot take it over.
    """
    touched = np.bincount(fresh, inside) > 0
    rows = np.flatnonzero(touched[fresh])
    like, near = anchor.likeness(vectors[rows]), links[rows][:, rows]
    like = (like + 2 * (near @ like)) / (1 + 2 * near.sum(axis=1))
    group, inside, unplaced = fresh[rows], inside[rows], unplaced[rows]
    own = first[rows] | (inside | unplaced) & (like >= _STAYS)
    core = (np.bincount(group, own) >= _CORE * np.bincount(group))[group]
    held = np.where(inside, own | core, np.where(unplaced, core, core & (like >= _ENTERS)))
    return rows[held | unplaced & (like >= _ENTERS)]
