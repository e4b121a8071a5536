"""Each kind of damage in the database is named, and mended by a rebuild."""

import pytest

from graphstar import ServerError
from graphstar.mirror import validation

DOCUMENT = "MATCH (d:StarDocument {collection: $name})"
EDGE = f"{DOCUMENT}-[r:SIMILAR]->(o) WITH d, r, o ORDER BY d.id, o.id LIMIT 1"
SATELLITE = f"{DOCUMENT} WHERE NOT d.center WITH d ORDER BY d.id LIMIT 1"
DAMAGE = {
    "missing edge": f"{EDGE} DELETE r",
    "weight": f"{EDGE} SET r.weight = r.weight + 0.0001",
    "repeated edge": f"{EDGE} CREATE (o)-[:SIMILAR {{weight: r.weight}}]->(d)",
    "extra edge": f"""{DOCUMENT}, (o:StarDocument {{collection: $name, id: 'odd'}})
        WITH d, o ORDER BY d.id LIMIT 1 CREATE (d)-[:SIMILAR {{weight: 0.9}}]->(o)""",
    "degree": f"{SATELLITE} SET d.degree = d.degree + 1",
    "center mark": f"{SATELLITE} SET d.center = true",
    "StarCenter label": f"{SATELLITE} SET d:StarCenter",
    "home star": f"{SATELLITE} SET d.star = 'odd'",
    "similarity to the home star": f"{SATELLITE} REMOVE d.similarity",
    "duplicate link": f"{DOCUMENT}-[r:DUPLICATE_OF]->() WITH d, r ORDER BY d.id LIMIT 1 DELETE r",
    "topic link": f"{SATELLITE} SET d.topic = 9999",
    "topic size": "MATCH (t:StarTopic {collection: $name, id: 1}) SET t.size = 0",
    "count of documents": f"{DOCUMENT} WHERE d.id = 'empty' DETACH DELETE d",
}


@pytest.fixture(scope="module")
def loaded(connect, news):
    with connect() as collection:
        extra = [news[0] | {"id": "z"}, {"id": "odd", "text": "xylophone"}]
        collection.add([*news[:60], *extra, {"id": "empty", "text": ""}, {"id": "e2", "text": "!"}])
        yield collection


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_and_mended(loaded, cypher, kind):
    cypher(DAMAGE[kind], name=loaded.name)
    report = loaded.verify()
    assert not report.ok and report.counts[kind] == 1
    assert any(problem.startswith(f"{kind}: ") for problem in report.problems)
    loaded.rebuild()
    assert loaded.verify().problems == []


def test_a_large_collection_is_sampled_unless_full(loaded, cypher, monkeypatch):
    monkeypatch.setattr(validation, "SAMPLED_ABOVE", 10)
    monkeypatch.setattr(validation, "SAMPLE", 5)
    assert (loaded.verify().sampled, loaded.verify(full=True).sampled) == (5, None)
    cypher(f"{DOCUMENT}-[r:SIMILAR]->() DELETE r", name=loaded.name)
    assert loaded.verify().counts["missing edge"]
    loaded.rebuild()


def test_an_update_beside_a_deleted_node_changes_nothing(collection, news, cypher):
    collection.add(news)
    cypher(f"{DOCUMENT} WHERE d.id = $id DETACH DELETE d", name=collection.name, id=news[5]["id"])
    with pytest.raises(ServerError, match="rebuild"):
        collection.add([news[5] | {"id": "zz"}])
    assert collection.rebuild().documents == len(news) - 1
    assert collection.verify().ok


def test_the_mirror_is_the_stored_graph(loaded):
    graph, rows = loaded.mirror(), loaded.export()
    assert {key: node["star"] for key, node in graph.nodes.items()} == {
        r["id"]: r["star"] for r in rows
    }
    kinds = [edge["kind"] for edge in graph.edges.values()]
    assert kinds.count("SIMILAR") == loaded.status()["edges"] and "DUPLICATE_OF" in kinds
