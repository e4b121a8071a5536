"""Wherever Ctrl-C meets a transaction, it comes through, and leaves nothing locked or stuck."""

import os
import signal
import sys
import threading

import neo4j
import pytest

from graphstar.store import locking
from tests.faults.interrupting import describe, interrupt, points
from tests.faults.victims import ROUNDS, child
from tests.watch.running import PATIENCE

DRIVER = neo4j.__path__[0] + os.sep
# Every point outside the driver is tried. Of its thousands, scripts/faults tries all.
STRIDE = 1 if ROUNDS else 23


def chosen(found):
    """Those at which Python does not drop the exception, as it does in a finalizer."""
    for number, point in enumerate(found):
        ours = not any(code.co_filename.startswith(DRIVER) for code, _ in point)
        if (ours or number % STRIDE == 0) and all(code.co_name != "__del__" for code, _ in point):
            yield point


def is_free(mutex):
    taken = []

    def take():
        with mutex:
            taken.append(True)

    thread = threading.Thread(target=take, daemon=True)
    thread.start()
    thread.join(PATIENCE / 2)
    return taken


@pytest.mark.parametrize(
    ("scheme", "connected"), [("bolt", True), ("neo4j", False)], ids=["connected", "connecting"]
)
def test_every_point_of_a_transaction(scheme, connected, collection, connect, server):
    collection.add([])

    def sweep():
        client = connect(collection.name, uri=server.uri.replace("bolt", scheme))._client
        other = connect(collection.name)._client

        def work():
            client.write(lambda stored: (None, stored._transaction.commit()))
            assert client.store.query("RETURN 7", {})[0][0] == 7
            assert client.store.peek().name == collection.name

        def prepare():
            work()
            if not connected:
                client.close()

        locking.HOLD_SECONDS = 10 * PATIENCE  # so that the server frees no lock that is left
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE)
        prepare()
        found, reached = points(work), 0
        for point in chosen(found):
            signal.alarm(PATIENCE)
            print(describe(point), file=sys.stderr)
            prepare()
            if error := interrupt(work, point):
                reached += 1
                assert type(error) is KeyboardInterrupt
                assert is_free(client.mutex)
                assert other.store.view().header.name == collection.name
        assert reached > len(found) / STRIDE / 2

    with child(sweep) as process:
        process.join()
        assert process.exitcode == 0, "it fails or hangs at the last point printed"


def test_a_wait_for_the_lock_can_be_interrupted(collection, connect):
    collection.add([])
    with connect(collection.name) as waiter:
        waiter.status()

        def wait(_):
            main = threading.main_thread().ident
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
                waiter.status()

        former = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            collection._client.write(lambda stored: (None, wait(stored)))
        finally:
            signal.signal(signal.SIGINT, former)
        assert waiter.status()["documents"] == 0
