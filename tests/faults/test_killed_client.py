"""The change of a client that is killed, stalled or interrupted is made whole or not at all."""

import os
import random
import signal
import sys
import time
from contextlib import suppress

import pytest

from graphstar.errors import NotFoundError
from graphstar.store import claims
from graphstar.store.address import snapshot_path
from tests.faults.scenarios import (
    SCENARIOS,
    picture,
    query,
    recovered,
    short_tempered,
    small_batches,
    stepping,
    stored_state,
)
from tests.faults.victims import (
    BIG,
    CASES,
    PATIENCE,
    at_step,
    child,
    exit_code,
    rounds,
    run,
    signalling,
)

KILLED = -signal.SIGKILL
HALF_DONE = [case for case in BIG if case[1] != "ready"]


@pytest.fixture
def victim(name, collection, connect, backup):
    """Prepares the scenario, and gives the work of a process that meets ``action`` at a step."""
    scenario = SCENARIOS[name]
    scenario.prepare(collection)

    def victim(step, action):
        def work():
            with connect(collection.name) as own, at_step(step, action, scenario.batch):
                scenario.work(own, backup)

        return work

    return victim


@pytest.mark.parametrize(("seed", "name", "state"), rounds(CASES, len(CASES), 0.2))
def test_kill_between_statements(seed, name, state, victim, collection, rehearsal):
    step = rehearsal(name).draw(seed, state)
    assert run(victim(step, signalling(signal.SIGKILL))) == KILLED
    assert stored_state(collection) == state
    assert recovered(collection) == rehearsal(name).outlines(step)[0]


@pytest.mark.parametrize(("seed", "name", "state"), rounds(CASES, 2, 0.2))
def test_kill_in_mid_statement_then_try_again(seed, name, state, victim, collection, rehearsal):
    step = rehearsal(name).draw(-seed, state)
    assert run(victim(step, signalling(signal.SIGKILL, seed))) in (KILLED, 0)
    found, outlines = recovered(collection), rehearsal(name).outlines()
    assert found in rehearsal(name).outlines(step)
    if found == outlines[0]:
        assert run(victim(None, None)) == 0
        assert recovered(collection) == outlines[-1]


@pytest.mark.parametrize(("seed", "name", "state"), rounds(HALF_DONE, 2, 0.1))
def test_kill_during_recovery(seed, name, state, victim, collection, connect, rehearsal):
    step = rehearsal(name).draw(seed + 1000, state)
    assert run(victim(step, signalling(signal.SIGKILL))) == KILLED
    draw = random.Random(seed)

    def recover(commits):
        countdown = iter(range(commits, -(10**6), -1))

        def hook(kind):
            if kind == "committed" and next(countdown) == 0:
                signal.raise_signal(signal.SIGKILL)

        with small_batches(SCENARIOS[name].batch), stepping(hook), suppress(NotFoundError):
            connect(collection.name).remove([])

    # Every recovery commits its claim and then something more.
    assert run(lambda: recover(draw.randrange(2))) == KILLED
    assert run(lambda: recover(draw.randrange(2, 15))) in (KILLED, 0)
    assert recovered(collection) == rehearsal(name).outlines(step)[0]


@pytest.mark.parametrize(("seed", "name", "state"), rounds(CASES, 3, 0.08))
def test_a_stalled_writer_loses_its_lock_and_its_claim_and_still_succeeds(
    seed, name, state, victim, collection, rehearsal
):
    """It is stopped just before a commit, and so while it holds the lock."""
    step = rehearsal(name).draw(seed, state, ["commit"])
    with short_tempered(), child(victim(step, signalling(signal.SIGSTOP))) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        assert stored_state(collection) == state
        time.sleep(claims.LAPSE_SECONDS)
        assert recovered(collection) == rehearsal(name).outlines(step)[0]
        os.kill(process.pid, signal.SIGCONT)
        assert exit_code(process) == 0
    assert recovered(collection) == rehearsal(name).outlines()[-1]


@pytest.mark.parametrize(("seed", "name", "state"), rounds(CASES, 3, 0.1))
def test_ctrl_c_leaves_the_same_object_usable(
    seed, name, state, collection, connect, backup, rehearsal
):
    scenario, outlines = SCENARIOS[name], rehearsal(name).outlines()
    scenario.prepare(collection)
    step = rehearsal(name).draw(seed + 2000, state)

    def work():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        own, press = connect(collection.name), signalling(signal.SIGINT, seed)
        # Python drops an interruption that meets a finalizer, and a user then presses again.
        sys.unraisablehook = lambda lost: lost.exc_type is KeyboardInterrupt and press()
        with at_step(step, press, scenario.batch), pytest.raises(KeyboardInterrupt):
            scenario.work(own, backup)
            time.sleep(PATIENCE)
        found = recovered(own)
        assert found in rehearsal(name).outlines(step)
        if found == outlines[0]:
            scenario.work(own, backup)
            assert recovered(own) == outlines[-1]

    assert run(work) == 0


@pytest.mark.parametrize("name", ["drop"])
def test_finishing_a_drop_deletes_the_snapshot(name, victim, collection, rehearsal):
    [(uid,)] = query(collection, "MATCH (c:StarCollection {name: $collection}) RETURN c._uid")
    assert run(victim(rehearsal(name).draw(0, "dropping"), signalling(signal.SIGKILL))) == KILLED
    assert snapshot_path(uid).exists()
    assert picture(collection) is None
    assert not snapshot_path(uid).exists()


@pytest.mark.parametrize("name", ["big add", "refit", "rebuild", "refresh", "restore"])
def test_names_survive_the_scenarios(name, rehearsal):
    """The other tests find the names of these pictures, so names survive their faults too."""
    rows = rehearsal(name).pictures[-1].rows
    assert {row["label"] for row in rows} >= {"Named 0", "Named 1", "Named 2"}
