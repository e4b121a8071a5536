"""The stored graph: marks as lists and edges as arrays, so that a large one fits in memory."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from graphstar.progress import progress


class Marks(NamedTuple):
    """What a document's node says about it. In a damaged graph these may be anything."""

    center: Any
    degree: Any
    star: Any
    similarity: Any
    topic: Any
    topic_path: Any
    labelled: bool
    topics: list[Any]
    subtopics: list[Any]
    carriers: list[Any]


@dataclass(frozen=True)
class StoredGraph:
    """A copy of the stored graph. Documents are numbered by id, and each edge has ``a <= b``."""

    ids: list[str]
    marks: list[Marks]
    a: np.ndarray
    b: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, ids: list[str], rows: Iterable[Sequence[Any]]) -> StoredGraph:
        """Read a row for each id: the id, its marks, its neighbours and the edges' weights."""
        number = {key: i for i, key in enumerate(ids)}
        marks, counts, ends, weights = [], [], array("i"), array("d")
        with progress("Reading the graph", len(ids)) as advance:
            for key, *said, neighbours, own_weights in rows:
                marks.append(Marks(*said))
                counts.append(len(neighbours))
                ends.extend([number.get(other, number[key]) for other in neighbours])
                weights.extend(own_weights[: len(neighbours)])
                advance(1)
        starts = np.repeat(np.arange(len(ids), dtype=np.int32), counts)
        others = np.array(ends, np.int32)
        return cls(
            ids, marks, np.minimum(starts, others), np.maximum(starts, others), np.array(weights)
        )

    def to_networkx(self) -> nx.Graph:
        """The graph in NetworkX, with a node for each id and its marks as attributes."""
        graph: nx.Graph = nx.Graph()
        for key, marks in zip(self.ids, self.marks, strict=True):
            graph.add_node(key, **dict(zip(Marks._fields[:6], marks, strict=False)))
        for key, marks in zip(self.ids, self.marks, strict=True):
            graph.add_edges_from(
                ((key, to) for to in marks.carriers), weight=1.0, kind="DUPLICATE_OF"
            )
        ends = ([self.ids[i] for i in column.tolist()] for column in (self.a, self.b))
        graph.add_weighted_edges_from(
            zip(*ends, self.weights.tolist(), strict=True), kind="SIMILAR"
        )
        return graph
