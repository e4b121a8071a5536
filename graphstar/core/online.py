"""The online star cover: after any updates it equals the offline cover of the rows that remain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphstar.core import repair
from graphstar.core.cover import Cover
from graphstar.core.duplicates import fingerprints
from graphstar.core.graph import Edges
from graphstar.core.growable import END, START, Column, Directory, Lists, Strings, entries
from graphstar.core.index import DenseIndex, SparseIndex
from graphstar.core.probe import Nearest, probe
from graphstar.core.repair import ALIVE, CARRIER, DEGREE, GROUP, HOME
from graphstar.core.similarity import Vectors

NO_ROWS = np.empty(0, np.int64)
NO_EDGES = Edges(NO_ROWS, NO_ROWS, np.empty(0))


class CoverChange(NamedTuple):
    """What an update changed. Arrays hold row numbers; only those in ``ended`` may be removed."""

    added: np.ndarray
    founded: np.ndarray  # added rows whose vector is new and not empty
    nearest: Nearest | None  # the founded rows' nearest rows, unless their edges were given
    ended: np.ndarray  # founders of the groups that have lost their last row
    new_degree: np.ndarray  # rows of which only the degree has changed
    new_home: np.ndarray  # rows with a new home, whose degree and mark may be new too
    unlinked: np.ndarray  # former carriers, which lose their edges and copies
    edges: Edges  # new edges between carriers
    copies: np.ndarray  # rows that must point to their carrier anew
    weights: Edges = NO_EDGES  # new weights of edges that exist; 0 deletes one
    bereft: np.ndarray = NO_ROWS  # carriers that have lost a neighbour
    prints: np.ndarray = NO_ROWS  # the fingerprints of the added rows' vectors


class OnlineCover:
    """A threshold graph and its cover, kept in step with batches of arrivals and removals.

    Every arrival takes a new row, and rows are never reused. Rows that share a vector form a
    *group*, which is numbered by its *founder*, the first row that had the vector. The member with
    the smallest id is the group's *carrier* and holds its edges, so the result does not depend on
    the order of the updates.

    An update costs time in proportion to the neighbourhoods that it changes, plus one pass over all
    rows for each new vector. After an exception, only the older rows' vectors and ids are valid.
    """

    def __init__(self, threshold: float, measure: str = "cosine", dimensions: int = 0) -> None:
        self.threshold, self.measure = threshold, measure
        self.index = DenseIndex(dimensions) if dimensions else SparseIndex()
        self.ids = Strings()
        self.founders = Directory()
        self.cells = Column(np.int32, repair.FLAGS + 1)
        self.copies = Column(np.int32)
        self.similarity = Column(np.float64)
        self.adjacency = Lists(np.float64)
        self.edge_count = 0

    def update(
        self,
        removed: np.ndarray,
        ids: Sequence[str],
        vectors: Vectors,
        max_edges: float = math.inf,
        edges: Edges | None = None,
    ) -> CoverChange:
        """Remove rows and add others, as one change. Raises ``NoRoomError`` past ``max_edges``.

        The first update may bring ``edges`` from a join, which is quicker than finding them here.
        """
        first = self.cells.size
        added = np.arange(first, first + len(ids))
        prints = fingerprints(vectors) if ids else NO_ROWS
        founded = self._admit(added, ids, vectors, prints) if ids else NO_ROWS
        touched, former, lost = repair.regroup(self.arrays(), removed, first, self.cells.size)
        self.edge_count -= lost
        nearest = None
        if edges is None and len(founded):
            room = max_edges - self.edge_count
            edges, nearest = self.probe(founded, self.threshold, room)
        if edges is not None:
            self.add_edges(Edges(self.group(edges.a), self.group(edges.b), edges.weight))

        new_degree, new_home = repair.repair(self.arrays(), touched)
        carriers = self.cells.buffer[touched, CARRIER]
        moved = (carriers != former) & (carriers >= 0)
        edges, members = self.edges_and_rows(touched[moved])
        ended = touched[carriers < 0]
        around = entries(self.adjacency, ended).b if len(ended) else NO_ROWS
        members = np.union1d(members, added)
        replaced = former[moved & (former >= 0)]
        return CoverChange(
            added=added,
            founded=founded,
            nearest=nearest,
            ended=ended,
            new_degree=new_degree,
            new_home=new_home,
            unlinked=replaced[self.cells.buffer[replaced, ALIVE] > 0],
            edges=edges,
            copies=members[self.carrier(members) != members],
            bereft=self.cells.buffer[around[self.copies.buffer[around] > 0], CARRIER],
            prints=prints,
        )

    def add_edges(self, edges: Edges) -> None:
        """Link pairs of groups, and leave the marks as they are."""
        a, b, weight = edges
        self.adjacency.append(
            self.cells.size, *map(np.concatenate, [(a, b), (b, a), (weight,) * 2])
        )
        self.edge_count += len(a)

    def edges_and_rows(self, groups: np.ndarray) -> tuple[Edges, np.ndarray]:
        """The edges at some groups, each once and between carriers, and those groups' rows."""
        arrays, carrier = self.arrays(), self.cells.buffer[:, CARRIER]
        starts, positions, members = repair.edges_and_rows(arrays, groups)
        ends = arrays.neighbours[positions]
        return Edges(carrier[starts], carrier[ends], arrays.weights[positions]), members

    def probe(self, groups: np.ndarray, threshold: float, room: float) -> tuple[Edges, Nearest]:
        """The edges from ``groups`` to older ones, and their nearest older groups."""
        return probe(self.index, groups, self.copies.values, threshold, self.measure, room)

    def living(self) -> np.ndarray:
        """The rows that have not been removed."""
        return np.flatnonzero(self.cells.values[:, ALIVE])

    def group(self, rows: np.ndarray) -> np.ndarray:
        """The group of each row, named by its founder, which may have been removed since."""
        return self.cells.buffer[rows, GROUP]

    def carrier(self, rows: np.ndarray) -> np.ndarray:
        """The row that holds the edges of each row's group."""
        return self.cells.buffer[self.group(rows), CARRIER]

    def links(self, rows: np.ndarray) -> np.ndarray:
        """An upper bound on the number of edges at each of these rows."""
        bounds = self.adjacency.bounds.buffer[self.group(rows)]
        return (bounds[:, END] - bounds[:, START]) * (self.carrier(rows) == rows)

    def is_empty(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row's vector is all zeros."""
        return self.index.norms.buffer[rows] == 0

    def marks(self, rows: np.ndarray) -> Cover:
        """The degree, center mark, home star and similarity to it of each of these rows."""
        groups = self.group(rows)
        degree, home = self.cells.buffer[groups, DEGREE], self.cells.buffer[groups, HOME]
        return Cover(degree, home == rows, home, self.similarity.buffer[groups])

    def _admit(
        self, rows: np.ndarray, ids: Sequence[str], vectors: Vectors, prints: np.ndarray
    ) -> np.ndarray:
        """Store new rows and assign their groups. Return the rows that found a new group."""
        for column in (self.cells, self.copies, self.similarity, self.adjacency.bounds):
            column.resize(rows[-1] + 1)
        self.ids.extend(ids)
        known = self.founders.get(prints)
        fresh = ((known < 0) | (self.copies.buffer[known] == 0)) & (prints != 0)
        # In reverse, so that the earliest of several new rows with one vector is put last.
        self.founders.put(prints[fresh][::-1].copy(), rows[fresh][::-1])
        groups = np.where(prints != 0, self.founders.get(prints), rows)
        self.cells.buffer[rows, GROUP] = groups
        founders = fresh & (groups == rows)
        self.index.extend(vectors, founders)
        return rows[founders]

    def arrays(self) -> repair.CoverArrays:
        """The state as the kernels take it."""
        lists = self.adjacency
        columns = [self.cells, self.copies, self.similarity, lists.bounds, lists.targets]
        columns += [lists.values, self.ids.offsets, self.ids.letters]
        return repair.CoverArrays(*(column.buffer for column in columns))
