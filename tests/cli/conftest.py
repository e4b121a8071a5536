import pytest

from graphstar.shipped import shipped


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def example():
    return shipped("examples") / "news.jsonl"


@pytest.fixture(scope="session")
def _stored(connect, example):
    with connect() as stored:
        stored.add(example)
        yield stored


@pytest.fixture
def stored(_stored, server_environment):
    """The option that picks a collection of the example documents, which no test may change."""
    yield "-c", _stored.name
    assert _stored.status()["version"] == 1


@pytest.fixture
def fresh(collection, server_environment):
    """The option that picks a collection that does not exist yet."""
    return "-c", collection.name
