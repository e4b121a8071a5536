"""A server with little memory and a short timeout, which is then started read-only."""

import secrets
import time
from contextlib import ExitStack, contextmanager, suppress

import neo4j
import pytest

import graphstar
from graphstar.errors import ServerError
from graphstar.pipeline import linking
from graphstar.store.address import downloads
from graphstar.store.local.folder import ServerFolder
from graphstar.store.local.health import Health, examine
from graphstar.store.local.jars import fetch_jars, manifest
from graphstar.store.local.java import find_java
from graphstar.store.local.launch import Installation, launch
from graphstar.store.local.processes import shut_down
from graphstar.store.local.releases import release_for
from tests.faults.scenarios import SIZE, picture, populate, records
from tests.watch.running import PATIENCE, Watch, lines, names, notes

TIMEOUT = 2
STRICT = (
    f"db.transaction.timeout={TIMEOUT}s",
    "db.transaction.monitor.check.interval=100ms",
    "dbms.memory.transaction.total.max=100m",
)
READ_ONLY = ("server.databases.default_to_read_only=true",)


class Server:
    def __init__(self, path):
        self.folder, self.settings, self.address = ServerFolder(path), None, None

    def with_settings(self, settings):
        if settings != self.settings:
            shut_down(self.folder)
            release = release_for(None)
            fetch_jars(manifest(release.version), jars := downloads() / f"neo4j-{release.version}")
            release = release._replace(settings=(*release.settings, *settings))
            record = launch(
                self.folder, Installation(release, jars, find_java(release.javas, downloads()))
            )
            deadline = time.monotonic() + 2 * PATIENCE
            while examine(self.folder, record) is not Health.SOUND:
                assert time.monotonic() < deadline, self.folder.failure_cause()
                time.sleep(0.2)
            self.folder.creating.unlink(missing_ok=True)
            self.folder.write(record._replace(ready=True))
            self.settings, self.address = settings, self.folder.address(record)
        return self

    def open(self, name=None, **options):
        return graphstar.open(name or secrets.token_hex(6), **vars(self.address) | options)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("strict"))
    yield server
    shut_down(server.folder)


def test_computing_may_take_longer_than_a_transaction(own, monkeypatch, caplog):
    join, joins = linking.budgeted_join, []

    def slow_join(vectors, *rest):
        if vectors.shape[0]:
            joins.append(time.sleep(TIMEOUT + 0.5))
        return join(vectors, *rest)

    monkeypatch.setattr(linking, "budgeted_join", slow_join)
    with own.with_settings(STRICT).open() as collection:
        collection.add(records(range(SIZE)))
        assert collection.add(records(range(SIZE, 2 * SIZE + 1))).refitted
        assert len(joins) == 2
        assert len(picture(collection).rows) == 2 * SIZE + 1
    assert "Waiting" not in caplog.text


def test_documents_that_together_are_larger_than_the_servers_memory(own, tmp_path):
    def heavy(numbers, letter):
        return [record | {"raw": letter * 300_000} for record in records(numbers)]

    with own.with_settings(STRICT).open() as collection:
        collection.add(heavy(range(230), "a"))
        assert collection.backup(tmp_path / "backup.jsonl") == 230
        assert len(collection.add(records(range(220))).changed) == 220
        assert len(collection.add(heavy(range(10, 440), "b")).added) == 210
        assert {len(row.get("raw", "")) for row in collection.export()} == {0, 300_000}
        assert collection.remove(f"d{n}" for n in range(220)).documents == 220
        assert collection.verify().ok
        assert collection.drop() == 220
        assert picture(collection) is None


@contextmanager
def memory_filled(address):
    """Another client's open transactions take all of the pool."""
    login = address.username, address.password
    with neo4j.GraphDatabase.driver(address.uri, auth=login) as driver, ExitStack() as stack:
        for nodes in (50_000, 5_000, 1):
            with suppress(neo4j.exceptions.TransientError):
                while True:
                    session = stack.enter_context(driver.session(database=address.database))
                    transaction = session.begin_transaction(timeout=PATIENCE)
                    transaction.run("UNWIND range(1, $n) AS i CREATE ({i: i})", n=nodes).consume()
        yield


def test_watch_outlasts_a_memory_pool_that_another_client_has_filled(own, monkeypatch):
    address = own.with_settings(STRICT).address
    for name, value in vars(address).items():
        monkeypatch.setenv(f"NEO4J_{name.upper()}", value)
    with own.open() as collection, Watch(collection.name) as watch:
        watch.send(lines(notes(range(2))))
        assert watch.ids(2) == names(range(2))
        with memory_filled(address):
            watch.send(lines(notes([2])))
            watch.says("out of memory")
        assert watch.ids(1) == names([2])
        assert watch.interrupt() == 0
        assert collection.verify().ok


def test_every_reading_command_works_on_a_read_only_database(own, tmp_path):
    def readings(collection):
        return [
            collection.verify().documents,
            collection.export(where={"version": "edition 0"}),
            collection.backup(tmp_path / "backup.jsonl"),
            collection.cypher("largest-stars"),
            [hit.id for hit in collection.search("s1w1")],
            collection.route(records([SIZE]), deliver=False),
            (collection.show("d3"), collection.topics(), collection.stars(), collection.events()),
            (collection.status()["version"], collection.name in str(collection.collections())),
        ]

    with own.with_settings(STRICT).open() as collection:
        populate(collection)
        collection.create_profile("p", "s1w1")
        expected = readings(collection)
    for scheme in ("bolt", "neo4j"):
        uri = own.with_settings(READ_ONLY).address.uri.replace("bolt", scheme)
        with own.open(collection.name, uri=uri) as reader:
            assert readings(reader) == expected
            with pytest.raises(ServerError, match="only reading"):
                reader.remove(["d3"])
            assert reader.status()["documents"] == SIZE
