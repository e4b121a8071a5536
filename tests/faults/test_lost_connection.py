"""A connection that is lost during a commit changes neither the outcome nor the answer."""

import pytest

from graphstar.store import connection
from tests.faults.proxy import CUT, SILENT, UNANSWERED, cutting
from tests.faults.scenarios import SCENARIOS, SIZE, picture, populate, records, small_batches
from tests.faults.victims import BIG, rounds

CUTS = [(*case, fault) for case in BIG for fault in (CUT, UNANSWERED)]


@pytest.mark.parametrize("fault", [CUT, UNANSWERED, SILENT])
def test_small_change_is_made_and_reported_once(fault, collection, connect, server, monkeypatch):
    """After a silent drop, the server still holds the first try's lock."""
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 2)
    populate(collection)
    version = collection.status()["version"]
    with (
        cutting(server.uri, 0, fault) as (uri, cuts),
        connect(collection.name, uri=uri) as remote,
    ):
        change = remote.add(records(range(1, SIZE + 1)), sync=True)
        assert cuts
        assert (change.added, change.removed, change.version) == ([f"d{SIZE}"], ["d0"], version + 1)
        assert remote.status()["version"] == version + 1
        assert remote.add(records([SIZE + 1])).documents == SIZE + 1
    assert collection.verify().ok


@pytest.mark.parametrize(("seed", "name", "state", "fault"), rounds(CUTS, 3, 0.14))
def test_big_work_ends_as_if_undisturbed(
    seed, name, state, fault, collection, connect, server, backup, rehearsal
):
    scenario, (steps, pictures) = SCENARIOS[name], rehearsal(name)
    scenario.prepare(collection)
    # The commits that change the state are the ones that matter, so half the rounds cut those.
    step = rehearsal(name).draw(seed, state, ["commit"], last=seed % 2 == 1)
    commit = sum(kind == "commit" for kind, _, _ in steps[:step])
    with (
        cutting(server.uri, commit, fault) as (uri, cuts),
        connect(collection.name, uri=uri) as remote,
        small_batches(scenario.batch),
    ):
        scenario.work(remote, backup)
    assert cuts
    assert picture(collection) == pictures[-1]
