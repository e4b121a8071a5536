"""What is the user's stays theirs, and their text stays text."""

import secrets

import pytest

from graphstar import InputError, NotFoundError, ServerError
from graphstar.store import changeset

HOSTILE = "'\"`$x}) DETACH DELETE d // </script> =1+1 \x1b[31m"


@pytest.mark.parametrize("batch", [changeset.BATCH, 20], ids=["small", "big"])
def test_their_nodes_and_relationships_survive_and_are_not_counted(
    collection, news, cypher, monkeypatch, batch
):
    monkeypatch.setattr(changeset, "BATCH", batch)
    collection.add(news[:30])
    own = {"name": collection.name, "id": news[0]["id"]}
    cypher(
        """MATCH (d:StarDocument {collection: $name, id: $id})
        CREATE (a:Document {collection: $name, id: $id})-[:SIMILAR {weight: 1.0}]->(:Document),
          (a)-[:SIMILAR {weight: 1.0}]->(d), (d)-[:SIMILAR]->(a),
          (a)-[:DUPLICATE_OF]->(d), (a)-[:READ]->(d)""",
        **own,
    )
    theirs = "MATCH (a:Document {collection: $name}) RETURN COUNT { (a)--() } AS links"
    stars = collection.stars()
    collection.add([news[0] | {"text": "Rewritten, about bees."}])
    collection.add([news[0]])
    collection.rebuild()
    assert cypher(theirs, **own) == [{"links": 5}]
    assert collection.verify().problems == []
    assert [row | {"topic": 0} for row in collection.stars()] == [
        row | {"topic": 0} for row in stars
    ]
    collection.drop()
    assert cypher(theirs, **own) == [{"links": 1}]
    assert cypher("MATCH (n {collection: $name}) RETURN labels(n) AS l", **own) == [
        {"l": ["Document"]}
    ]


def test_collections_do_not_meet(connect, news):
    with connect() as one, connect() as other:
        one.add(news[:20])
        other.add(news[10:30])
        rows = other.export()
        one.remove([news[15]["id"]])
        one.drop()
        assert other.export() == rows
        names = [row["name"] for row in other.collections()]
        assert other.name in names and one.name not in names


def test_odd_fields_and_hostile_text_come_back(connect):
    fields = {
        HOSTILE: HOSTILE,
        "nested": {"a": [1, {"b": None}]},
        "mixed": [1, 2.5, "x"],
        "numbers": [1, 2.5],
        "nothing": None,
        "empty": [],
        "tags": ["a", "b"],
    }
    clashing = {"degree": "PhD", "center": "Oslo", "collection": "spring", "_terms": 1}
    with connect(HOSTILE + secrets.token_hex(4)) as collection:
        collection.add([{"id": HOSTILE, "text": HOSTILE} | fields | clashing])
        (row,) = collection.export()
        assert row.items() >= ({"id": HOSTILE, "text": HOSTILE} | fields).items()
        assert row.items() >= {f"user_{name}": value for name, value in clashing.items()}.items()
        assert (row["degree"], row["center"]) == (0, True)
        assert len(collection.export(where={"degree": "PhD", "mixed": "x"})) == 1
        assert collection.cypher("star-members", id=HOSTILE)[0]["id"] == HOSTILE


def test_nodes_are_read_from_cypher_and_written_to_only_on_request(collection, cypher):
    texts = ["oil prices rise", "oil prices fall", "a striker signs"]
    cypher(
        """UNWIND range(0, 2) AS i
        CREATE (:Article {owner: $name, id: i, body: $texts[i], label: 'mine'})""",
        name=collection.name,
        texts=texts,
    )
    nodes = "MATCH (a:Article {owner: $collection}) RETURN a ORDER BY a.id"
    before = cypher(nodes, collection=collection.name)
    assert sorted(collection.add(from_cypher=nodes).added) == ["0", "1", "2"]
    assert cypher(nodes, collection=collection.name) == before

    assert collection.export_to_cypher(nodes) == 3
    written = [row["a"] for row in cypher(nodes, collection=collection.name)]
    for node, row in zip(written, collection.export(), strict=True):
        assert [node[f"graphstar_{n}"] for n in ("star", "topic", "label")] == [
            row["star"],
            row["topic"],
            row["label"],
        ]
        assert node["label"] == "mine"
    assert collection.add(from_cypher=nodes).unchanged == 3


def test_cypher_cannot_write(collection):
    collection.add(["oil prices"])
    for attempt in (
        collection.cypher,
        collection.export_to_cypher,
        lambda s: collection.add(from_cypher=s),
    ):
        with pytest.raises(InputError, match="only reading"):
            attempt("MATCH (d:StarDocument {collection: $collection}) DETACH DELETE d")
    with pytest.raises(InputError, match="refused the statement"):
        collection.cypher("MATCH nonsense here")
    with pytest.raises(NotFoundError, match="largest-stars"):
        collection.cypher("biggest")
    assert len(collection.export()) == 1


@pytest.mark.parametrize("part", ["format", "tokenizer"])
def test_a_later_format_is_refused(collection, cypher, part):
    collection.add(["oil prices"])
    cypher(
        "MATCH (c:StarCollection {name: $name}) SET c[$part] = 99", name=collection.name, part=part
    )
    with pytest.raises(ServerError, match=rf"{part} 99.*Upgrade"):
        collection.add(["more"])


@pytest.mark.parametrize("batch", [changeset.BATCH, 2], ids=["small", "big"])
def test_their_properties_survive_a_replacement_and_a_backup(
    collection, connect, news, cypher, monkeypatch, batch, tmp_path
):
    monkeypatch.setattr(changeset, "BATCH", batch)
    first = {"id": "a", "title": "Bees", "text": "Bees swarm", "hive": [1, "x"], "keeper": "north"}
    collection.add([*news[:30], first])
    cypher(
        "MATCH (d:StarDocument {collection: $name, id: 'a'}) SET d.score = true, d.on = datetime()",
        name=collection.name,
    )
    collection.backup(tmp_path / "backup.jsonl")
    with connect() as restored:
        restored.add(tmp_path / "backup.jsonl")
        for held in (collection, restored):
            held.add([{"id": "a", "text": "Bees swarm in May", "keeper": "south"}])
            [node] = cypher(
                "MATCH (d:StarDocument {collection: $name, id: 'a'}) "
                "RETURN d.score, d.on.year > 2000, d.keeper, d.hive, d.title, d._json",
                name=held.name,
            )
            assert list(node.values()) == [True, True, "south", None, None, None]
            assert held.verify().ok
