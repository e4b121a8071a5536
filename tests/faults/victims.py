"""Child processes that meet a fault at a chosen step. Forking spares them the imports."""

import itertools
import multiprocessing
import os
import random
import signal
import threading
import time
from _thread import start_new_thread
from contextlib import contextmanager

from tests.faults.scenarios import SCENARIOS, small_batches, stepping
from tests.watch.running import PATIENCE

FORK = multiprocessing.get_context("fork")
ROUNDS = os.environ.get("GRAPHSTAR_FAULT_ROUNDS")
CASES = [(name, state) for name, scenario in SCENARIOS.items() for state in scenario.states]
BIG = [case for case in CASES if case[0] != "small add"]


def rounds(cases, usual, share):
    """Seeds, each with one of the ``cases`` in turn: a ``share`` of scripts/faults' rounds."""
    count = max(1, round(share * int(ROUNDS))) if ROUNDS else usual
    # A prime stride spreads even a few rounds over the whole list.
    return [(seed, *cases[(3 + 17 * seed) % len(cases)]) for seed in range(count)]


@contextmanager
def child(work):
    process = FORK.Process(target=work)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def exit_code(process):
    process.join(PATIENCE)
    assert process.exitcode is not None, "the process hangs"
    return process.exitcode


def run(work):
    with child(work) as process:
        return exit_code(process)


@contextmanager
def at_step(number, action, batch):
    counter = itertools.count()
    with small_batches(batch), stepping(lambda _: next(counter) == number and action()):
        yield


def signalling(number, seed=None):
    """An action that signals this process: at once, or with a ``seed`` somewhere in mid-step."""
    if seed is None:
        return lambda: signal.raise_signal(number)
    delay = random.Random(seed).uniform(0, 0.01)
    target = threading.main_thread().ident

    def later():
        time.sleep(delay)
        signal.pthread_kill(target, number)

    # The signal could meet `Thread.start` itself, whose locks do not survive one.
    return lambda: start_new_thread(later, ())
