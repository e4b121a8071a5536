"""The floor under an update: a bare transaction that writes the same nodes and edges.

It takes the collection's lock and runs one statement. It writes twins of stored documents, which
it removes again, so the collection stays valid.
"""

import time
from typing import Any, NamedTuple

from neo4j import GraphDatabase

from graphstar.store.local import LocalServer

LOCK = "MATCH (c:StarCollection {name: $name}) SET c._floor = coalesce(c._floor, 0) + 1"
SHAPE = """
UNWIND $ids AS id MATCH (d:StarDocument {collection: $name, id: id})
RETURN properties(d) AS node,
  [(d)-[r:SIMILAR|DUPLICATE_OF]-(o) WHERE type(r) = 'SIMILAR' OR startNode(r) = d
    | [o.id, coalesce(r.weight, 1.0)]] AS edges"""
LINK = """
UNWIND $edges AS edge
MATCH (a:StarDocument {collection: $name, id: edge[0]})
MATCH (b:StarDocument {collection: $name, id: edge[1]})
CREATE (a)-[:SIMILAR {weight: edge[2]}]->(b)
SET b.degree = b.degree + 1"""
UNLINK = """
UNWIND $nodes AS node MATCH (d:StarDocument {collection: $name, id: node.id})
CALL (d) { MATCH (d)-[r:SIMILAR]->(o) SET o.degree = o.degree - 1 DELETE r }"""
ADD = "CALL () { UNWIND $nodes AS node CREATE (d:StarDocument) SET d = node }" + LINK
REPLACE = "CALL () {" + UNLINK + " SET d = node }" + LINK
REMOVE = UNLINK + " DETACH DELETE d"


class Shape(NamedTuple):
    """The properties and edges of twins."""

    nodes: list[dict[str, Any]]
    edges: list[list[Any]]


class Floor:
    """Each of ``add``, ``replace`` and ``remove`` returns its seconds."""

    def __init__(self, name: str) -> None:
        address = LocalServer().start()
        self.name = name
        self.driver = GraphDatabase.driver(
            address.uri, auth=(address.username, address.password), notifications_min_severity="OFF"
        )
        self.session = self.driver.session(database=address.database)

    def shape(self, ids: list[str]) -> Shape:
        """What is stored for some documents, under their twins' ids."""
        shape, own = Shape([], []), set(ids)
        for node, edges in self.session.run(SHAPE, name=self.name, ids=ids):
            key, date = node["id"], node.get("date")
            shape.nodes.append(node | {"id": f"~{key}", "date": date and date.to_native()})
            shape.edges.extend(
                [f"~{key}", f"~{other}" if other in own else other, weight]
                for other, weight in edges
                if other not in own or other < key
            )
        return shape

    def add(self, shape: Shape) -> float:
        return self._commit(ADD, **shape._asdict())

    def replace(self, shape: Shape) -> float:
        return self._commit(REPLACE, **shape._asdict())

    def remove(self, shape: Shape) -> float:
        return self._commit(REMOVE, nodes=[{"id": node["id"]} for node in shape.nodes])

    def close(self) -> None:
        self.session.close()
        self.driver.close()

    def _commit(self, statement: str, **parameters: Any) -> float:
        start = time.perf_counter()
        with self.session.begin_transaction() as transaction:
            transaction.run(LOCK, name=self.name).consume()
            transaction.run(statement, name=self.name, **parameters).consume()
        return time.perf_counter() - start
