"""Faults at the edges of a process: forks, certificates, and what the user is told."""

import signal
import socket
import ssl
import threading
from contextlib import suppress

import pytest
import trustme
from neo4j import GraphDatabase

import graphstar
from graphstar.errors import ServerError
from graphstar.progress import log
from graphstar.store import locking
from tests.faults.scenarios import (
    SCENARIOS,
    SIZE,
    populate,
    records,
    recovered,
    short_tempered,
    stepping,
)
from tests.faults.victims import at_step, child, exit_code, run, signalling
from tests.watch.running import append

LOCK = "MATCH (c:StarCollection {name: $name}) SET c._lock = true REMOVE c._lock"


def test_forked_children_use_a_collection_that_their_parent_has_used(collection):
    populate(collection)

    def work(first):
        for number in range(first, first + 4):
            assert collection.add(records([number])).added == [f"d{number}"]
            assert collection.show(f"d{number}")["id"] == f"d{number}"
        collection.close()

    with child(lambda: work(1000)) as one, child(lambda: work(2000)) as other:
        work(3000)
        assert [exit_code(one), exit_code(other)] == [0, 0]
    assert collection.verify().documents == SIZE + 12


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_an_untrusted_certificate_is_named(scheme):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    def serve():
        with suppress(OSError):
            while connection := listener.accept()[0]:
                with suppress(OSError), connection:
                    context.wrap_socket(connection, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        uri = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(ServerError, match=r"certificate .* is not trusted: unable to get"):
            graphstar.open("any", uri=uri).status()
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("state", "said"), [("ready", "Nothing was changed"), ("unfinished", "has been accepted")]
)
def test_ctrl_c_says_what_will_happen(state, said, collection, connect, rehearsal, caplog):
    scenario, calm = SCENARIOS["big add"], rehearsal("big add")
    scenario.prepare(collection)
    steps = [n for n, (kind, at, _) in enumerate(calm.steps) if (kind, at) == ("commit", state)]

    def press():
        raise KeyboardInterrupt

    with at_step(steps[1], press, scenario.batch), pytest.raises(KeyboardInterrupt):
        scenario.work(connect(collection.name), None)
    assert said in caplog.text
    assert recovered(collection) == calm.outlines()[0 if state == "ready" else -1]


def test_a_wait_behind_another_clients_lock_is_explained(collection, server, monkeypatch):
    collection.add(["oil prices rise"])
    login = server.username, server.password
    with GraphDatabase.driver(server.uri, auth=login) as driver, short_tempered():
        holder, said = driver.session(database=server.database).begin_transaction(), []
        holder.run(LOCK, name=collection.name).consume()
        monkeypatch.setattr(log, "filters", [lambda line: holder.close() or said.append(line)])
        assert collection.add(["wheat"]).documents == 2
    assert ["another client has its lock" in line.getMessage() for line in said] == [True]


def test_slow_work_under_the_lock_is_given_more_time(collection, monkeypatch, caplog):
    collection.add(["oil prices rise"])
    monkeypatch.setattr(locking, "HOLD_SECONDS", 0.5)
    with stepping(lambda step: step == "commit" and slow and threading.Event().wait(slow.pop())):
        slow = [3]
        assert collection.remove(list(collection.mirror())).documents == 0
    assert collection.verify().ok and "Waiting" not in caplog.text


def test_a_kill_after_a_batch_is_committed_loses_none_of_its_matches(collection, connect, tmp_path):
    populate(collection)
    collection.create_profile("p", relevant=["d3"])
    append(feed := tmp_path / "feed.jsonl", [records([3])[0] | {"id": "twin"}])
    kill = signalling(signal.SIGKILL)

    def work():
        batches = connect(collection.name).watch(feed, batch_seconds=0.01)
        with stepping(lambda step: step == "committed" and kill()):
            next(batches)

    assert run(work) == -signal.SIGKILL
    assert collection.show("twin") and collection.profile("p")["delivered"] == 1
