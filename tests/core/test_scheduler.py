import operator
import os
import socket
import sys
from contextlib import closing

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

from graphstar.core.join import join
from graphstar.core.scheduler import run_blocks
from graphstar.core.similarity import as_vectors
from graphstar.errors import EdgeBudgetError, InputError, ServerError
from tests.watch.running import PATIENCE

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
ROWS = np.random.default_rng(0).normal(size=(2500, 32)) / np.arange(1, 33)


@pytest.fixture(scope="module")
def scheduler():
    """The address of a cluster of two worker processes on loopback."""
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
    ):
        yield cluster.scheduler_address
        # Closing can hang while the workers that a test has killed are being replaced.
        cluster.wait_for_workers(2, timeout=PATIENCE)


def test_threads_yield_in_order():
    assert list(run_blocks(operator.mul, 3, range(50))) == list(range(0, 150, 3))


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_cluster_finds_identical_edges(scheduler, kind):
    vectors = as_vectors(kind(ROWS))
    here = join(vectors, 0.9)
    assert len(here.a) > 1000
    np.testing.assert_equal(join(vectors, 0.9, scheduler=scheduler), here)
    with pytest.raises(EdgeBudgetError):
        join(vectors, 0.9, max_edges=1000, scheduler=scheduler)


def test_blocks_that_look_like_tasks_are_passed_as_they_are(scheduler):
    blocks = [(len, "text"), ("a", 1)]
    assert list(run_blocks(operator.add, (), blocks, scheduler)) == blocks


def test_the_blocks_of_a_lost_worker_are_run_again(scheduler, tmp_path):
    def die_once(marker, block):
        if block == 20 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os._exit(1)
        return block, os.getpid()

    marker = tmp_path / "lost"
    blocks, workers = zip(*run_blocks(die_once, marker, range(60), scheduler), strict=True)
    assert blocks == tuple(range(60))
    assert int(marker.read_text()) not in (workers[20], os.getpid())


def test_stopping_early_leaves_no_work_behind(scheduler, tmp_path):
    def touch(folder, block):
        (folder / str(block)).touch()

    with closing(run_blocks(touch, tmp_path, range(500), scheduler)) as results:
        next(results)
    with Client(scheduler) as client:
        client.submit(int).result()
    assert 0 < len(list(tmp_path.iterdir())) < 50


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ServerError, match=f"No Dask scheduler answers at {address}"):
            join(as_vectors(ROWS), 0.9, scheduler=address)


def test_a_malformed_address_is_refused():
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        list(run_blocks(operator.mul, 1, [1], "carrier-pigeon://127.0.0.1:1"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"graphstar\[dask\]"):
        list(run_blocks(operator.mul, 1, [1], "tcp://127.0.0.1:1"))


def test_a_cluster_with_no_workers_is_reported():
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("graphstar.core.scheduler._WORKER_WAIT_SECONDS", 0.2)
        with pytest.raises(ServerError, match="no workers"):
            list(run_blocks(operator.mul, 1, [1], cluster.scheduler_address))


def test_a_block_that_kills_every_worker_is_reported(scheduler):
    with pytest.raises(ServerError, match="did not finish"):
        list(run_blocks(lambda code, _: os._exit(code), 1, [0], scheduler))
