"""A reader holds nobody up, and still sees the collection as one commit left it."""

import json

import pytest

from graphstar.store import locking, reading
from tests.faults.proxy import COMMIT, relaying
from tests.faults.scenarios import SCENARIOS, SIZE, populate, records, small_batches, stepping
from tests.watch.running import PATIENCE

COUNT = "MATCH (d:StarDocument {collection: $collection}) RETURN count(d) AS n"


def backed_up(collection, path):
    count = collection.backup(path := path / "backup.jsonl")
    lines = map(json.loads, path.read_text("utf-8").splitlines()[1:])
    documents = sorted(one["values"]["id"] for one in lines if one["label"] == "StarDocument")
    assert len(documents) == count
    return documents


READS = {
    "export": lambda c, _: c.export(),
    "backup": backed_up,
    "verify": lambda c, _: ((report := c.verify()).documents, report.edges, report.problems),
    "where": lambda c, _: c.export(where={"version": "edition 1"}),
    "mirror": lambda c, _: sorted(c.mirror().edges),
}


@pytest.fixture
def long_reads(monkeypatch):
    """No read counts as brief, and the server takes no lock away."""
    monkeypatch.setattr(reading, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(locking, "HOLD_SECONDS", 10 * PATIENCE)


@pytest.mark.parametrize("name", READS)
def test_a_writer_commits_between_all_statements_of_a_long_read(
    name, collection, connect, tmp_path, long_reads
):
    populate(collection)
    collection.add(records([SIZE], edition=1))
    numbers, is_locked, versions = iter(range(4)), False, []

    def write(step):
        """As if the reader were suspended there. It would hang if the reader had the lock."""
        nonlocal is_locked
        is_locked |= step == "read/lock" and bool(versions)
        if step != "read/lock" and not is_locked and (n := next(numbers, None)) is not None:
            collection.add(records([n + 20, SIZE + n + 1], edition=1), confirm=True)
            versions.append(collection.remove([f"d{2 * n}"]).version)

    with connect(collection.name) as reader, stepping(write):
        found = READS[name](reader, tmp_path)
    assert len(versions) >= 2
    assert found == READS[name](collection, tmp_path)


def test_only_what_a_commit_touched_is_read_again(collection, connect, long_reads, monkeypatch):
    populate(collection)
    read, each = [], reading.Statements.each

    def counting(self, name, ids, /, **parameters):
        read.extend(ids if name == "read/documents" else ())
        return each(self, name, ids, **parameters)

    def write(step):
        if step == "read/documents" and len(read) == SIZE:
            collection.remove(["d7"])

    monkeypatch.setattr(reading.Statements, "each", counting)
    with connect(collection.name) as reader, stepping(write):
        assert len(reader.export()) == SIZE - 1
    assert SIZE < len(read) < 1.5 * SIZE


def test_a_users_statement_runs_with_no_lock_and_again_if_it_was_overtaken(
    collection, connect, long_reads, monkeypatch
):
    populate(collection)
    with connect(collection.name) as reader:
        store, doomed = reader._client.store, ["d7"]
        query = store.query

        def overtaken(*arguments):
            rows = query(*arguments)
            if doomed:
                collection.remove([doomed.pop()])
            return rows

        monkeypatch.setattr(store, "query", overtaken)
        assert reader.cypher(COUNT) == [{"n": SIZE - 1}]


def test_a_backup_of_unfinished_work_has_all_of_it(collection, connect, tmp_path):
    populate(collection)
    path = tmp_path / "backup.jsonl"

    def back_up(step):
        status = step == "committed" and not path.exists() and other.status()
        if status and 0 < status["pending"] < 60:
            other.backup(path)

    with connect(collection.name) as other, small_batches(800), stepping(back_up):
        SCENARIOS["big add"].work(collection, None)
    with connect() as restored:
        restored.add(path)
        assert restored.verify().ok and not restored.status()["unfinished"]
        rows = [
            [(r["id"], r["text"], r["star"]) for r in c.export()] for c in (restored, collection)
        ]
    assert rows[0] == rows[1]


@pytest.mark.parametrize("interface", ["cypher", "from_cypher"])
def test_a_statement_carries_the_bookmark_of_the_latest_commit(
    interface, collection, connect, server
):
    """A follower in a cluster waits for that commit before it answers."""
    collection.add(["oil prices rise"])
    sent = []
    with (
        relaying(server.uri, lambda data: sent.append(data)) as uri,
        connect(collection.name, uri=uri) as fresh,
    ):
        if interface == "cypher":
            fresh.cypher("RETURN 1")
        else:
            fresh.add(from_cypher="RETURN 'wheat' AS text")
    reads = [data for data in sent if b"\x84mode\x81r" in data and data != COMMIT]
    assert reads and all(b"bookmarks" in data for data in reads)
