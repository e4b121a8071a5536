"""What a baseline returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from graphstar.errors import InputError

MISFIT = -1


@dataclass(frozen=True)
class Dendrogram:
    """Merges as SciPy has them: two nodes, 1 - similarity and a size in each row, closest first.

    Nodes below ``len(ids)`` are documents, and merge ``i`` makes node ``len(ids) + i``.
    """

    ids: Sequence[str]
    merges: np.ndarray

    def rows(self) -> list[dict[str, Any]]:
        """A row for each merge, with the ids of the sides that are single documents."""
        names = dict(enumerate(self.ids))
        return [
            {
                "node": node,
                "left": int(left),
                "right": int(right),
                "similarity": round(1 - distance, 12),
                "size": int(size),
                "left_id": names.get(left),
                "right_id": names.get(right),
            }
            for node, (left, right, distance, size) in enumerate(self.merges.tolist(), len(names))
        ]

    def clusters(self) -> Iterator[np.ndarray]:
        """The rows under every node, documents first."""
        open_nodes = dict(enumerate(np.arange(len(self.ids))[:, None]))
        yield from open_nodes.values()
        for node, (left, right) in enumerate(
            self.merges[:, :2].astype(int).tolist(), len(self.ids)
        ):
            open_nodes[node] = np.concatenate([open_nodes.pop(left), open_nodes.pop(right)])
            yield open_nodes[node]


@dataclass(frozen=True)
class Grouping:
    """A group number from 0 for each row, and each group's rows.

    Where groups overlap, a row's label is its best group. ``ragbag`` is the number of the group
    that holds the rows that fit no other, if there are any.
    """

    labels: np.ndarray
    groups: list[np.ndarray]
    ragbag: int | None = None
    dendrogram: Callable[[], Dendrogram] | None = None

    @classmethod
    def of(cls, labels: np.ndarray, also: tuple[np.ndarray, np.ndarray] | None = None) -> Self:
        """From each row's label or ``MISFIT``, and the (labels, rows) of further memberships."""
        names, rows = labels, np.arange(len(labels))
        if also is not None:
            names, rows = np.append(names, also[0]), np.append(rows, also[1])
        found, numbers = np.unique(np.where(names == MISFIT, np.inf, names), return_inverse=True)
        shape = len(found), len(labels)
        members = sparse.csr_array((np.ones(len(rows), bool), (numbers, rows)), shape=shape)
        groups = np.split(members.indices, members.indptr[1:])[:-1]
        return cls(numbers[: len(labels)], groups, len(found) - 1 if np.inf in found else None)

    def tree(self) -> Dendrogram:
        """A linkage method's whole hierarchy, of which the groups are one cut."""
        if self.dendrogram is None:
            raise InputError("Only the methods single, complete and average give a dendrogram.")
        return self.dendrogram()

    def dendrogram_rows(self) -> list[dict[str, Any]]:
        """A row for each merge of a linkage method."""
        return self.tree().rows()
