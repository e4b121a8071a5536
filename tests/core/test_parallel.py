"""Threads stop at the first failure, and Ctrl-C cannot leave them stuck."""

import gc
import threading
import time
import weakref
from contextlib import suppress

import numpy as np
import pytest

from graphstar import parallel
from graphstar.parallel import in_threads
from tests.faults.interrupting import describe, interrupt, points
from tests.faults.victims import run
from tests.watch.running import PATIENCE


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "CORES", 2)


def test_no_block_starts_after_a_failure_however_late_the_caller_looks():
    started, gate, went_on = [], threading.Event(), threading.Event()

    def work(block):
        started.append(block)
        if block > 2:
            went_on.set()
        if block:
            gate.wait(PATIENCE)
            raise ValueError(block)

    results = in_threads(work, range(100))
    next(results)
    gate.set()
    assert not went_on.wait(0.2)
    with pytest.raises(ValueError, match=r"^1$"):
        next(results)
    assert sorted(started) in ([0, 1], [0, 1, 2])


def test_stopping_early_waits_for_the_blocks_under_way():
    started, ended = [], []

    def work(block):
        started.append(block)
        time.sleep(0.01)
        ended.append(block)

    results = in_threads(work, range(100_000))
    next(results)
    results.close()
    assert sorted(started) == sorted(ended)
    assert len(started) < 100_000


def test_ctrl_c_at_any_point_comes_through():
    def work():
        assert list(in_threads(time.sleep, [0.001] * 4)) == [None] * 4

    def sweep():
        raised = {describe(point): interrupt(work, point) for point in points(work)}
        reached = {where: type(error) for where, error in raised.items() if error}
        assert set(reached.values()) == {KeyboardInterrupt}, reached

    assert run(sweep) == 0


def test_a_failure_leaves_nothing_for_the_collector():
    arrays, both = weakref.WeakValueDictionary(), threading.Barrier(2)

    def work(block):
        array = arrays[block] = np.zeros(1)
        both.wait(PATIENCE)
        raise ValueError(len(array))

    gc.disable()
    try:
        with suppress(ValueError):
            list(in_threads(work, range(2)))
        assert not arrays
    finally:
        gc.enable()
