"""Keeps the tests away from the user's servers and data, and gives them a real Neo4j."""

import json
import os
import secrets
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from neo4j import GraphDatabase

import graphstar
from graphstar.shipped import shipped
from graphstar.store.address import Address, home
from graphstar.store.local import LocalServer
from graphstar.store.local.releases import release_for

CHECKOUT = Path(__file__).resolve().parents[1]

settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")


def pytest_configure(config):
    # Done before collection, so that not even an import can see the user's server.
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    folder = os.environ["GRAPHSTAR_HOME"] = tempfile.mkdtemp(prefix="graphstar-tests-")
    config.add_cleanup(lambda: shutil.rmtree(folder))
    config.add_cleanup(LocalServer().stop)


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException, OSError:
        return False


@contextmanager
def running_server():
    """A container where Docker answers, else a local server.

    GRAPHSTAR_TEST_SERVER names the folder of a local server to reuse between runs.
    """
    if folder := os.environ.get("GRAPHSTAR_TEST_SERVER"):
        yield LocalServer(Path(folder)).start()
    elif docker_answers():
        from testcontainers.community.neo4j import Neo4jContainer

        password = secrets.token_hex(16)
        image = f"neo4j:{release_for(None).version}-community"
        container = Neo4jContainer(image, password=password)
        with container.with_env("NEO4J_dbms_usage__report_enabled", "false"):
            yield Address(container.get_connection_url(), "neo4j", password, "neo4j")
    else:
        local = LocalServer(Path(tempfile.mkdtemp(dir=home())))
        try:
            yield local.start()
        finally:
            local.stop()


@cache
def server_of_run(config):
    """Starts the server, which stops as pytest ends."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    return stack.enter_context(running_server())


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    # The controller of a parallel run outlives its workers, so the server is its to start and stop.
    node.workerinput["server"] = vars(server_of_run(node.config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file stays on one worker. So does tests/docs, whose files use the same collections."""
    if hasattr(config, "workerinput"):
        for item in items:
            group = item.path.parent if item.path.parent.name == "docs" else item.path
            item.add_marker(pytest.mark.xdist_group(group.stem))


@pytest.fixture(scope="session")
def server(pytestconfig):
    """One Neo4j for the whole run. Other tests may be using other collections on it."""
    if worker := getattr(pytestconfig, "workerinput", None):
        return Address(**worker["server"])
    return server_of_run(pytestconfig)


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = Path(os.environ.get("GRAPHSTAR_DATA") or CHECKOUT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("no real corpora: set GRAPHSTAR_DATA to their folder")
    return folder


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
