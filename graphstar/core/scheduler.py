"""Runs independent blocks of work on this machine's cores, or on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from graphstar.errors import InputError, ServerError
from graphstar.interface import option
from graphstar.parallel import in_threads

if TYPE_CHECKING:
    from distributed import Client, Future


_WORKER_WAIT_SECONDS = 120


def run_blocks[Shared, Block, Result](
    function: Callable[[Shared, Block], Result],
    shared: Shared,
    blocks: Sequence[Block],
    scheduler: str | None = None,
) -> Generator[Result]:
    """Yield ``function(shared, block)`` for each block, in order. Closing cancels the rest.

    With the address of a Dask ``scheduler`` its workers do the work. They must be able to import
    ``function``; each receives ``shared`` once, and the blocks of one that is lost are run again.
    """
    if scheduler is None:
        yield from in_threads(partial(function, shared), blocks)
    else:
        yield from _on_cluster(function, shared, blocks, scheduler)


def _on_cluster[Shared, Block, Result](
    function: Callable[[Shared, Block], Result],
    shared: Shared,
    blocks: Sequence[Block],
    scheduler: str,
) -> Iterator[Result]:
    with _connect(scheduler) as client:
        import dask
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        # Scattered data dies with its worker. A task's arguments stay on the scheduler.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            held = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = (
            client.submit(partial(_call, function, block), held, pure=False) for block in blocks
        )
        # A window of blocks keeps the workers busy and bounds the results that wait on them.
        running = deque(islice(futures, max(16, 4 * sum(client.nthreads().values()))))
        try:
            while running:
                yield _result(running.popleft(), scheduler)
                running.extend(islice(futures, 1))
        except (KilledWorker, CancelledError, CommClosedError) as error:
            message = f"The Dask cluster at {scheduler} did not finish the work: {error}"
            raise ServerError(message) from error


def _connect(scheduler: str) -> Client:
    argument = option("scheduler")
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(f"{argument} needs Dask. Install graphstar[dask].") from error
    try:
        return Client(scheduler, set_as_default=False)
    except ValueError as error:
        raise InputError(f"Write {argument} as tcp://HOST:PORT, not {scheduler!r}.") from error
    except OSError as error:
        raise ServerError(
            f"No Dask scheduler answers at {scheduler}. Start one, or leave out {argument}."
        ) from error


def _result(future: Future, scheduler: str) -> Any:
    """Wait for a result as long as the cluster has a worker. Dask itself would wait for ever."""
    while True:
        try:
            return future.result(_WORKER_WAIT_SECONDS)
        except TimeoutError:
            if future.status == "error":
                raise
            if not future.client.nthreads():
                raise ServerError(
                    f"The Dask scheduler at {scheduler} has no workers. "
                    f"Start some with: dask worker {scheduler}"
                ) from None


def _call[Shared, Block, Result](
    function: Callable[[Shared, Block], Result], block: Block, shared: Shared
) -> Result:
    """Call the function. The block comes by ``partial``, lest Dask take it for a task or a key."""
    return function(shared, block)
