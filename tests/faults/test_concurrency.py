"""Writers beside writers, and readers beside both, in processes and in threads."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import pytest

from graphstar.errors import NotFoundError
from graphstar.progress import log
from tests.faults.scenarios import SIZE, picture, populate, records, small_batches
from tests.faults.victims import FORK, PATIENCE, at_step, child, exit_code, rounds

WRITERS, SHARED = 4, 7
SEEDS = [seed for (seed,) in rounds([()], 1, 0.02)]
# No row comes back from a valid cover.
TORN = """
MATCH (d:StarDocument {collection: $collection})
WITH d, COUNT { (c:StarDocument {collection: $collection, id: d.star}) WHERE c.center } AS homes
WHERE homes <> 1 OR COUNT { (d)-[:IN_TOPIC]->() } <> 1
  OR (d.center AND EXISTS { (d)-[:SIMILAR]-(:StarCenter) })
RETURN d.id AS id
"""


def script(seed, writer):
    """What one writer adds and removes. Only it touches those numbers, except ``SHARED``."""
    draw, start, steps = random.Random(f"{seed} {writer}"), SIZE + 100 * writer, []
    for edition, size in enumerate(draw.sample([1, 2, 3, 45], 4), 1):
        added = range(start, start := start + size)
        steps.append((records([*added, SHARED], edition), f"d{10 + 10 * writer + edition}"))
    return steps


def write(collection, seed, writer):
    for documents, doomed in script(seed, writer):
        assert collection.add(documents).added == [record["id"] for record in documents[:-1]]
        assert collection.remove(doomed).removed == [doomed]


def read(collection, seed):
    """Look at one version in three ways. A small add must be there whole or not at all."""
    assert collection.verify().ok
    assert collection.cypher(TORN) == []
    ids = {row["id"] for row in collection.export()}
    for writer in range(WRITERS):
        for documents, _ in script(seed, writer):
            assert len({record["id"] in ids for record in documents[:-1]}) == 1 or documents[9:]
    return len(ids)


def check(collection, seed):
    texts = {record["id"]: record["text"] for record in records(range(SIZE))}
    for writer in range(WRITERS):
        for documents, doomed in script(seed, writer):
            texts |= {record["id"]: record["text"] for record in documents}
            del texts[doomed]
    rows = picture(collection).rows
    assert sorted((row["id"], row["text"] or "") for row in rows) == sorted(texts.items())
    assert {row["label"] for row in rows} >= {"Named 0", "Named 1", "Named 2"}


@pytest.mark.parametrize("seed", SEEDS)
def test_four_writer_processes_and_a_reader(seed, collection, connect):
    populate(collection)

    def work(writer):
        with connect(collection.name) as own, small_batches(800):
            write(own, seed, writer)

    with ExitStack() as stack:
        writers = [stack.enter_context(child(partial(work, n))) for n in range(WRITERS)]
        sizes = set()
        while any(process.is_alive() for process in writers):
            sizes.add(read(collection, seed))
        assert list(map(exit_code, writers)) == [0] * WRITERS
    assert len(sizes) > 1, "the reader never ran beside the writers"
    check(collection, seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_threads_share_one_collection(seed, collection):
    populate(collection)
    with ThreadPoolExecutor(WRITERS + 1) as pool, small_batches(800):
        work = [pool.submit(write, collection, seed, writer) for writer in range(WRITERS)]
        for future in [*work, pool.submit(read, collection, seed)]:
            future.result()
    check(collection, seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_four_first_adds_make_one_collection(seed, collection, connect, rehearsal):
    rehearsal("first load")  # loads the kernels, which each child would otherwise do
    gate = FORK.Barrier(WRITERS)

    def work(writer):
        with connect(collection.name) as own, small_batches(800):
            gate.wait()
            own.add(records(range(40 * writer, 40 * writer + 50), seed))

    with ExitStack() as stack:
        writers = [stack.enter_context(child(partial(work, n))) for n in range(WRITERS)]
        assert list(map(exit_code, writers)) == [0] * WRITERS
    rows = picture(collection).rows
    assert sorted(row["id"] for row in rows) == sorted(f"d{number}" for number in range(170))


def test_readers_beside_drops_find_all_or_nothing(collection, connect):
    collection.add(records(range(10)))

    def recreate():
        with connect(collection.name) as own:
            for _ in range(4):
                own.drop()
                own.add(records(range(10)))

    def look(writer):
        with connect(collection.name) as own:
            while writer.is_alive():
                with suppress(NotFoundError):
                    assert len(own.export()) == 10

    with child(recreate) as writer:
        look(writer)
        assert exit_code(writer) == 0
    assert len(picture(collection)[0]) == 10


def test_beside_a_first_load_readers_go_on_and_a_writer_is_told_why_it_waits(
    collection, connect, rehearsal, caplog, monkeypatch
):
    step, reached = rehearsal("first load").draw(0, "loading", ["committed"]), FORK.Event()
    told = FORK.Event()

    def notice(record):
        if "is loading" in record.getMessage():
            told.set()
        return True

    monkeypatch.setattr(log, "filters", [notice])

    def pause():
        reached.set()
        assert told.wait(PATIENCE)

    def load():
        with connect(collection.name) as own, at_step(step, pause, 800):
            own.add(records(range(SIZE)))

    with child(load) as writer:
        assert reached.wait(PATIENCE)
        status = collection.status()
        assert (status["state"], status["documents"], collection.export()) == ("loading", 0, [])
        assert collection.search("s1w1") == collection.topics() == []
        assert collection.add(records([SIZE])).documents == SIZE + 1
        assert exit_code(writer) == 0
    assert "is loading" in caplog.text
    assert "Undoing" not in caplog.text
