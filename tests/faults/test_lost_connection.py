"""A connection that is lost during a commit changes neither the outcome nor the answer."""

import pytest

from tests.faults.proxy import cutting
from tests.faults.scenarios import SCENARIOS, SIZE, picture, populate, records, small_batches
from tests.faults.victims import LEASED, rounds

CUTS = [(*case, delivered) for case in LEASED for delivered in (False, True)]


@pytest.mark.parametrize("delivered", [False, True])
def test_small_change_is_made_and_reported_once(delivered, collection, connect, server):
    populate(collection)
    version = collection.status()["version"]
    with (
        cutting(server.uri, 0, delivered) as (uri, cuts),
        connect(collection.name, uri=uri) as remote,
    ):
        change = remote.add(records(range(1, SIZE + 1)), sync=True)
        assert cuts
        assert (change.added, change.removed, change.version) == ([f"d{SIZE}"], ["d0"], version + 1)
        assert remote.status()["version"] == version + 1
        assert remote.add(records([SIZE + 1])).documents == SIZE + 1
    assert collection.verify().ok


@pytest.mark.parametrize(("seed", "name", "state", "delivered"), rounds(CUTS, 3, 0.14))
def test_big_work_ends_as_if_undisturbed(
    seed, name, state, delivered, collection, connect, server, backup, rehearsal
):
    scenario, (steps, pictures) = SCENARIOS[name], rehearsal(name)
    scenario.prepare(collection)
    # The commits that change the state are the ones that matter, so half the rounds cut those.
    step = rehearsal(name).draw(seed, state, ["commit"], last=seed % 2 == 1)
    commit = sum(kind == "commit" for kind, _, _ in steps[:step])
    with (
        cutting(server.uri, commit, delivered) as (uri, cuts),
        connect(collection.name, uri=uri) as remote,
        small_batches(scenario.batch),
    ):
        scenario.work(remote, backup)
    assert cuts
    assert picture(collection) == pictures[-1]
