"""``graphstar cluster`` beside TfidfVectorizer, sparse_dot_topn's 10-NN and Leiden.

Each side is a whole process that reads the file and writes a row for each document, on all cores.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import corpus_path, print_table
from benchmarks.peers.records import read
from benchmarks.processes import (
    CORPORA,
    WARM_UP,
    ours,
    peer,
    repeated,
    scratch,
    selected,
    write_records,
)
from benchmarks.stories import generate
from graphstar.parallel import CORES

PATIENCE = 30
HEADER = ("corpus", "documents", "peer s", "MB", "topics", "ours s", "MB", "topics", "faster by")


def run(data: Path) -> None:
    with scratch() as folder:
        compare(write_records(folder / "warm-up.jsonl", generate(WARM_UP)), folder, patience=0)
        print_table(HEADER, rows(data, folder))


def rows(data: Path, folder: Path) -> Iterator[list[object]]:
    for name in selected(CORPORA):
        yield [name, *compare(corpus_path(data, name), folder, PATIENCE)]


def compare(source: Path, folder: Path, patience: float) -> list[object]:
    their_file, our_file = folder / "peer.jsonl", folder / "ours.jsonl"
    theirs = repeated(partial(peer, "topics", source, their_file, CORES), patience)
    own = repeated(partial(ours, "cluster", source, "--output", our_file), patience)
    their_topics, our_topics = ([r["topic"] for r in read(file)] for file in (their_file, our_file))
    if len(their_topics) != len(our_topics):
        raise AssertionError(f"The two sides wrote different numbers of rows for {source.name}.")
    return [
        len(our_topics),
        *(*theirs, len(set(their_topics))),
        *(*own, len(set(our_topics))),
        theirs.seconds / own.seconds,
    ]
