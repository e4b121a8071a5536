"""At one commit, every process gives a document the same matches, and they can come with an add."""

from dataclasses import replace

import numpy as np
import pytest

from graphstar.engine import routing
from graphstar.engine.planning import plan_update
from graphstar.engine.queries import searcher_of
from graphstar.engine.request import Request
from graphstar.filtering.linear import LinearModel
from graphstar.operations import route
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import Choices
from graphstar.search.scoring import index_of
from graphstar.store.profiles import Profile
from graphstar.text.reading import Reading


def records(numbers, dense=False):
    """Each is about one of five subjects, by its number's remainder."""
    found = []
    for number in numbers:
        draw = np.random.default_rng(number)
        words = [f"s{number % 5}w{word}" for word in draw.integers(12, size=6)]
        words += [f"any{word}" for word in draw.integers(40, size=4)]
        vector = (np.eye(48)[number % 5] + draw.normal(0, 0.12, 48)).tolist()
        record = {"id": f"d{number}", "text": " ".join(words)}
        found.append(record | {"vector": vector} if dense else record)
    return found


def verdicts(collection, batch, deliver=False):
    """The matches, less what depends on earlier deliveries."""
    return [replace(match, repeats=None) for match in collection.route(batch, deliver=deliver)]


def stored_profile(collection, name="p") -> Profile:
    return collection._client.read(lambda stored: stored.profiles()[name])


def commits(collection):
    return collection._client.read(lambda stored: stored.header.commits)


@pytest.fixture
def fits(monkeypatch):
    """Grows by one with each classifier that is trained."""
    calls, fit = [], LinearModel.fit
    monkeypatch.setattr(LinearModel, "fit", lambda *given: calls.append(1) or fit(*given))
    return calls


@pytest.mark.parametrize("dense", [False, True], ids=["terms", "dense"])
def test_warm_cold_and_restored_processes_agree(collection, connect, tmp_path, dense):
    collection.add(records(range(210), dense))
    collection.create_profile("p", relevant=["d0", "d5"], irrelevant="d1")
    collection.create_profile("query", "s2w1 s2w2")
    collection.create_profile("cent", relevant=["d3", "d8"], method="moving-cent", threshold=0.3)
    collection.create_profile("star", relevant=[f"d{n}" for n in range(4, 99, 5)], method="star")
    batch = records([*range(10, 25), *range(900, 915)], dense)
    for added, among in ((range(0), 210), (range(210, 230), 210), (range(230, 270), 266)):
        if added:
            collection.add(records(added, dense))
            collection.remove([f"d{added.start - 199}", f"d{added.start - 100}"])
        before = commits(collection)
        expected = verdicts(collection, batch)
        assert {match.profile for match in expected} == {"p", "query", "cent", "star"}
        with connect(collection.name) as cold:
            alone = [verdicts(cold, [record]) for record in batch[::-7]]
            assert alone == [[m for m in expected if m.id == one["id"]] for one in batch[::-7]]
        assert commits(collection) == before
        if 210 in added:  # The stored presumptions are not those that would be chosen now.
            collection.backup(tmp_path / "backup.jsonl")
            with connect() as restored:
                restored.add(tmp_path / "backup.jsonl")
                assert verdicts(restored, batch) == expected
        assert verdicts(collection, batch, deliver=True) == expected
        with connect(collection.name) as cold:
            assert verdicts(cold, batch) == expected
        assert stored_profile(collection).presumed_among == among


def test_presumptions_are_renewed_after_feedback_a_refit_and_turnover(collection):
    def renewed():
        before = stored_profile(collection)
        assert collection.route({"text": "nothing known"}) == []
        return stored_profile(collection) != before

    collection.add(records(range(210)))
    collection.create_profile("p", relevant="d0")
    assert [renewed(), renewed()] == [True, False]
    collection.judge("p", relevant="d5")
    assert renewed()
    collection.add(records(range(210, 290)), refit=False)
    collection.remove([f"d{n}" for n in range(10, 90)], refit=False)
    assert renewed()
    collection.rebuild(threshold=0.5)
    assert [renewed(), renewed()] == [True, False]


def add_and_deliver(collection, batch, *, commit=True):
    client, embedder = collection._client, Embedder(None)
    documents = client.read_documents(batch, None)
    request = Request(Reading(documents), Choices.check({}))

    def work(stored):
        plan, done = plan_update(client.state(stored), request, stored, embedder)
        found = route.deliver_with(client, *plan, done.documents, stored, embedder)
        return plan if commit else None, found

    return client.write(work)


@pytest.mark.parametrize("size", [0, 40, 210], ids=["emptied", "refitted", "repaired"])
def test_matches_are_committed_with_their_batch(collection, connect, fits, size):
    collection.add(records(range(size or 10)))
    collection.create_profile("p", "s0w1 s0w2 s0w3", relevant=["d0", "d5"])
    collection.search("s0w1")
    if not size:
        collection.remove([f"d{n}" for n in range(10)])
    batch, before = records(range(900, 920)), commits(collection)
    thrown_away = add_and_deliver(collection, batch, commit=False)
    trained = len(fits)
    matches = add_and_deliver(collection, batch)
    assert (matches, len(fits), commits(collection)) == (thrown_away, trained, before + 1)
    assert {match.id for match in matches} == {"d900", "d905", "d910", "d915"}
    assert not matches[0].repeat
    with connect(collection.name) as cold:
        assert cold.profile("p")["matched"] == len(matches)
        again = cold.route(batch, deliver=False)
    assert all(match.repeat for match in again)
    assert [replace(m, repeats=None) for m in again] == [replace(m, repeats=None) for m in matches]


def test_with_no_profiles_a_batch_has_no_matches(collection):
    collection.add(records(range(5)))
    assert add_and_deliver(collection, records([5])) == []


def test_repeats_do_not_depend_on_memory_or_on_work_being_run_twice(
    collection, connect, monkeypatch
):
    def at(*axes):
        return [{"id": f"n{i}", "vector": np.eye(8)[axis] + 0.2} for i, axis in enumerate(axes)]

    def repeats(opened, batch):
        return [match.repeats for match in opened.route(batch, deliver=False)]

    monkeypatch.setattr(routing, "KEPT_DELIVERIES", 4)
    collection.add([{"id": "far", "vector": -np.ones(8)}], threshold=0.9)
    collection.create_profile("p", np.ones(8), method="static-cent", threshold=0.1)
    collection.route(at(0, 1, 2, 3, 4))
    later = [record | {"id": f"later-{record['id']}"} for record in at(0, 1, 5, 5)]
    expected = [None, "n1", None, "later-n2"]
    assert repeats(collection, later) == expected
    with connect(collection.name) as cold:
        write = cold._client.write

        def twice(work, **options):
            write(lambda stored: (None, work(stored)), **options)
            return write(work, **options)

        monkeypatch.setattr(cold._client, "write", twice)
        monkeypatch.setattr(route, "DOCUMENTS_AT_ONCE", 3)
        assert repeats(cold, later) == expected


def test_a_searcher_follows_a_state_that_gets_another_index(collection):
    collection.add(records(range(5)))
    state = collection._client.compute(collection._client.state)
    first = searcher_of(state)
    vector = state.vectors(state.cover.living()[:1])
    assert first.cosines(vector).argmax() == 0
    state.cover.index = index_of(state.cover.index.matrix()[::-1])
    assert searcher_of(state) is first
    assert first.cosines(vector).argmax() == 4
