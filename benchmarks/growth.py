"""A collection that grows tenfold: the time of an update, and the pauses on the way."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import graphstar
from benchmarks.harness import best_of, load, print_table, tfidf
from graphstar.evaluation import online
from graphstar.text.document import Document

SIZES = (7_000, 15_000, 30_000, 50_000, 70_000)
BATCH, SINGLES = 100, 200


def measure(data: Path) -> None:
    documents = load(data, "arxiv")
    random.Random(0).shuffle(documents)
    calls: list[tuple[float, graphstar.Change]] = []
    print(f"arxiv, streamed in batches of {BATCH}\n")
    with graphstar.open("growth") as collection:
        collection.add(documents[: SIZES[0] - SINGLES])
        print_table(["documents", "one add, median ms", "p99"], _grow(collection, documents, calls))
    refits = [seconds for seconds, change in calls if change.refitted]
    refreshes = [seconds for seconds, change in calls if change.refreshed and not change.refitted]
    mean = 1000 * sum(seconds for seconds, _ in calls) / sum(len(c.added) for _, c in calls)
    print_table(
        ["refits", "longest, s", "topic refreshes", "longest, s", "mean ms a document, with both"],
        [[len(refits), max(refits), len(refreshes), max(refreshes), mean]],
    )

    part = documents[: SIZES[-1]]
    threshold = calls[-1][1].threshold
    points = online.stream([d.id for d in part], tfidf(part), threshold, steps=5).checkpoints
    print("arxiv, inserted singly in memory (the paper's Figures 7 and 8)\n")
    print_table(online.Checkpoint._fields, points)


def _grow(
    collection: graphstar.Collection,
    documents: list[Document],
    calls: list[tuple[float, graphstar.Change]],
) -> Iterator[Sequence[object]]:
    at = SIZES[0] - SINGLES
    for size in SIZES:
        while at < size:
            step = BATCH if at < size - SINGLES else 1
            calls.append(best_of(1, partial(collection.add, documents[at : at + step])))
            at += step
        times = [1000 * seconds for seconds, _ in calls[-SINGLES:]]
        yield size, *(f"{ms:.1f}" for ms in np.percentile(times, [50, 99]))
