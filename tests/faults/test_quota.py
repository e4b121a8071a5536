"""A server that refuses commits past a number of relationships leaves the collection usable."""

import pytest

from graphstar.errors import NotFoundError, ServerError
from graphstar.store.connection import Transaction
from tests.faults.scenarios import SIZE, picture, populate, query, records, small_batches
from tests.faults.victims import rounds

COUNT = "MATCH (:StarDocument {collection: $collection})-[r]->() RETURN count(r) AS n"
# The server itself fails the transaction, as one with a quota does.
REFUSE = f"CALL () {{ {COUNT} }} RETURN 1 / CASE WHEN n > $quota THEN 0 ELSE 1 END"
MORE = records(range(SIZE, 2 * SIZE + 40), edition=1)


@pytest.fixture
def limit(monkeypatch):
    """Sets the quota, and has small collections take steps."""
    commit = Transaction.commit

    def limit(quota):
        def commit_within_quota(self):
            self._transaction.run(REFUSE, collection=self._collection, quota=quota).consume()
            commit(self)

        monkeypatch.setattr(Transaction, "commit", commit_within_quota)

    with small_batches(800):
        yield limit


def get_stuck(collection, limit, seed):
    populate(collection)
    limit(query(collection, COUNT)[0][0] + 100 + 170 * seed % 700)
    with pytest.raises(ServerError, match=r"refused a request.*has been accepted"):
        collection.add(MORE)


def thin_by_threshold(collection):
    collection.rebuild(threshold=0.9)
    assert len(picture(collection).rows) == SIZE + len(MORE)


def thin_by_removal(collection):
    assert len(collection.remove(f"d{n}" for n in range(50, SIZE + len(MORE) - 20)).missing) == 0
    assert len(picture(collection).rows) == 70


def drop(collection):
    collection.drop()
    assert picture(collection) is None


WAYS_OUT = [(thin_by_threshold,), (thin_by_removal,), (drop,)]


@pytest.mark.parametrize(("seed", "way_out"), rounds(WAYS_OUT, 3, 0.05))
def test_it_can_be_read_backed_up_thinned_and_dropped(
    seed, way_out, collection, connect, limit, tmp_path
):
    get_stuck(collection, limit, seed)
    with connect(collection.name) as later:
        status = later.status()
        assert status["unfinished"] and status["documents"] + status["pending"] == SIZE + len(MORE)
        assert later.verify().problems == []
        assert later.search("s1w1") and later.show("d3")
        assert later.backup(tmp_path / "backup.jsonl") == status["documents"]
        assert later.add([{"id": "d3", "text": "alone"}], confirm=True).changed == ["d3"]
        assert later.verify().problems == []
        way_out(later)


def test_a_first_load_past_the_quota_leaves_nothing(collection, limit):
    limit(1000)
    with pytest.raises(ServerError, match="refused a request"):
        collection.add(MORE)
    assert query(collection, "MATCH (n {collection: $collection}) RETURN count(n)") == [(0,)]
    with pytest.raises(NotFoundError):
        collection.status()
