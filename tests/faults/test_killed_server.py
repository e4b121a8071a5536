"""The server is killed, or stopped, under its clients. These tests have a server to themselves."""

import os
import random
import secrets
import signal
import time
from contextlib import ExitStack

import psutil
import pytest

import graphstar
from graphstar.store.local import LocalServer
from graphstar.store.local.processes import has_ended
from tests.faults.scenarios import SCENARIOS, picture, records, recovered, stored_state
from tests.faults.victims import CASES, FORK, PATIENCE, at_step, child, exit_code, rounds
from tests.watch.running import Watch, append

AT_ONCE = 4


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The local server that ``graphstar.open`` finds, and starts again when it has gone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHSTAR_HOME", str(tmp_path_factory.mktemp("home")))
        server = LocalServer()
        server.start()
        yield server
        server.stop()


def fresh(stack):
    return stack.enter_context(graphstar.open(f"test-{secrets.token_hex(6)}"))


def pausing(collection, name, step, backup, reached, go):
    def pause():
        reached.set()
        go.acquire()

    def work():
        with graphstar.open(collection.name) as own, at_step(step, pause, SCENARIOS[name].batch):
            SCENARIOS[name].work(own, backup)

    return work


@pytest.mark.parametrize("seed", [seed for (seed,) in rounds([()], 1, 0.04)])
def test_server_dies_under_several_clients(seed, local, backup, rehearsal, tmp_path):
    """Each client is in the middle of other work. Half of them die with the server."""
    # Not an event: a client that is killed as it wakes would keep the event's lock from the rest.
    draw, go, feed = random.Random(seed), FORK.Semaphore(0), tmp_path / "feed.jsonl"
    cases = [CASES[(seed * AT_ONCE + i) * 7 % len(CASES)] for i in range(AT_ONCE)]
    with ExitStack() as stack:
        watched, clients = fresh(stack), []
        append(feed, records(range(10)))
        watch = stack.enter_context(Watch(watched.name, feed))
        for name, state in cases:
            collection, reached = fresh(stack), FORK.Event()
            step = rehearsal(name).draw(seed, state)
            SCENARIOS[name].prepare(collection)
            process = stack.enter_context(
                child(pausing(collection, name, step, backup, reached, go))
            )
            assert reached.wait(PATIENCE)
            assert stored_state(collection) == state
            clients.append((collection, name, step, process))
        assert watch.ids(10) == [f"d{number}" for number in range(10)]

        server = psutil.Process(local.status().pid)
        append(feed, records(range(10, 20)))
        for _ in clients:
            go.release()
        time.sleep(draw.uniform(0, 0.03))
        server.send_signal(signal.SIGTERM if seed % 4 == 3 else signal.SIGKILL)
        for *_, process in clients[seed % 2 :: 2]:
            os.kill(process.pid, signal.SIGKILL)
        assert has_ended(server, within=PATIENCE)
        append(feed, records(range(20, 30)))

        for collection, name, step, process in clients:
            outlines, code = rehearsal(name).outlines(step), exit_code(process)
            assert code in (0, -signal.SIGKILL)
            assert recovered(collection) in outlines[0 if code else -1 :]
        assert watch.ids(20) == [f"d{number}" for number in range(10, 30)]
        assert watch.interrupt() == 0
        assert len(picture(watched)[0]) == 30
    assert local.status().pid != server.pid
