"""A clustering's arrays as the contents that lists are made from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphstar.core.cover import Cover, overlapping_stars
from graphstar.core.graph import Graph
from graphstar.document import Document
from graphstar.layers import LAYERS, TOPIC
from graphstar.pipeline.linking import Linked
from graphstar.pipeline.memory_tree import MemoryTree
from graphstar.pipeline.naming import rows_by_group
from graphstar.pipeline.rows import Link, Placed
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.results import Placement, Row
from graphstar.text.selection import Place, Selection


@dataclass(frozen=True)
class InMemory:
    """Has what ``listing.Contents`` asks for. Rows are in the order of the ids."""

    documents: list[Document]
    linked: Linked
    graph: Graph
    cover: Cover
    tree: MemoryTree
    arrival: np.ndarray  # the rows, in the order of the input
    settings: Settings

    def ids(self) -> list[str]:
        """Every document's id, in the order of the input."""
        return [self.documents[row].id for row in self.arrival.tolist()]

    def selected(self, selection: Selection) -> list[Place]:
        """Where each selected document stands, in the order of the input."""
        if documents := self.documents:
            selection.fields_among({name for one in documents for name in one.fields})
        home, paths = self.cover.home.tolist(), self.tree.paths.tolist()

        def placed(row: int) -> tuple[Document, Place]:
            one, star = documents[row], documents[home[row]].id
            return one, Place(
                id=one.id, star=star, topic_path=paths[row], time=_time(one), added=None
            )

        return selection.chosen(map(placed, self.arrival.tolist()))

    def placed(self, ids: Sequence[str]) -> Iterator[Placed]:
        """Some documents with their places."""
        names = [document.id for document in self.documents]
        degree, center, home, similarity = (column.tolist() for column in self.cover)
        paths, stars = self.tree.paths.tolist(), overlapping_stars(self.graph, self.cover.center)
        for i in map({key: row for row, key in enumerate(names)}.__getitem__, ids):
            document = self.documents[i]
            if document.vector is not None and self.settings.model != VECTORS:
                document = replace(document, vector=None)
            place = Placement(
                names[i],
                center[i],
                degree[i],
                names[home[i]],
                similarity[i],
                paths[i][TOPIC],
                paths[i],
            )
            yield document, place, [names[star] for star in stars[i]]

    def links(self, ids: Sequence[str]) -> Iterator[Link]:
        """All the relationships that a collection of these documents would hold."""
        names = [document.id for document in self.documents]
        for a, b, weight in zip(*(column.tolist() for column in self.linked.edges), strict=True):
            yield names[a], names[b], "SIMILAR", weight
        for row, carrier in enumerate(self.linked.carrier.tolist()):
            if row != carrier:
                yield names[row], names[carrier], "DUPLICATE_OF", None

    def groups(self, layers: Iterable[int]) -> list[Row]:
        """The ``id``, ``layer``, ``parent``, ``size`` and ``label`` of some layers' groups."""
        paths, found = self.tree.paths, []
        for layer in layers:
            described = self.tree.described(layer)
            _, rows, sizes = np.unique(paths[:, layer], return_index=True, return_counts=True)
            found += [
                {"id": path[layer], "layer": LAYERS[layer], "size": size}
                | {"parent": path[layer - 1] if layer else None}
                | {"label": described[path[layer]].words}
                for path, size in zip(paths[rows].tolist(), sizes.tolist(), strict=True)
            ]
        return found

    def family(self, group: int) -> list[Row]:
        """A group and its parts; nothing if there is no such group."""
        layers = np.flatnonzero((self.tree.paths == group).any(axis=0)).tolist()
        near = self.groups(range(layers[0], min(layers[0] + 2, len(LAYERS))) if layers else ())
        return [one for one in near if group in (one["id"], one["parent"])]

    def group_details(self, groups: list[Row], typical: int) -> list[Row]:
        """For each group, its stars, its dates, and some typical documents."""
        every, members, details = np.arange(len(self.documents)), dict[int, np.ndarray](), []
        for layer in {LAYERS.index(group["layer"]) for group in groups}:
            members |= rows_by_group(every, self.tree.paths[:, layer])
        for group in groups:
            rows = members[group["id"]]
            shown = self.tree.described(LAYERS.index(group["layer"]))[group["id"]].typical
            documents = (self.documents[row] for row in shown[:typical] or rows[:1].tolist())
            times = (_time(self.documents[row]) for row in rows.tolist())
            details.append(
                {
                    "id": group["id"],
                    "stars": int(self.cover.center[rows].sum()),
                    "typical": [{"id": d.id, "title": d.title, "text": d.text} for d in documents],
                    "times": [time for time in times if time is not None],
                    "added": [],
                }
            )
        return details


def _time(document: Document) -> int | None:
    return int(document.date.timestamp() // 1) if document.date else None
