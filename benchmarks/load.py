"""``graphstar add`` beside TfidfVectorizer, sparse_dot_topn and the usual UNWIND/MERGE loader.

Each side is a whole process, and both write to one warmed server. The peer is told our threshold
and its own largest degree, and finds no stars or topics. Its edges differ from ours, since it does
not stem, and links every copy of a document. Then the main job: add, remove, add, verify, query.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from neo4j import Driver

import graphstar
from benchmarks.harness import corpus_path, print_table
from benchmarks.peers.bolt import connect, constrain, count_edges
from benchmarks.peers.records import read
from benchmarks.peers.tfidf import vectorize
from benchmarks.processes import CORPORA, WARM_UP, ours, peer, scratch, selected, write_records
from benchmarks.stories import generate
from graphstar.parallel import CORES
from graphstar.store.local import LocalServer

MAIN_CORPUS = "reuters21578"
CHANGES = 1000
HEADER = ("corpus", "threshold", "peer s", "MB", "edges", "ours s", "MB", "edges", "faster by")


def run(data: Path) -> None:
    names, server = selected(CORPORA), LocalServer().start()
    with scratch() as folder, connect(server.uri, server.password) as driver:
        # All at the start, since a new constraint empties the server's cache of query plans.
        for name in ("warm-up", *names):
            constrain(driver, name)
        small = write_records(folder / "warm-up.jsonl", generate(WARM_UP))
        list(main_job("warm-up-job", small, folder))
        compare(driver, "warm-up", small)
        print_table(HEADER, (compare(driver, name, corpus_path(data, name)) for name in names))
        name = MAIN_CORPUS if MAIN_CORPUS in names else names[0]
        steps = main_job("job", corpus_path(data, name), folder)
        print_table((f"the main job on {name}", "seconds", "MB"), steps)


def compare(driver: Driver, name: str, source: Path) -> list[object]:
    """One row of the table. ``name`` is our collection, and the label of the peer's nodes."""
    own = ours("add", source, "-c", name)
    with graphstar.open(name) as collection:
        status = collection.status()
    threshold = status["threshold"]
    graph = graphstar.similarity_graph(vectorize(read(source)), threshold)
    most = np.diff(graph.indptr).max() + 2
    theirs = peer("loader", source, name, threshold, most, CORES, server=LocalServer().start())
    edges = count_edges(driver, name)
    return [name, threshold, *theirs, edges, *own, status["edges"], theirs.seconds / own.seconds]


def main_job(name: str, source: Path, folder: Path) -> Iterator[list[object]]:
    """The documents that are removed, a random sample, are the ones that are added again."""
    sample = random.Random(0).sample(read(source), CHANGES)
    steps: dict[str, list[object]] = {
        "add": ["add", source],
        f"remove {CHANGES:,}": ["remove", "--yes", *(record["id"] for record in sample)],
        f"add {CHANGES:,}": ["add", write_records(folder / "again.jsonl", sample)],
        "verify": ["verify"],
        "cypher largest-stars": ["cypher", "largest-stars"],
    }
    for step, arguments in steps.items():
        yield [step, *ours(*arguments, "-c", name)]
