"""Runs kernels that release the interpreter lock on all cores.

Plain threads, unlike Numba's ``parallel=True``, are safe to call from several threads and after a
fork, and let a progress bar and Ctrl-C through between blocks.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_threads(work: Callable[[Block], Result], blocks: Sequence[Block]) -> Iterator[Result]:
    """Yield ``work(block)`` for each block, in order. Stopping early cancels the rest."""
    if len(blocks) < 2:
        yield from map(work, blocks)
        return
    with ThreadPoolExecutor(CORES) as pool:
        yield from pool.map(work, blocks)
