"""Runs independent blocks of work on this machine's cores, or on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from graphstar.errors import InputError
from graphstar.parallel import Block, Result, in_threads

Shared = TypeVar("Shared")


def run_blocks(
    function: Callable[[Shared, Block], Result],
    shared: Shared,
    blocks: Sequence[Block],
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield ``function(shared, block)`` for each block, in order. Closing cancels the rest.

    With the address of a Dask ``scheduler`` its workers do the work. They must be able to import
    ``function``; each receives ``shared`` once, and the blocks of one that is lost are run again.
    """
    if scheduler is None:
        yield from in_threads(partial(function, shared), blocks)
    else:
        yield from _on_cluster(function, shared, blocks, scheduler)


def _on_cluster(
    function: Callable[[Shared, Block], Result],
    shared: Shared,
    blocks: Sequence[Block],
    scheduler: str,
) -> Iterator[Result]:
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install graphstar[dask].") from error
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        # Scattered data dies with its worker. A task's arguments stay on the scheduler.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 EB"}):
            held = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = (
            client.submit(partial(_call, function, block), held, pure=False) for block in blocks
        )
        # A window of blocks keeps the workers busy and bounds the results that wait on them.
        running = deque(islice(futures, max(16, 4 * sum(client.nthreads().values()))))
        while running:
            yield running.popleft().result()
            running.extend(islice(futures, 1))


def _call(function: Callable[[Shared, Block], Result], block: Block, shared: Shared) -> Result:
    """Takes the block through ``partial``, where Dask cannot mistake it for a task or a key."""
    return function(shared, block)
