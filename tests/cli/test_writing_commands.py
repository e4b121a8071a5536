"""The commands that change a collection, and the demo."""

from pathlib import Path

import pandas as pd
import pytest

from graphstar import InputError
from graphstar.store import connection
from tests.cli.terminal import invoke, lines, refusal, run


def ids(fresh):
    return [row["id"] for row in run("export", *fresh).rows]


def test_add_and_remove_say_what_they_did_and_where(fresh, news, server):
    first = run("add", "-", *fresh, stdin=lines(*news[:5]))
    assert (first.out, "Added 5" in first.err, server.uri in first.err) == ("", True, True)
    again = run("add", "-", *fresh, stdin=lines(*news[:4], news[4] | {"desk": "other"}))
    assert "Added 0, changed 1, left 4 unchanged" in again.err
    partly = run("remove", "n001", "absent", *fresh)
    assert "Not found: 'absent'." in partly.err
    assert server.uri in partly.err
    run("remove", "-", *fresh, stdin="\ufeffn002\r\n\nn003\n")
    assert ids(fresh) == ["n004", "n005"]
    assert "are right" in run("verify", *fresh).out


@pytest.mark.parametrize(
    ("command", "count"),
    [(["remove", "--before", "2026-03-03"], "Remove 2 of 3"), (["drop"], "all 3 documents")],
)
def test_bulk_deletions_ask(fresh, news, command, count):
    run("add", "-", *fresh, stdin=lines(*news[:3]))
    unasked = refusal(*command, *fresh)
    assert count in unasked
    assert "--yes" in unasked
    declined = invoke(*command, *fresh, typed="n\n")
    assert (declined.status, count in declined.err, len(ids(fresh))) == (1, True, 3)
    run(*command, *fresh, typed="y\n")
    assert len(invoke("export", *fresh).rows) == (command[0] == "remove")


def test_ids_can_come_from_pandas(collection):
    frame = pd.DataFrame({"id": [1, 2, 3], "text": ["oil", "gas", "coal"]})
    collection.add(frame)
    assert collection.show(frame.id[0])["text"] == "oil"
    assert collection.remove(frame.id[0]).removed == ["1"]
    with pytest.raises(InputError, match="column of ids"):
        collection.remove(frame)
    assert collection.remove(frame.id).missing == ["1"]


def test_sync_asks_before_removing_much(fresh, news):
    run("add", "-", *fresh, stdin=lines(*news[:3]))
    assert "Remove 2 of 3" in refusal("add", "-", "--sync", *fresh, stdin=lines(news[0]))
    assert "removed 2" in run("add", "-", "--sync", "--yes", *fresh, stdin=lines(news[0])).err
    assert ids(fresh) == ["n001"]


def test_a_name_outlasts_a_rebuild_and_a_backup(fresh, news):
    run("add", "-", *fresh, stdin=lines(*news[:60]))
    run(*fresh, "topics", "rename", 1, "Mine")
    run("rebuild", *fresh, "--threshold", "0.3")
    run("topics", "refresh", *fresh, "--level", "1")
    status = run("status", *fresh, "-f", "jsonl").rows[0]
    assert (status["threshold"], status["automatic"], status["level"]) == (0.3, False, 1)
    before = run("export", *fresh).rows
    assert {row["label"] for row in before if row["topic"] == 1} == {"Mine"}
    run("export", *fresh, "--backup", "-o", "backup.jsonl.gz")
    run("drop", *fresh, "--yes")
    run("add", "backup.jsonl.gz", *fresh)
    assert run("export", *fresh).rows == before


def test_verify_names_damage_and_rebuild_mends_it(fresh, news, cypher):
    run("add", "-", *fresh, stdin=lines(*news[:3]))
    cypher("MATCH (d:StarDocument {collection: $c, id: 'n002'}) SET d.degree = 9", c=fresh[1])
    found = invoke("verify", *fresh)
    assert (found.status, "n002" in found.out, "rebuild" in found.err) == (1, True, True)
    run("rebuild", *fresh)
    run("verify", *fresh)


def test_the_demo_ignores_neo4j_uri(server, connect, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setattr(connection, "_local_address", lambda: server)
    told = run("demo")
    assert "Verified" in told.out
    assert "the local Neo4j" in told.err
    assert Path("graphstar-demo.html").stat().st_size > 10_000
    with connect("graphstar-demo") as left:
        assert left.drop() == 245
