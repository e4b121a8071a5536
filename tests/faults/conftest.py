from functools import cache

import pytest

from tests.faults.scenarios import SCENARIOS, populate, rehearse
from tests.faults.victims import ROUNDS

# These start several servers of their own, for which only scripts/faults has the time.
collect_ignore = [] if ROUNDS else ["test_killed_server.py", "test_strict_server.py"]


@pytest.fixture(scope="session")
def backup(connect, tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "backup.jsonl"
    with connect() as collection:
        populate(collection)
        collection.refresh_topics(level=2)
        collection.backup(path)
    return path


@pytest.fixture(scope="session")
def rehearsal(connect, backup):
    """How a scenario goes when nothing disturbs it."""

    @cache
    def rehearsal(name):
        with connect() as collection:
            return rehearse(SCENARIOS[name], collection, connect, backup)

    return rehearsal
