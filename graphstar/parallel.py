"""Runs kernels that release the interpreter lock on all cores.

Plain threads, unlike Numba's ``parallel=True``, are safe to call from several threads and after a
fork, and let a progress bar and Ctrl-C through between blocks. They share only built-in locks and
queues: Ctrl-C can leave those of ``threading`` and ``concurrent.futures`` locked for good.
"""

import os
import sys
from _thread import LockType, allocate_lock, start_new_thread
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from typing import Any, NamedTuple

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into consecutive slices of at most ``size``.

    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_threads[Block, Result](
    work: Callable[[Block], Result], blocks: Sequence[Block]
) -> Iterator[Result]:
    """Yield ``work(block)`` for each block, in order.

    Once a block has failed or the caller has stopped, no new block is started, and those under way
    are waited for. So at most one error for each core is held at a time, which matters because an
    error keeps the arrays of its frames alive.

    >>> list(in_threads(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    if len(blocks) < 2:
        yield from map(work, blocks)
        return
    waiting = deque(enumerate(blocks))
    locks = [allocate_lock() for _ in range(min(CORES, len(blocks)))]
    finished: SimpleQueue[_Finished] = SimpleQueue()
    early: dict[int, _Finished] = {}
    done: _Finished | None
    try:
        for busy in locks:
            start_new_thread(_serve, (work, waiting, finished, busy))
        for number in range(len(blocks)):
            while number not in early:
                done = finished.get()
                early[done.number] = done
            _, result, error = early.pop(number)
            if error is not None:
                raise error
            yield result
    finally:
        waiting.clear()
        # While Python shuts down, other threads no longer run.
        for busy in () if sys.is_finalizing() else locks:
            with busy:
                pass
        # An error refers to the frames that refer to it, which would keep their arrays alive.
        done = error = None
        while not finished.empty():
            finished.get()


def in_background[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Start ``work`` on a thread, and return what waits for its result. Nothing else waits for it.

    >>> in_background(lambda: 7)()
    7
    """
    finished: SimpleQueue[_Finished] = SimpleQueue()
    start_new_thread(_serve, (lambda _: work(), deque([(0, None)]), finished, allocate_lock()))

    def wait() -> Result:
        _, result, error = finished.get()
        if error is not None:
            raise error
        return result

    return wait


class _Finished(NamedTuple):
    number: int
    result: Any
    error: BaseException | None


def _serve[Block, Result](
    work: Callable[[Block], Result],
    waiting: deque[tuple[int, Block]],
    finished: SimpleQueue[_Finished],
    busy: LockType,
) -> None:
    """Work on waiting blocks until none is left, holding ``busy`` meanwhile."""
    with busy:
        while True:
            try:
                number, block = waiting.popleft()
            except IndexError:
                return
            try:
                finished.put(_Finished(number, work(block), None))
            except BaseException as error:
                waiting.clear()
                finished.put(_Finished(number, None, error))
