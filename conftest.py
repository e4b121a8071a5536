"""Collections on the test server."""

import json
import os
import secrets
from pathlib import Path

import pytest
from neo4j import GraphDatabase

import graphstar
from graphstar.shipped import shipped
from graphstar.store.local import LocalServer


@pytest.fixture(scope="session")
def server(request):
    """GRAPHSTAR_TEST_SERVER names the folder of a local server to reuse between runs."""
    if folder := os.environ.get("GRAPHSTAR_TEST_SERVER"):
        return LocalServer(Path(folder)).start()
    return request.getfixturevalue("address")


@pytest.fixture(scope="session")
def connect(server):
    """Opens a collection on the test server, by default under a name that is not in use."""

    def connect(name=None, **options):
        return graphstar.open(name or f"test-{secrets.token_hex(6)}", **vars(server) | options)

    return connect


@pytest.fixture
def collection(connect):
    with connect() as opened:
        yield opened


@pytest.fixture
def server_environment(server, monkeypatch):
    """Points commands, in this process and in its children, at the test server."""
    for name, value in vars(server).items():
        monkeypatch.setenv(f"NEO4J_{name.upper()}", value)


@pytest.fixture(scope="session")
def cypher(server):
    """Runs a statement, which may write, behind graphstar's back."""
    with GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:

        def cypher(statement, **parameters):
            result = driver.execute_query(statement, parameters, database_=server.database)
            return [record.data() for record in result.records]

        yield cypher


@pytest.fixture(scope="session")
def news():
    """The example documents, oldest first."""
    lines = (shipped("examples") / "news.jsonl").read_text("utf-8").splitlines()
    return sorted(map(json.loads, lines), key=lambda record: (record["date"], record["id"]))
