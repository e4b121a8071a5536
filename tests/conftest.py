"""Keeps the tests away from the user's servers and data, and gives them a real Neo4j."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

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
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def address():
    """A Neo4j for the whole run: a container where Docker answers, else a local server."""
    if docker_answers():
        from testcontainers.community.neo4j import Neo4jContainer

        password = secrets.token_hex(16)
        image = f"neo4j:{release_for(None).version}-community"
        container = Neo4jContainer(image, password=password)
        with container.with_env("NEO4J_dbms_usage__report_enabled", "false"):
            yield Address(container.get_connection_url(), "neo4j", password, "neo4j")
    else:
        server = LocalServer(Path(tempfile.mkdtemp(dir=home())))
        yield server.start()
        server.stop()


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which are not part of the project."""
    folder = Path(os.environ.get("GRAPHSTAR_DATA") or CHECKOUT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("no real corpora: set GRAPHSTAR_DATA to their folder")
    return folder
