"""Collections and backups that commit 1e0eca7 wrote open whole."""

import gzip
import json
import signal
from base64 import b64decode
from datetime import datetime
from pathlib import Path

import pytest

import graphstar
from graphstar.store.header import FORMAT
from graphstar.store.schema import ensure_schema
from tests.faults.scenarios import picture, query, small_batches, stepping
from tests.faults.victims import at_step, run, signalling
from tests.migration.inputs import RECORDS, Letters

FOLDER = Path(__file__).parent / "format-1"
LOAD = """UNWIND $nodes AS node CREATE (n:$(node[1])) SET n = node[2]
WITH collect(n) AS made UNWIND $links AS link
WITH made[link[0]] AS a, made[link[2]] AS b, link CREATE (a)-[r:$(link[1])]->(b) SET r = link[3]"""
HEADER = "MATCH (c:StarCollection {name: $collection}) RETURN c.format, c.state"


def untagged(value):
    if value.keys() == {"bytes"}:
        return b64decode(value["bytes"])
    return datetime.fromisoformat(value["time"]) if value.keys() == {"time"} else value


def dump(name):
    packed = (FOLDER / f"{name}.json.gz").read_bytes()
    return json.loads(gzip.decompress(packed), object_hook=untagged)


@pytest.fixture
def load(connect, cypher):
    """Gives a collection as format 1 left it in Neo4j, or as its backup restores it."""
    opened = []

    def load(name, how="stored"):
        opened.append(collection := connect(encoder=Letters()))
        if how == "backup":
            collection.add(FOLDER / f"{name}-backup.jsonl.gz")
            return collection
        ensure_schema(collection._client.store._gate.lock.database)
        nodes, links = (dump(name)[part] for part in ("nodes", "links"))
        places = {node[0]: place for place, node in enumerate(nodes)}
        for _, labels, node in nodes:
            own = "StarCollection" in labels
            node |= dict.fromkeys(["name", "_uid"] if own else ["collection"], collection.name)
        links = [[places[a], kind, places[b], values] for a, kind, b, values in links]
        cypher(LOAD, nodes=nodes, links=links)
        assert query(collection, HEADER) == [(1, "ready")]
        return collection

    yield load
    for collection in opened:
        collection.close()


both_ways = pytest.mark.parametrize("how", ["stored", "backup"])


def own(row):
    marks = ("center", "degree", "star", "stars", "similarity", "topic", "topic_path", "label")
    return {name: value for name, value in row.items() if name not in marks}


@both_ways
@pytest.mark.parametrize("name", RECORDS)
def test_it_opens_whole_and_the_same_input_adds_nothing(load, name, how):
    collection, before = load(name, how), dump(name)["rows"]
    rows = collection.export()
    assert list(map(own, rows)) == list(map(own, before))
    ordinary = [(a, b) for a, b in zip(before, rows, strict=True) if a["text"].islower()]
    assert len(ordinary) >= 40
    assert all(a["topic"] == b["topic"] for a, b in ordinary if a["text"].isascii())
    assert {row["label"] for row in rows if row["topic"] == 1} == {"Named"}
    assert collection.status()["format"] == FORMAT
    assert collection.verify().problems == []
    assert collection.add(RECORDS[name]).unchanged == len(before)


@both_ways
def test_terms_are_counted_again(load, how):
    tickets = load("tickets", how)
    found = [tickets.search(words, 1)[0].id for words in ("disk quota", "snapped", "blank page")]
    assert found == ["140", "141", "145"]
    assert tickets.search("party") == []
    assert tickets.show("143")["copies"] == ["144"]
    tickets.rebuild()
    fresh = graphstar.cluster(RECORDS["tickets"], id_field="Issue id")
    assert [row["star"] for row in tickets.export()] == [row["star"] for row in fresh.rows()]


@both_ways
def test_profiles_work_and_follow_the_recount(load, how):
    tickets = load("tickets", how)
    assert [one["id"] for one in tickets.profile("printers")["judgements"]] == ["100", "141"]
    [match] = tickets.route([{"id": "a", "text": "printer toner tray"}, {"id": "b", "text": "vat"}])
    assert (match.id, match.profile) == ("a", "printers")
    same = """MATCH (j:StarJudgement {collection: $collection}),
    (d:StarDocument {collection: $collection, id: j.id}) RETURN d._terms = j._terms"""
    assert query(tickets, same) == [(True,), (True,)]


@both_ways
def test_a_replacement_drops_old_fields_and_spares_the_users_property(load, how):
    tickets = load("tickets", how)
    record = {key: value for key, value in RECORDS["tickets"][0].items() if key != "Status"}
    assert tickets.add([record]).changed == ["100"]
    row = tickets.show("100")
    assert (row["reviewed"], "Status" in row, row["Links"]) == (True, False, {"blocks": [0]})


def test_a_record_with_no_id_keeps_the_one_it_was_given(load):
    reviews, ids = load("reviews"), [row["id"] for row in dump("reviews")["rows"]]
    change = reviews.add([one | {"votes": 9} for one in RECORDS["reviews"]], sync=True)
    assert (sorted(change.changed), change.added, change.removed) == (ids, [], [])
    assert len(reviews.add([{"text": "Great", "votes": 9}] * 4).added) == 1


def test_vectors_are_kept_until_a_rebuild_cleans(load):
    collection = load("embedded")
    stars = [row["star"] for row in collection.export()]
    assert stars == [row["star"] for row in dump("embedded")["rows"]]
    collection.rebuild(clean=True)
    fresh = graphstar.cluster(RECORDS["embedded"], model=Letters(), id_field="chunk_id")
    weights = {row["id"]: row["similarity"] for row in collection.export()}
    assert weights == {row["id"]: row["similarity"] for row in fresh.rows()}


def test_dropping_migrates_nothing(load, caplog):
    assert load("tickets").drop() == len(RECORDS["tickets"])
    assert "Upgrading" not in caplog.text


def test_another_tokenizer_has_the_terms_counted_again(collection, cypher):
    collection.add(["oil prices rise", "oil prices fall"])
    cypher(
        "MATCH (c:StarCollection {name: $name}), (d:StarDocument {collection: $name}) "
        "SET c.tokenizer = 1, d._terms = null",
        name=collection.name,
    )
    assert len(collection.search("oil")) == 2
    assert collection.verify().ok


def seen(collection):
    """An interrupted migration may have used up an id, so new groups get later ones."""
    rows, *rest = picture(collection)
    return (
        [row | {"topic": None, "topic_path": None} for row in rows],
        rest,
        collection.profile("printers"),
    )


LEFT_BY_FORMAT_1 = {
    "staging": """CREATE (:StarDocument {collection: $c, id: 'late', text: 'x', _version: 99}),
        (:StarStaged {collection: $c, id: '101', text: 'never accepted'})""",
    "applying": """MATCH (d:StarDocument {collection: $c, id: '101'})
        CREATE (s:StarStaged) SET s = properties(d), s.title = 'Accepted'
        CREATE (:StarStaged {collection: $c, _note: '["removed", ["102"]]'}),
          (:StarStaged {collection: $c, _note: '["moves", [["101", 1]]]'})
        WITH 1 AS done
        MATCH (:StarDocument {collection: $c, topic: 3})-[r:SIMILAR]->() DELETE r""",
}


@pytest.mark.parametrize("state", LEFT_BY_FORMAT_1)
def test_work_that_format_1_left_half_done_is_undone_or_finished(load, cypher, state):
    tickets, ids = load("tickets"), [row["id"] for row in dump("tickets")["rows"]]
    cypher(LEFT_BY_FORMAT_1[state], c=tickets.name)
    cypher("MATCH (c:StarCollection {name: $c}) SET c.state = $state", c=tickets.name, state=state)
    rows, is_finished = {row["id"]: row for row in picture(tickets).rows}, state == "applying"
    assert list(rows) == [key for key in ids if key != "102" or not is_finished]
    assert (rows["101"].get("title") == "Accepted", rows["101"]["topic"] == 1) == (is_finished,) * 2


def test_a_kill_at_any_commit_leaves_what_the_next_command_finishes(load, connect):
    steps, calm = [], load("tickets")
    with small_batches(400), stepping(steps.append):
        calm.status()
    whole, met = seen(calm), set()
    for step in (number for number, kind in enumerate(steps) if kind == "committed"):
        tickets = load("tickets")

        def work(step=step, name=tickets.name):
            with at_step(step, signalling(signal.SIGKILL), 400):
                connect(name).status()

        assert run(work) == -signal.SIGKILL
        met.update(query(tickets, HEADER))
        assert seen(tickets) == whole
    assert met == {(1, "ready"), (FORMAT, "ready")}


@pytest.mark.parametrize("is_field", [True, False], ids=["field", "property"])
def test_format_2_gains_a_tree_and_frees_the_name_of_the_path(collection, cypher, news, is_field):
    collection.add(news)
    collection.rename_topic(1, "Named")
    before = {row["id"]: row["topic"] for row in collection.export()}
    for statement in (
        "MATCH (g:StarArea|StarSubtopic {collection: $c}) DETACH DELETE g",
        "MATCH (t:StarTopic {collection: $c}) REMOVE t.layer, t.parent, t._anchor, t._typical",
        "MATCH (d:StarDocument {collection: $c}) SET d.topic_path = 'a/' + d.id, "
        "d._fields = d._fields + CASE WHEN $field THEN ['topic_path'] ELSE [] END",
        "MATCH (c:StarCollection {name: $c}) SET c.format = 2, c._token = 'other'",
    ):
        cypher(statement, c=collection.name, field=is_field)
    rows = collection.export()
    assert {row["id"]: row["topic"] for row in rows} == before
    assert all(row["user_topic_path"] == f"a/{row['id']}" for row in rows)
    assert collection.show_topic(1)["label"] == "Named"
    assert collection.verify().problems == []
